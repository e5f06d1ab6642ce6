"""A game that is repeated move for move counts once, in every analysis."""

import numpy as np
import pytest

from experiments import ablate, balance, compare, simulate, sweep, tournament
from experiments.results.repeats import SAMPLE_DEALS
from experiments.results.report import Report


def leftmost(view):
    return view.legal_actions[0]


def rightmost(view):
    return view.legal_actions[-1]


class Habit:
    """Has no randomness, and no skill: its move follows from its salt and the position."""

    def __init__(self, salt: int = 0):
        self.weights = np.random.default_rng(salt).integers(1, 2**20, 1000)

    def act(self, view):
        seen = int(view.observation @ self.weights[: len(view.observation)])
        return view.legal_actions[seen % 1009 % len(view.legal_actions)]


def habit(salt):
    return f"{__name__}:Habit:salt={salt}"


@pytest.fixture(autouse=True)
def no_pages(monkeypatch):
    monkeypatch.setattr(Report, "write", lambda *_: None)


def test_a_summary_rests_on_the_distinct_games():
    run = simulate("connect_four", [leftmost, rightmost], 200)
    summary = run.summary()
    assert (run.games, len(run.results), list(summary.games)) == (200, 400, [2, 2])
    assert (summary.win_high - summary.win_low > 0.7).all()


def test_the_repeats_of_a_run_that_kept_no_actions_are_found():
    run = simulate("connect_four", "expert", 60, expert_games=32, expert_members=1)
    assert not run.manifest.record
    assert list(run.summary("seat").games) == [1, 1]


@pytest.mark.parametrize(("game", "agent"), [("leduc", leftmost), ("connect_four", "heuristic")])
def test_games_that_chance_or_the_agents_vary_all_count(game, agent):
    assert set(simulate(game, agent, 2 * SAMPLE_DEALS).summary("seat").games) == {2 * SAMPLE_DEALS}


def test_a_tournament_varies_its_games_by_paired_openings():
    report = tournament("connect_four", [habit(1), habit(2)], 200)
    run = report.runs["games"]
    lines = [tuple(action for _, action in each.moves) for each in run.replays(range(200))]
    assert all(one[:2] == other[:2] for one, other in zip(lines[::2], lines[1::2], strict=True))
    assert len(set(lines)) > 100
    assert "random moves" in report.contents.context


def test_equal_agents_without_randomness_are_rarely_called_unequal():
    """Half of such pairs differ in their two plain games. Of 20, 5% allows up to 3."""
    pairs = ([habit(2 * number), habit(2 * number + 1)] for number in range(20))
    called = [tournament("connect_four", pair, 60).tables["pairs"].clear.item() for pair in pairs]
    assert sum(called) <= 3


def test_no_question_reaches_a_verdict_from_one_game():
    study = balance("connect_four", leftmost, 200)
    assert (study.verdict, study.runs[study.seats.agent[0]].games) == ("undecided", 200)
    assert "repeat" in study.contents.context
    assert list(ablate("connect_four", "drop 1", habit(3), 200).tables["bans"].verdict) == [
        "undecided"
    ]
    changed = compare("connect_four", leftmost, 200, overrides={"rows": 5}).tables
    assert not any(changed[name].clear.any() for name in ("shares", "spread", "averages"))
    assert sweep("connect_four", {"rows": [5, 6]}, leftmost, 200).verdict == "undecided"
