import numpy as np

from experiments.stats.components import variance_components


def test_the_seats_part_is_unbiased_and_covered_in_a_small_ladder():
    shares = np.array([0.28, 0.22, 0.25, 0.25])
    rng = np.random.default_rng(0)
    truth = np.square(shares - 0.25).sum() / 0.75
    found = []
    for _ in range(300):
        wins = np.eye(4)[rng.choice(4, (50, 4), p=shares)]  # by deal, replay and seat
        found.append(variance_components([wins].copy)["seat"])
    values, lows, highs = np.transpose(found)
    assert np.mean((lows <= truth) & (truth <= highs)) > 0.93
    assert truth < values.mean() < truth + 0.002  # cutting it off at zero lifts it a little
