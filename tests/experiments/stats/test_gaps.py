import numpy as np
import pytest

from experiments.stats.gaps import Measures
from experiments.stats.means import Means
from experiments.stats.members import seating


@pytest.mark.parametrize("members", [[], [0, 1, 2, 3, 4]])
def test_gaps_agree_with_means_taken_one_at_a_time(members):
    rng = np.random.default_rng(1)
    games = 600
    players = 3
    deal = np.arange(games).repeat(players).reshape(games, players)
    member = rng.integers(5, size=deal.shape)
    seated = seating(deal, np.zeros_like(deal), member, [members])
    own, others = rng.integers(3, size=(2, games * players)).astype(float)
    values = rng.normal(size=(games * players, 4)) + (member.ravel() * own)[:, None]
    values[rng.random(values.shape) < 0.2] = np.nan
    found = Measures(values, seated).gaps(own, others)
    for column, mean, rest, variance, _ in zip(values.T, *found, strict=True):
        weights = (np.stack([own, others]) * ~np.isnan(column)).T.reshape(games, players, 2)
        means = Means(2)
        cells = np.nan_to_num(column).reshape(games, players, 1)
        means.add((weights * cells).sum(axis=1), weights.sum(axis=1), seated)
        assert (mean, rest) == pytest.approx(tuple(means.values))
        assert variance[:4] == pytest.approx(means.variance([1, -1])[:4])
        assert (variance.between > 0) == bool(members)
