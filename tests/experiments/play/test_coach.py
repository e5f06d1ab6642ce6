"""The one judge of hints and reviews."""

import pytest

import meeple_sim as ms
from agents.expert.fitting import PanelFitting
from experiments.play.coach import SEARCH, Coach
from experiments.play.session import Session
from tests.experiments.play.support import sit
from tests.support import legal
from tests.wager import WAGER


@pytest.mark.parametrize("name", ["bombay", "connect_four"])
def test_the_review_finds_no_loss_in_any_move_that_a_hint_advised(name):
    session = Session(ms.load_game(name).new_state(1), 0, "random", 1)
    second_best = 0
    while not session.state.is_terminal and len(session.undo_steps) < 15:
        hints = Coach(session).hints(session.state, 0)  # a new one, as each request makes
        second_best += len(hints) > 1
        session.play(hints[-1].action if hints else session.state.legal_actions()[0])
        session.play_rivals()
    assert second_best
    assert Coach(session).mistakes() == []


def test_the_review_prefers_what_the_hint_put_first():
    session = Session(ms.load_game("connect_four").new_state(), 0, "random", 0)
    for step, column in enumerate([0, 6, 0, 6, 0, 6, 3, 6]):
        session.record(step % 2, column)
    coach = Coach(session)
    worst = coach.mistakes()[0]
    assert (worst.step, worst.played, worst.better) == (6, 3, 0)
    assert [(hint.action, hint.win) for hint in coach.hints(session.positions[6], 0)] == [(0, 1)]
    assert legal(session.state) == set()


def test_a_hint_looks_ahead():
    session = Session(ms.load_game(WAGER).new_state(), 0, "random", 0)
    assert session.game.action_name(Coach(session).hints(session.state, 0)[0].action) == "defer"


def test_the_coach_never_starts_a_training(monkeypatch):
    monkeypatch.setattr(PanelFitting, "trained", lambda *_: pytest.fail("it trains"))
    assert Coach(sit("bombay")).spec == "expert"
    for rivals in ("heuristic", "expert:path=shipped"):
        coach = Coach(session := sit("bombay", agent=rivals, elephant_capacity=3))
        assert coach.spec == SEARCH
        assert coach.hints(session.state, 1)
        assert coach.chances()(session.state).sum() == pytest.approx(1)


def test_rivals_that_have_learnt_the_rules_lend_the_coach_their_panel(monkeypatch):
    asked = set()

    def trained(fitting, *arguments):
        asked.add(fitting.name)
        return fitting.untrained

    monkeypatch.setattr(PanelFitting, "trained", trained)
    coach = Coach(sit("bombay", seat=0, agent="expert", elephant_capacity=3))
    assert (coach.spec, bool(coach.weights()), len(asked)) == ("expert", True, 1)
