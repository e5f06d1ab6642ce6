"""Intervals against SciPy, and against made-up games whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from experiments.stats.means import Means, mean_of


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 10), (250, 1000), (1, 1)])
def test_shares_have_wilsons_interval(wins, games):
    expected = stats.binomtest(wins, games).proportion_ci(0.99, method="wilson")
    assert mean_of([1] * wins + [0] * (games - wins)).share(0.99)[1:] == pytest.approx(expected)


def test_scores_have_students_interval():
    scores = [21, 29, 34, 18, 25, 25, 40]
    assert mean_of(scores).estimate()[1:] == pytest.approx(
        stats.ttest_1samp(scores, 0).confidence_interval()
    )


def test_intervals_cover_when_the_deal_decides_much_of_the_result():
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(2000):
        wins = rng.binomial(4, rng.beta(0.3, 0.7, size=60))  # a true share of 0.3
        _, low, high = mean_of(wins, [4] * 60).share()
        covered += low <= 0.3 <= high
    assert 0.935 < covered / 2000 < 0.97


def test_a_difference_of_means_on_the_same_deals_is_paired():
    before, after = np.random.default_rng(0).multivariate_normal([3, 4], [[2, 1], [1, 2]], 50).T
    means = Means(2)
    for block in np.array_split(np.column_stack([before, after]), 3):
        means.add(block, np.ones_like(block))
    assert means.covariance() == pytest.approx(np.cov(before, after) / 50)
    assert means.covariance([[-1, 1]]).item() == pytest.approx(stats.sem(after - before) ** 2)
