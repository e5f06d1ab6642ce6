"""The page in Chromium: played by clicks, keys and taps, measured, and scanned by axe-core."""

import json
import queue
import random
import re
import signal
import threading
from importlib.resources import files
from urllib.parse import unquote

import pytest
import uvicorn

from experiments.play.web.lobby import Lobby
from experiments.play.web.routes import new_app
from experiments.play.web.server import listen, opening_in_browser
from experiments.play.web.sessions import Sessions
from tests.experiments.play.support import SMALLEST_TYPE, decisions, sit, until
from tests.support import GAMES, legal, start_python

pytestmark = pytest.mark.extras

MARKUP = "<img src=x onerror=alert(1)>"
LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 760}
SHORT = {
    "bombay": {"players.4.sets": 1},
    "florence": {"rounds": 2},
    "formaggio": {"cheese_tokens": 4},
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A server in this process. Calling it with a session gives that game's address."""
    sessions = Sessions(Lobby(), tmp_path_factory.mktemp("games"))
    with listen(None) as listener:
        port = listener.getsockname()[1]
        config = uvicorn.Config(new_app(sessions, "key", port), log_level="warning", lifespan="off")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        start = f"http://127.0.0.1:{port}/#token=key"
        yield lambda session=None: f"{start}&session={sessions.add(session)}" if session else start
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(browser, host):
    """Opens a session, or an address. Afterwards, no page may have had a fault."""
    pages = []
    faults = []

    def open_page(where=None, viewport=LAPTOP, follow=False):
        page = browser.new_page(viewport=viewport, has_touch=viewport is PHONE)
        pages.append(page)
        page.set_default_timeout(120_000)  # a first use compiles
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        if not follow:
            page.add_init_script("if (location.port) localStorage.follow = false")
        page.goto(where if isinstance(where, str) else host(where))
        page.wait_for_selector("#prompt:not(:empty), #curtain button, #seats select")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert [fault for fault in faults if "Failed to load resource" not in str(fault)] == []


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


def settle(page):
    page.wait_for_function(
        "() => !document.body.ariaBusy || document.querySelector('dialog[open]')"
    )


def click(page, selector):
    page.keyboard.press("Shift")  # or a quick click on the same spot is half of a double click
    page.click(selector)
    settle(page)


def target(action):
    return f""".target[data-actions*='"{action}']"""


def log(page):
    return page.locator("#log li:not(.round)").all_inner_texts()


def pictures(page):
    return [unquote(image.get_attribute("src")) for image in page.locator(".picture > img").all()]


# What a person could click next, as (x, y) after scrolling to it; null at the end.
PICK = """(roll) => {
  if (document.getElementById("prompt").textContent.includes("is over")) return null;
  const among = (selector) => [...document.querySelectorAll(selector)];
  const choices = ["dialog[open] .primary", "#menu:not([hidden], .peek) .move",
    ".tiling, button.target:not(.barred), #choices > .move"];
  const found = choices.map(among).find((all) => all.length);
  const pick = found[Math.floor(roll * found.length)];
  pick.scrollIntoView({block: "nearest"});
  const {x, y, width, height} = pick.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_played_to_its_end_by_clicks(name, visit):
    page = visit(session := sit(name, **SHORT[name]))
    rng = random.Random(0)
    for _ in range(300):
        if (point := page.evaluate(PICK, rng.random())) is None:
            break
        page.keyboard.press("Shift")
        page.mouse.click(*point)
        settle(page)
    assert session.state.is_terminal
    totals = page.locator("#players b").all_inner_texts()
    assert totals == list(map(str, session.state.scores()))
    assert all(
        line in page.inner_text("#turn") for line in session.narrator.reckoning(session.state)
    )
    page.wait_for_selector("#review svg")
    assert page.locator("#review polyline").count() == 4
    assert serious_findings(page) == []


def test_a_costly_move_is_shown_where_it_was_made(visit):
    session = sit("connect_four", seat=0, agent="random")
    for step, column in enumerate([0, 6, 0, 6, 0, 6, 3, 6]):
        session.record(step % 2, column)
    page = visit(session)
    page.click("#review .move >> nth=0")
    page.wait_for_selector("#turn >> text=After move 6 of 8")
    assert page.inner_text("#prompt") == 'You chose "drop 3". The coach prefers "drop 0".'


def bidding_with_points():
    session = sit("florence", seat=0)
    return next(
        session
        for _ in decisions(session)
        if session.bidding() and session.state.record.players[0].points > 2
    )


def test_a_double_click_on_go_gives_one_highest_bid(visit):
    page = visit(session := until(sit("florence", seat=3), "bid"))
    commands = len(session.undo_steps)
    page.fill("#choices input", str(session.bidding().amounts[0]))
    box = page.locator("#choices form button").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    for count in (1, 2):  # the second half comes after the answer, as on a quick machine
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settle(page)
        assert session.bidding(), "the test needs another auction under the pointer"
    assert len(session.undo_steps) == commands + 1


def test_a_highest_bid_that_could_sell_points_asks_first(visit):
    page = visit(session := bidding_with_points())
    moves = len(session.log)
    page.fill("#choices input", str(session.state.record.players[0].florins + 200))
    click(page, "#choices form button")
    assert "sells 2 points" in page.inner_text("#confirm")
    click(page, "#confirm >> text=Cancel")
    assert len(session.log) == moves
    click(page, "#choices form button")
    click(page, "#confirm >> text=Go on")
    page.wait_for_function(
        f"() => document.querySelectorAll('#log li:not(.round)').length > {moves}"
    )


def test_a_click_on_ones_own_elephant_builds_nothing(visit):
    page = visit(session := until(sit("bombay"), "build"))
    moves = len(session.log)
    x, y = re.search(r'<text x="([\d.]+)" y="([\d.]+)"[^>]*>Y<', pictures(page)[0]).groups()
    box = page.locator(".picture").first.bounding_box()
    scale = box["width"] / 340
    page.mouse.click(box["x"] + float(x) * scale, box["y"] + (float(y) - 10) * scale)
    settle(page)
    assert (len(session.log), page.is_visible("#confirm")) == (moves, False)


def test_a_move_that_looks_possible_says_why_it_is_not(visit):
    session = sit("bombay", palace_sites="open_country")
    page = visit(next(session for _ in decisions(session) if session.state.record.players[1].load))
    assert "only in open country" in page.inner_text("#choices")
    assert "only in open country" in pictures(page)[0]
    page = visit(until(sit("florence"), "build"))
    page.click(".barred[aria-label^='The work would be worth']")
    assert "this round's minimum is 7" in page.inner_text("#menu")


def test_quick_keys_all_count(visit):
    session = sit("bombay", seat=0)
    for _ in range(4):
        session.play("consolidate")
        session.play_rivals()
    page = visit(session)
    moves = len(session.log)

    def burst(*keys):
        script = "keys => keys.forEach((key) => document.body.dispatchEvent("
        page.evaluate(script + "new KeyboardEvent('keydown', {key, bubbles: true})))", keys)
        settle(page)

    burst("ArrowLeft", "ArrowLeft", "ArrowLeft")
    assert f"After move {moves - 3} of" in page.inner_text("#turn")
    burst("u", "u", "u", "h")
    assert len(session.undo_steps) == 1
    assert re.search(r"\d%", page.inner_text("#coach .move >> nth=0"))


def test_a_bid_and_a_tile_by_keyboard(visit, host, tmp_path, monkeypatch):
    address = host(until(sit("florence", seat=0, seed=5), "open jester"))
    opened = queue.Queue()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("webbrowser.open", opened.put)
    with opening_in_browser(address):  # as the command does without --no-browser
        page = visit(opened.get(timeout=60))
    page.locator(target("open jester")).press("Enter")
    page.fill("#choices input", "2500")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector(target("build workshop"))
    page.keyboard.press("Shift")
    page.locator(target("build workshop")).press("Enter")
    page.wait_for_selector(".tiling")
    assert re.search(r"You won the jester for \d", " ".join(log(page)))

    seen = [page.inner_html(".tiling")]
    for key in ("r", "f", "ArrowUp", "ArrowLeft"):
        page.keyboard.press(key)
        seen.append(page.inner_html(".tiling"))
    assert len(set(seen)) == len(seen)
    page.keyboard.press("Enter")
    page.wait_for_selector(".tiling", state="detached")
    assert "You placed the workshop." in log(page)
    page.keyboard.press("u")
    page.wait_for_selector(".tiling")


def test_a_first_tap_shows_a_move_and_a_second_plays_it(visit):
    page = visit(session := sit("bombay", seat=0), PHONE)
    page.tap(target("move post4"))
    assert ("Costs 1 AP" in page.inner_text("#menu"), session.log) == (True, [])
    page.tap(target("move post4"))
    settle(page)
    assert session.told()[0].startswith("You moved east")


# For each cheese that a rival is shown to make: who is marked, and whether its venue is in sight.
WATCH = r"""() => {
  window.followed = [];
  const prompt = document.getElementById("prompt");
  new MutationObserver(() => {
    const [, name, venue] = prompt.lastChild.data.match(/(\w+) made .*? in (\w+)/) ?? [];
    if (!name) return;
    const panels = [...document.querySelectorAll(".panel")];
    const panel = panels.find((each) => each.textContent.includes(venue));
    const {x, y, width, height} = panel.getBoundingClientRect();
    const inSight = panel.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    const marked = document.querySelector("#players .moving small").textContent;
    followed.push([name === marked, inSight, Boolean(panel.querySelector(".change"))]);
  }).observe(prompt, {childList: true});
}"""


def test_a_rival_is_followed_to_where_it_moves(visit):
    page = visit(session := sit("formaggio", seat=0), PHONE, follow=True)
    page.evaluate(WATCH)
    click(page, "#choices >> text=End the turn")
    page.wait_for_function("() => followed.length > 1")
    assert page.evaluate("followed")[:2] == [[True, True, True]] * 2
    page.keyboard.press("h")  # which skips the rest
    page.wait_for_selector("#coach .move")
    assert log(page) == session.told()


def test_a_rivals_elephant_slides(visit):
    page = visit(sit("bombay", seat=1), follow=True)
    page.wait_for_selector(".picture > img[src*=animateTransform]", state="attached")


def secrets_on(page):
    return unquote(page.content()).lower()


def test_behind_the_curtain_the_page_holds_no_ones_cards(visit):
    session = sit("florence", {0: MARKUP[:20], 1: "Bob"})
    hand = [name.split()[1] for name in legal(session.state)]
    page = visit(session)
    assert not any(card in secrets_on(page) for card in hand)
    click(page, f"text=I am {MARKUP[:20]}")
    assert all(card in secrets_on(page) for card in hand)
    answers = []
    page.on("response", answers.append)
    click(page, target("discard"))
    assert page.inner_text("#curtain h2") == "Pass the screen to Bob"
    assert not any(card in secrets_on(page) for card in hand)
    assert serious_findings(page) == []
    click(page, "text=I am Bob")
    page.keyboard.press("ArrowLeft")
    settle(page)
    received = secrets_on(page) + "".join(answer.text() for answer in answers).lower()
    assert len(answers) == 3 and not any(card in received for card in hand)


def serious_findings(page):
    page.evaluate(files("axe_playwright_python").joinpath("axe.min.js").read_text("utf-8"))
    violations = page.evaluate("axe.run()")["violations"]
    return [
        (each["id"], each["nodes"][0]["html"])
        for each in violations
        if each["impact"] in ("serious", "critical")
    ]


SCROLLING = """() => [...document.querySelectorAll("html, #stage, #turn, .window")]
  .filter((box) => Math.max(box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth)
    > (box.className === "window" ? 12 : 0))  // a badge may overhang its picture
  .map((box) => box.id || box.className || box.tagName)"""
SMALL_TARGETS = """() => [...document.querySelectorAll(
    "button, select, summary, label, .tiling, #log li, input:not([type=checkbox])")]
  .filter((each) => {
    const {width, height} = each.getBoundingClientRect();
    return width > 0 && Math.min(width, height) < 39.9;
  }).map((each) => each.outerHTML)"""


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("bombay", "sell"),
        ("florence", "bid"),
        ("florence", "keep"),
        ("florence", "place"),
        ("florence", "convert"),
        ("formaggio", "gondola"),
        ("formaggio", "wine"),
    ],
)
def test_a_decision_fits_a_laptop_and_can_be_read_and_tapped_on_a_phone(name, verb, visit):
    session = sit(name)
    for _ in decisions(session):
        is_late = session.state.position.call("round") >= 3
        if is_late and any(each.startswith(verb) for each in legal(session.state, 1)):
            break
    assert not session.state.is_terminal
    page = visit(session)
    assert page.evaluate(SCROLLING) == []
    if verb in ("sell", "bid", "gondola"):
        assert serious_findings(page) == []
    page.set_viewport_size(PHONE)
    page.reload()
    page.wait_for_selector("#prompt:not(:empty)")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(SMALLEST_TYPE) >= 11
    assert page.evaluate(SMALL_TARGETS) == []
    page.mouse.wheel(0, 600)
    page.wait_for_function("() => scrollY > 0")
    assert 0 <= page.locator("#players").bounding_box()["y"] < 150


def test_the_start_page_seats_people_and_warns_of_a_training(visit, host):
    host(sit("bombay"))
    page = visit(viewport=PHONE)
    page.wait_for_selector("#recent-games >> text=Set 1 of 4, round 1 of 4")
    assert (page.evaluate(SMALL_TARGETS), serious_findings(page)) == ([], [])
    page.select_option("[name=variant]", "open-country")
    page.wait_for_selector("#training")
    page.select_option("[name=game]", "connect_four")
    page.wait_for_selector("#training", state="hidden")
    page.select_option("[aria-label='Player 2']", "person")
    page.fill("""[aria-label="Player 2's name"]""", "<b>Bob")
    page.click("text=Start")
    click(page, "text=drop 3")
    click(page, "text=drop 4")
    assert log(page) == ["Ada: drop 3", "<b>Bob: drop 4"]


def test_nothing_is_lost_to_a_reload_a_bad_file_a_stale_tab_or_a_lost_server(
    serve, visit, tmp_path
):
    stand_in = f'origins.roads.what="{MARKUP}"'
    process, address = serve("bombay", "--agent", "random", "--set", stand_in)
    rest = "#choices >> text=Consolidate"
    page = visit(address)
    assert "blue frame" in page.inner_text("#pointer")  # since this is a first game
    page.click("#pointer-close")
    page.reload()
    page.wait_for_selector(rest)
    assert not page.is_visible("#pointer")
    click(page, rest)
    first = log(page)
    page.click("#show-rules")
    assert MARKUP in page.inner_text("#rules")
    with page.expect_download() as saving:
        page.keyboard.press("Escape")
        click(page, "#save")
    assert "secrets" in page.inner_text("#notice")
    assert len(json.loads(saving.value.path().read_text())["moves"]) == len(first)

    other = visit(address)
    click(other, rest)
    second = log(other)
    click(page, rest)
    assert ("another tab" in page.inner_text("#notice"), log(page)) == (True, second)

    (tmp_path / "bad.json").write_text("{")
    page.set_input_files("#file", tmp_path / "bad.json")
    page.wait_for_selector("text=bad.json was not loaded")
    page.reload()
    page.wait_for_selector(rest)
    assert log(page) == second

    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    click(page, rest)
    assert "The server does not answer" in page.inner_text("#notice")
    page.goto(serve()[1])
    page.click("#recent-games button")
    page.wait_for_selector(rest)
    assert log(page) == second
    page.set_input_files("#file", saving.value.path())
    page.wait_for_function(
        f"() => document.querySelectorAll('#log li:not(.round)').length == {len(first)}"
    )
