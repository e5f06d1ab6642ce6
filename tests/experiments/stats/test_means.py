"""Intervals against SciPy, and verdicts against made-up games whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from experiments import simulate
from experiments.runner import batch
from experiments.stats import verdicts
from experiments.stats.means import Mean, corrected


def mean_of(totals, counts=None):
    mean = Mean()
    mean.add(
        np.asarray(totals, float),
        np.ones(len(totals)) if counts is None else np.asarray(counts, float),
    )
    return mean


def share_of(wins, games):
    return Mean(games, games, wins, wins, wins, games)


def verdict(dice, truth, games, tolerance=0.02):
    shares = [share_of(int(wins), games) for wins in dice.multinomial(games, truth)]
    return verdicts.judge(shares, tolerance, corrected(verdicts.comparisons(len(truth)))).verdict


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 10), (250, 1000), (1, 1)])
def test_shares_have_wilsons_interval(wins, games):
    expected = stats.binomtest(wins, games).proportion_ci(0.99, method="wilson")
    assert mean_of([1] * wins + [0] * (games - wins)).share_interval(0.99) == pytest.approx(
        expected
    )


def test_scores_have_students_interval():
    scores = [21, 29, 34, 18, 25, 25, 40]
    assert mean_of(scores).interval() == pytest.approx(
        stats.ttest_1samp(scores, 0).confidence_interval()
    )


def test_intervals_cover_when_the_deal_decides_much_of_the_result():
    dice, covered = np.random.default_rng(0), 0
    for _ in range(2000):
        wins = dice.binomial(4, dice.beta(0.3, 0.7, size=60))  # a true share of 0.3
        low, high = mean_of(wins, [4] * 60).share_interval()
        covered += low <= 0.3 <= high
    assert 0.935 < covered / 2000 < 0.97


def test_a_summary_takes_the_deal_as_its_unit_however_the_run_is_cut(monkeypatch):
    monkeypatch.setattr(batch, "MAX_CHUNK_GAMES", 3)  # splits most deals
    run = simulate("bombay", ["heuristic", "heuristic", "random", "random"], 200)
    for by in ("agent", "seat"):
        for group, rows in run.results.groupby(by):
            deals, row = rows.groupby("deal").score.mean(), run.summary(by).loc[group]
            interval = stats.ttest_1samp(deals, 0).confidence_interval()
            assert (row.games, row.win, row.score) == pytest.approx(
                (200, rows.win.mean(), rows.score.mean())
            )
            assert (row.score_low, row.score_high) == pytest.approx(interval)


def test_a_summary_by_a_games_own_statistic():
    run = simulate("bombay", "heuristic", 300)
    for by in ("first_palace", "palaces"):
        expected = run.results.groupby(by, observed=True).win.mean()
        assert run.summary(by).win.to_dict() == pytest.approx(expected.to_dict())


@pytest.mark.parametrize(
    ("truth", "games", "expected"),
    [
        ([0.255, 0.245, 0.25, 0.25], 1_000_000, "fair"),  # real, but tiny
        ([0.25] * 4, 200, "undecided"),  # no evidence is not fairness
        ([0.31, 0.23, 0.23, 0.23], 10_000, "unfair"),
        ([0.2, 0.265, 0.265, 0.27], 10_000, "unfair"),
    ],
)
def test_verdicts(truth, games, expected):
    assert verdict(np.random.default_rng(1), truth, games) == expected


def test_a_seat_just_on_the_tolerance_rarely_gets_either_verdict():
    dice = np.random.default_rng(2)
    found = [verdict(dice, [0.27, 0.23, 0.25, 0.25], 20_000) for _ in range(1500)]
    assert found.count("undecided") / 1500 > 0.95


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        ([0.25] * 4, "fair"),
        ([0.5, 0.5], "fair"),
        ([0.28, 0.24, 0.24, 0.24], "unfair"),
        ([0.26, 0.25, 0.25, 0.24], "fair"),
    ],
)
def test_the_advised_number_of_games_settles_it_without_waste(truth, expected):
    dice = np.random.default_rng(3)
    games = verdicts.games_to_settle(truth, 0.02, corrected(verdicts.comparisons(len(truth))))

    def power(size):
        return np.mean([verdict(dice, truth, size) == expected for _ in range(600)])

    assert power(games) > 0.76 > power(games // 2)


def test_no_number_of_games_is_promised_on_the_tolerance_itself():
    assert verdicts.games_to_settle([0.52, 0.48], 0.02, 0.95) is None


def test_the_games_for_a_precision_give_it_at_any_share():
    games = verdicts.games_for_precision(0.01)
    assert games == 9604
    widths = [
        np.diff(share_of(wins, games).share_interval())[0] / 2 for wins in range(0, games, 49)
    ]
    assert 0.0099 < max(widths) <= 0.01
