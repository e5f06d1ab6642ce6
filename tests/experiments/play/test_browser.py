"""The page in Chromium, played by clicks."""

import json
import queue
import random
import re
import signal

import pytest

from experiments.play.web.server import opening_in_browser
from tests.support import GAMES, start_python

pytestmark = pytest.mark.extras

MARKUP = "<img src=x onerror=alert(1)>"
SETTLED = "() => !document.body.ariaBusy"


@pytest.fixture
def serve(tmp_path):
    """Starts the real command, and gives its process and the address that it prints."""
    started = []

    def start(*arguments):
        command = ["-m", "experiments.cli", "play", *arguments, "--web", "--no-browser"]
        started.append(process := start_python(*command, XDG_STATE_HOME=tmp_path))
        line = process.stdout.readline()
        assert "http://127.0.0.1:" in line, process.stderr.read()
        return process, line.split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(120_000)  # a first use compiles
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("console", lambda message: page.faults.append(message.text))
    yield page
    page.close()


def click(page, locator):
    locator.click()
    page.wait_for_function(SETTLED)


def log(page):
    return page.locator("#log li:not(.round)").all_inner_texts()


# What a person could click next, as (x, y) after scrolling to it; null at the end.
PICK = """(roll) => {
  if (document.getElementById("prompt").textContent.includes("over")) return null;
  const among = (selector) => [...document.querySelectorAll(selector)];
  const choices = ["#menu:not([hidden], .peek) .move", ".tiling, .target", "#choices > .move"];
  const found = choices.map(among).find((all) => all.length);
  const pick = found[Math.floor(roll * found.length)];
  pick.scrollIntoView({block: "nearest"});
  const {x, y, width, height} = pick.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_played_to_its_end_by_clicks(name, serve, page):
    page.goto(serve(name, "--seed", "4", "--seat", "1")[1])
    page.wait_for_selector("#scores td")
    rng = random.Random(0)
    for _ in range(600):
        if (point := page.evaluate(PICK, rng.random())) is None:
            break
        page.mouse.click(*point)
        page.wait_for_function(SETTLED)
    assert page.inner_text("#prompt").startswith("The game is over.")
    assert "?" not in page.inner_text("#scores")

    page.click("#review .move >> nth=0")
    page.wait_for_function(
        "() => document.getElementById('prompt').textContent.includes('prefers')"
    )
    assert page.locator("#review polyline").count() == 4
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.faults == []


def test_bids_tiles_hints_and_undo_by_keyboard(serve, page, tmp_path, monkeypatch):
    address = serve("florence", "--seed", "5", "--agent", "heuristic")[1]
    opened = queue.Queue()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", opened.put)
    with opening_in_browser(address):  # as the command does without --no-browser
        page.goto(opened.get(timeout=60), wait_until="commit")
        page.wait_for_url(address)
    page.locator(".target").first.press("Enter")
    page.locator("""[data-actions*='"open jester"'].target""").press("Enter")
    page.fill("#choices input", "3000")
    page.keyboard.press("Enter")
    page.locator("""[data-actions*='"build workshop"'].target""").press("Enter")
    page.wait_for_selector(".tiling")
    assert re.search(r"Seat 0 wins the jester for \d", " ".join(log(page)))

    def ghost():
        return page.locator(".tiling").inner_html()

    seen = [ghost()]
    for key in ("r", "f", "ArrowUp", "ArrowLeft"):
        page.keyboard.press(key)
        seen.append(ghost())
    assert len(set(seen)) == len(seen)
    page.keyboard.press("Enter")
    page.wait_for_selector(".tiling", state="detached")
    assert "Seat 0 places the workshop." in log(page)

    page.keyboard.press("h")
    assert re.search(r"1\. .*\d%", page.inner_text("#coach .move >> nth=0"), re.DOTALL)
    assert page.locator("[data-advice^='1:']").count() >= 1
    page.keyboard.press("ArrowLeft")
    page.wait_for_selector("text=Go to my move")
    page.keyboard.press("u")
    page.wait_for_selector(".tiling")
    assert page.faults == []


def test_nothing_is_lost_to_a_reload_a_bad_file_a_stale_tab_or_a_lost_server(
    serve, page, browser, tmp_path
):
    process, address = serve(
        "bombay", "--agent", "random", "--set", f'origins.roads.what="{MARKUP}"'
    )
    rest = page.locator("#choices >> text=Consolidate")
    page.goto(address)
    click(page, rest)
    first = log(page)
    page.click("#show-rules")
    assert MARKUP in page.inner_text("#rules")
    with page.expect_download() as saving:
        page.keyboard.press("Escape")
        page.click("#save")
    assert "secrets" in page.inner_text("#notice")
    assert len(json.loads(saving.value.path().read_text())["moves"]) == len(first)

    other = browser.new_page()
    other.goto(address)
    click(other, other.locator("#choices >> text=Consolidate"))
    second = log(other)
    other.close()
    click(page, rest)
    assert ("another tab" in page.inner_text("#notice"), log(page)) == (True, second)

    (tmp_path / "bad.json").write_text("{")
    page.set_input_files("#file", tmp_path / "bad.json")
    page.wait_for_selector("text=bad.json was not loaded")
    page.reload()
    rest.wait_for()
    assert log(page) == second

    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    click(page, rest)
    assert "The server does not answer" in page.inner_text("#notice")
    page.goto(serve()[1])
    page.click("#recent-games button")
    rest.wait_for()
    assert log(page) == second

    page.set_input_files("#file", saving.value.path())
    page.wait_for_function(
        f"() => document.querySelectorAll('#log li:not(.round)').length == {len(first)}"
    )
    page.check("#follow")
    rest.click()
    page.wait_for_selector(f"text=After move {len(first) + 2} of")
    assert log(page) == second[: len(log(page))]

    page.click("#leave")
    page.select_option("[name=game]", "connect_four")
    page.click("text=Start")
    page.click("text=drop 3")
    page.wait_for_selector("#log >> text=Seat 0: drop 3")
    assert [fault for fault in page.faults if "Failed to load resource" not in str(fault)] == []
