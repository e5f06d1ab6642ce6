"""The winner and the effects of a search, in made-up games whose true shares are known."""

from types import SimpleNamespace

import numpy as np
import pytest

import meeple_sim as ms
from experiments.questions.shared import factors
from experiments.questions.tune.result import winner
from experiments.questions.tune.search import Goal, Search
from experiments.stats.means import Means, mean_of
from experiments.stats.members import seating
from experiments.stats.spread import Shares
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Judgement, Split, verdict_on

RESAMPLES = 200
MOST_WRONG = 0.05
TOLERANCE = 0.02
START = {"start_rupees": 2, "palaces": 5}


def joint_shares(game, runs, by):
    wins = np.column_stack([each for run in runs for each in (run.wins, 1 - run.wins)])
    means = Means(wins.shape[1])
    means.add(wins, np.ones_like(wins), runs[0].seating)
    panel = means if means.members else None
    return Shares(means.values.reshape(-1, 2), means.covariance(), means.deals, panel)


def split(game, run, by, tolerance, confidence):
    wins = mean_of(run.wins, 1.0, run.seating)
    tally = Tally(run.games, *[wins.share(confidence)] * 3, None, [])
    judgement = Judgement(verdict_on([tally.corrected], 0.5, tolerance))
    return Split(by, by, {0: tally}, 0.5, tolerance, confidence, judgement)


@pytest.fixture
def goal(monkeypatch):
    monkeypatch.setattr(factors, "joint_shares", joint_shares)
    monkeypatch.setattr(factors, "split", split)
    monkeypatch.setattr(Goal, "starting_value", lambda _, key: START[key])
    return Goal([ms.load_game("bombay", 2)], ["seat"], TOLERANCE)


class MadeUp(Search):
    """Seat 0 wins as often as `truth` says. Half of the deals go alike under every setting.

    Under each setting, each of the `members` has a leaning, whose standard deviation is `apart`.
    """

    def __init__(self, goal, truth, settings, games, rng, members=1, apart=0.0):
        super().__init__(None, goal, None, games, len(settings), {})
        self.truth = truth
        self.rng = rng
        self.draws = rng.random(games)
        self.member = rng.integers(members, size=(games, 2))
        self.leanings = lambda: rng.normal(0, apart, members)
        deals = np.arange(games)[:, None]
        self.seating = seating(deals, 0 * self.member, self.member, [range(members)])
        for setting in settings:
            self.try_setting(START | setting, {})

    def plans(self, stem, setting):
        return {}

    def _play(self, setting, plans):
        draws = np.where(self.rng.random(self.games) < 0.5, self.draws, self.rng.random(self.games))
        wins = draws < self.truth(**setting) + self.leanings()[self.member].mean(axis=1)
        return {2: SimpleNamespace(games=self.games, wins=wins * 1.0, seating=self.seating)}


def searches(goal, shares, games, resamples=RESAMPLES):
    """The starting rules have the first of the `shares`."""
    rng = np.random.default_rng(0)
    by_value = dict(enumerate(shares, START["start_rupees"]))
    settings = [{"start_rupees": value} for value in by_value]
    for _ in range(resamples):
        yield MadeUp(goal, lambda start_rupees, **_: by_value[start_rupees], settings, games, rng)


@pytest.mark.parametrize(("start", "games"), [(0.55, 500), (0.54, 1000), (0.521, 8000)])
def test_unfair_starting_rules_seldom_win_for_changing_nothing(goal, start, games):
    """Where luck makes them measure fairest they do win, but are not then said to be fair."""
    kept = []
    for search in searches(goal, [start, 0.5, 0.47], games):
        best = winner(search.trials)
        is_fairest = best.loss == min(trial.loss for trial in search.trials)
        kept.append(not best.changes and (best.shown_fair or not is_fairest))
    assert np.mean(kept) <= MOST_WRONG


def test_where_every_setting_is_unfair_few_are_shown_fair(goal):
    shown = [winner(it.trials).shown_fair for it in searches(goal, [0.5201, 0.4799] * 2, 8000)]
    assert np.mean(shown) <= MOST_WRONG


def test_fair_starting_rules_win_beside_fairer_ones(goal):
    assert not any(winner(it.trials).changes for it in searches(goal, [0.508, 0.5], 60_000, 10))


def cliff(start_rupees, palaces):
    """With other palaces the cliff is not there, so an average over them would miss it too."""
    return 0.7 - 0.25 * (start_rupees > 2 and palaces == 5)


def effects_of(goal, truth, settings, resamples, **panel):
    rng = np.random.default_rng(1)
    for _ in range(resamples):
        found = MadeUp(goal, truth, settings, 1000, rng, **panel).effects(START)
        yield [each for each in found if each.level == 0 and each.value != each.reference]


def test_an_effect_is_that_of_its_own_step_at_a_cliff(goal):
    """The second rule's step is never among the settings, so it is played afterwards."""
    settings = [{"start_rupees": 3}, {"start_rupees": 9}, {"start_rupees": 6, "palaces": 4}]
    missed = []
    for found in effects_of(goal, cliff, settings, 100):
        assert {each.rule for each in found} == set(START)
        truths = [-0.25 * (each.rule == "start_rupees") for each in found]
        missed += [each.change.side(true) != 0 for each, true in zip(found, truths, strict=True)]
    assert np.mean(missed) <= MOST_WRONG + 2 * np.sqrt(0.05 * 0.95 / len(missed))


@pytest.mark.parametrize("members", [2, 6])
def test_members_who_disagree_make_no_effect_clear(goal, members):
    settings = [{}, {"start_rupees": 3}, {"start_rupees": 4}]
    found = effects_of(goal, lambda **_: 0.5, settings, RESAMPLES, members=members, apart=0.06)
    assert np.mean([any(each.clear for each in steps) for steps in found]) <= MOST_WRONG
