"""No interval leaves its quantity's range, however few the games or the members."""

import math

import numpy as np
import pytest

from experiments.stats.estimate import bonferroni
from experiments.stats.gaps import Measures
from experiments.stats.means import Means, mean_of
from experiments.stats.members import seating
from experiments.stats.spread import Shares

SEATS = 4
WIDEST = np.std([1, 0, 0, 0])


def assert_within(estimates, low, high):
    for each in estimates:
        assert low - 1e-12 <= each.low <= each.value <= each.high <= high + 1e-12, each


@pytest.fixture(params=[1, 2, 6, 400])
def played(request):
    """Wins by run, game and seat. Two members favour opposite seats, and swap in the second run."""
    games = request.param
    rng = np.random.default_rng(games)
    member = rng.integers(2, size=(games, SEATS))
    favoured = member.sum(axis=1) > SEATS / 2
    wins = np.eye(SEATS)[np.stack([favoured, ~favoured]).astype(int)]
    return wins, seating(np.arange(games)[:, None], 0 * member, member, [range(2)])


def test_differences_of_shares_and_spreads(played):
    wins, seated = played
    means = Means(2 * SEATS)
    means.add(np.hstack(wins), np.ones_like(np.hstack(wins)), seated)
    shares = Shares(means.values.reshape(2, -1), means.covariance(), means.deals, means)
    assert_within([shares.difference(0, bonferroni(8)), *shares.differences_by_member(0)], -1, 1)
    assert_within([shares.spread(0), shares.spread(1)], 0, WIDEST)
    assert_within([shares.change_in_spread()], -WIDEST, WIDEST)


def test_shares_and_counts(played):
    wins, seated = played
    mean = mean_of(wins[0, :, 0], 1.0, seated)
    assert_within([mean.share(), *mean.shares_by_member()], 0, 1)
    assert_within([mean_of(5 * wins[0, :, 0], 1.0, seated).estimate()], 0, math.inf)


def test_a_gap_between_shares(played):
    wins, seated = played
    first = np.tile(np.eye(SEATS)[0], wins.shape[1])
    found = Measures(wins[0].reshape(-1, 1), seated).gaps(first, 1 - first)
    assert_within([found.variances[0].around((found.means - found.others).item())], -1, 1)


def test_what_can_be_negative_is_not_cut():
    """Its mean is 1 and its standard error 2, and Student's quantile is 12.706."""
    assert mean_of([-1, 3]).estimate() == pytest.approx((1, -24.412, 26.412), abs=1e-3)
