"""Games with a person in them, who plays like the heuristic."""

from starlette.testclient import TestClient

import meeple_sim as ms
from agents import make_agent
from experiments.play.session import Session
from experiments.play.web.routes import new_app
from tests.support import legal

ADDRESS = "http://127.0.0.1:8000"  # a name only: the test client opens no socket


def connect(sessions):
    app = new_app(sessions, "key", 8000)
    return TestClient(app, base_url=ADDRESS, headers={"Authorization": "Bearer key"})


def sit(name, seat=1, agent="heuristic", seed=3, **overrides):
    session = Session(ms.load_game(name, overrides=overrides).new_state(seed), seat, agent, seed)
    session.play_rivals()
    return session


def decisions(session):
    """Play to the end, pausing before each of the person's moves."""
    person = make_agent("heuristic", session.game)
    while not session.state.is_terminal:
        yield session
        session.play(person.act(session.state, session.seat))
        session.play_rivals()


def until(session, verb=None):
    """Play until the person may play `verb`, or to the end."""
    for _ in decisions(session):
        if verb and any(name.startswith(verb) for name in legal(session.state, session.seat)):
            return session
    assert verb is None
    return session


# In pixels, of all the text on a page: its own, and that in its pictures.
SMALLEST_TYPE = r"""() => {
  const hasText = (each) => [...each.childNodes].some((node) => node.data?.trim());
  const shown = [...document.querySelectorAll("body *")].filter((each) => each.checkVisibility());
  const own = shown.filter(hasText).map((each) =>
    parseFloat(getComputedStyle(each).fontSize) * (each.getScreenCTM?.().a ?? 1));
  const drawn = shown.filter((each) => each.tagName === "IMG").flatMap((image) => {
    const svg = decodeURIComponent(image.src);
    const scale = image.getBoundingClientRect().width / svg.match(/viewBox="0 0 ([\d.]+)/)[1];
    return [...svg.matchAll(/font-size="([\d.]+)"/g)].map(([, size]) => size * scale);
  });
  return Math.min(...own, ...drawn);
}"""
