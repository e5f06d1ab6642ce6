import numpy as np
import pytest

from experiments.stats.spread import Shares


@pytest.mark.parametrize(
    ("before", "after", "shared"),
    [
        ([0.28, 0.22, 0.25, 0.25], [0.25] * 4, 0.5),
        ([0.27, 0.25, 0.25, 0.23], [0.25] * 4, 0),
        ([0.26, 0.25, 0.25, 0.24], [0.31, 0.23, 0.23, 0.23], 0.9),
        ([0.525, 0.475], [0.5, 0.5], 0),
    ],
)
@pytest.mark.extras
def test_the_spread_is_corrected_for_noise_and_its_intervals_cover(before, after, shared):
    truth = np.array([before, after])
    games = 2000
    rng = np.random.default_rng(1)
    squares = []
    covered = []
    for _ in range(300):
        luck = rng.random(games)
        luck = np.stack([luck, np.where(rng.random(games) < shared, luck, rng.random(games))])
        wins = np.hstack(
            [np.eye(len(p))[p.cumsum().searchsorted(u)] for p, u in zip(truth, luck, strict=True)]
        )
        shares = Shares(wins.mean(axis=0).reshape(2, -1), np.cov(wins.T) / games, games)
        squares.append(shares.squared_spreads[1])
        pairs = [
            *((shares.spread(run), truth[run].std()) for run in (0, 1)),
            (shares.change_in_spread(), np.diff(truth.std(axis=1))[0]),
        ]
        covered.append([low <= true <= high for (_, low, high), true in pairs])
    # Chance alone would add 0.25 * 0.75 / 2000, which is 9e-5.
    assert np.mean(squares) == pytest.approx(truth[1].var(), abs=3 * np.std(squares) / 300**0.5)
    assert (np.mean(covered, axis=0) > 0.92).all(), np.mean(covered, axis=0)
