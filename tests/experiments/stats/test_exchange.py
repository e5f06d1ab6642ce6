from math import inf, isfinite

import numpy as np
import pytest
from scipy import stats

from experiments.stats.exchange import Exchange
from experiments.stats.means import Means


def exchange(effects, sums):
    """`effects` has a row for each deal, and a column for each sum and then each gift."""
    means = Means(np.shape(effects)[1])
    means.add(effects, np.ones_like(effects))
    return Exchange(means, sums)


@pytest.mark.parametrize(
    ("effect", "amount"),
    [(0, 0), (2, 50), (5, 200), (6.5, 450), (14, 1200), (-1, -25), (22, inf), (-99, -inf)],
)
def test_it_reads_a_curve_with_diminishing_returns(effect, amount):
    found = exchange([[4, 6, 7, effect]] * 3, [100, 300, 600]).equivalent(3)
    assert found.value == pytest.approx(amount)
    if isfinite(amount):
        assert found == pytest.approx((amount,) * 3)
    else:  # all that is known is that it lies beyond three times the largest sum
        assert sorted(map(abs, found)) == [1800, inf, inf]


def test_on_one_stretch_it_is_fiellers_interval():
    rng = np.random.default_rng(0)
    effects = rng.normal([5, 2], 4, (200, 2)) + rng.normal(0, 3, (200, 1))
    money, gift = effects.mean(axis=0)
    covariance = np.cov(effects.T) / 200
    moments = np.outer([money, gift], [money, gift]) - stats.t.ppf(0.975, 199) ** 2 * covariance
    ratios = sorted(np.roots([moments[0, 0], -2 * moments[0, 1], moments[1, 1]]))
    found = exchange(effects, [1000]).equivalent(1)
    assert found == pytest.approx([1000 * gift / money, *(1000 * ratio for ratio in ratios)])


def test_its_interval_holds_the_truth_19_times_in_20():
    rng = np.random.default_rng(1)
    held = []
    for _ in range(200):
        effects = rng.normal([4, 6, 7, 5], 6, (100, 4)) + rng.normal(0, 6, (100, 1))
        held.append(exchange(effects, [100, 300, 600]).equivalent(3).side(200) == 0)
    assert 0.91 < np.mean(held) < 0.99


def test_where_money_does_nothing_a_useful_gift_is_not_worth_less_than_none():
    effects = np.random.default_rng(2).normal([0, 0, 9], 5, (400, 3))
    assert exchange(effects, [100, 1000]).equivalent(2) == (inf, 3000, inf)
