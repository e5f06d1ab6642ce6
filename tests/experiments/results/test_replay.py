from urllib.parse import unquote

import pytest

import meeple_sim as ms
from experiments import simulate
from experiments.report.narration import Narrator
from tests.experiments.play.support import SMALLEST_TYPE
from tests.support import GAMES

HOSTILE = "</script><script>document.title = 'broken'</script>"


@pytest.mark.parametrize("name", GAMES)
def test_the_log_has_every_move_and_the_stored_result(name, meeple):
    rows = simulate(name, "heuristic", 3, out="run").results.query("game == 2")
    status, output, _ = meeple("replay run --game 2")
    log = [line.split() for line in output.splitlines() if line.split()[0].isdigit()]
    assert status == 0
    assert [sum(line[2] == str(seat) for line in log) for seat in rows.seat] == list(rows.decisions)
    assert log[-1][-4:] == list(map(str, rows.score))
    assert "matches the stored result" in output


def test_another_rules_version_is_pointed_out_even_if_the_game_matches(meeple, tmp_path, caplog):
    simulate("bombay", "random", 1, out="run")
    path = tmp_path / "run" / "run.json"
    path.write_text(path.read_text().replace('"rules_version": 1', '"rules_version": 7'))
    assert meeple("replay run")[0] == 0
    assert "the run used version 7 of Bombay's rules, and this release has 1" in caplog.text


def test_a_page_replaces_only_a_page(meeple):
    simulate("bombay", "random", 2, out="run")
    assert [meeple("replay run --html game.html")[0] for _ in range(2)] == [0, 0]
    assert "is not a replay page" in meeple("replay run --html run/run.json")[2]
    assert "game must be from 0 to 1, not 2" in meeple("replay run --game 2")[2]


@pytest.mark.extras
@pytest.mark.parametrize("name", GAMES)
def test_the_page_steps_through_the_game_in_a_browser(name, browser, meeple, tmp_path):
    stand_in = next(iter(ms.load_game(name).stand_ins))
    run = simulate(name, "heuristic", 1, out="run", overrides={f"origins.{stand_in}.what": HOSTILE})
    meeple("replay run --html game.html")
    moves = run.results.decisions.sum()
    page = browser.new_page()
    faults = []
    fetched = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((tmp_path / "game.html").as_uri())

    def shown():
        page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth)")
        sources = page.evaluate("[...document.images].map((image) => image.src)")
        return page.inner_text("#status"), {unquote(each.partition(",")[2]) for each in sources}

    narrator = Narrator(run.game)
    positions = [
        {canvas.to_svg(title) for title, canvas in narrator.panels(state, 0, openly=True).items()}
        for state in run.replay(0).positions()
    ]
    assert shown() == ("The start", positions[0])
    page.click("#next")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.click("#back")
    status, picture = shown()
    assert (status.startswith(f"Move 2 of {moves}."), picture) == (True, positions[2])
    page.keyboard.press("End")
    page.click("#next")
    assert shown()[1] == positions[moves]
    assert page.locator("#scores b").all_inner_texts() == list(map(str, run.results.score))
    assert page.locator("#chart polyline").count() == 4
    assert page.locator("#chances polyline").count() == 4
    page.select_option("#round", index=1)
    second = next(n for n, s in enumerate(run.replay(0).positions()) if s.position.call("round"))
    assert shown()[1] == positions[second]
    page.click("#log li >> nth=-2")
    page.keyboard.press("ArrowLeft")
    assert shown()[1] == positions[moves - 2]
    assert HOSTILE in page.inner_text("body")
    assert (faults, page.title().endswith("game 0")) == ([], True)
    assert [url for url in fetched if not url.startswith("data:")] == [page.url]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate(SMALLEST_TYPE) >= 11
