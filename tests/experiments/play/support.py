"""Games with a person in them, who plays like the heuristic."""

import meeple_sim as ms
from agents import make_agent
from experiments.play.session import Session
from tests.support import legal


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


def told(session):
    return [entry.text for entry in session.log]
