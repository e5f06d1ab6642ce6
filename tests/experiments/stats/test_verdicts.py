"""Verdicts against made-up games whose truth is known."""

import numpy as np
import pytest

from experiments.stats import verdicts
from experiments.stats.estimate import bonferroni, z_score
from experiments.stats.means import wilson


def verdict(rng, truth, games, tolerance=0.02):
    confidence = bonferroni(verdicts.seat_comparisons(len(truth)))
    wins = rng.multinomial(games, truth)
    shares = [wilson(each / games, games, z_score(confidence)) for each in wins]
    return verdicts.verdict_on(shares, 1 / len(truth), tolerance)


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
    rng = np.random.default_rng(2)
    found = [verdict(rng, [0.27, 0.23, 0.25, 0.25], 20_000) for _ in range(1500)]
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
    rng = np.random.default_rng(3)
    confidence = bonferroni(verdicts.seat_comparisons(len(truth)))
    games = verdicts.games_to_settle(truth, 1 / len(truth), 0.02, confidence)

    def power(size):
        return np.mean([verdict(rng, truth, size) == expected for _ in range(600)])

    assert power(games) > 0.76 > power(games // 2)


def test_no_number_of_games_is_promised_on_the_tolerance_itself():
    assert verdicts.games_to_settle([0.52, 0.48], 0.5, 0.02, 0.95) is None


def test_the_games_for_a_precision_give_it_at_any_share():
    games = verdicts.games_for_precision(0.01)
    assert games == 9604
    shares = [wilson(wins / games, games, z_score(0.95)) for wins in range(0, games, 49)]
    widths = [(share.high - share.low) / 2 for share in shares]
    assert 0.0099 < max(widths) <= 0.01
