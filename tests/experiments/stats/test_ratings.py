import math

import numpy as np

from experiments.stats.ratings import count_ahead, rate


def test_intervals_cover_known_ratings_when_a_deals_games_hang_together():
    """Gumbel noise makes Bradley-Terry exact. Most of it lasts for a whole deal."""
    truth, deals, rng = np.array([-150, -50, 0, 50, 150]), 150, np.random.default_rng(0)
    turns, covered = (np.arange(5)[:, None] + np.arange(4)) % 5, []
    for _ in range(120):
        who = rng.permuted(np.tile(np.arange(5), (deals, 1)), axis=1)[:, turns]
        lasting = rng.gumbel(size=(deals, 5))[np.arange(deals)[:, None, None], who]
        luck = np.where(rng.random(who.shape) < 0.8, lasting, rng.gumbel(size=who.shape))
        rank = (-truth[who] * math.log(10) / 400 - luck).argsort().argsort() + 1
        deal = np.repeat(np.arange(deals), 20).reshape(-1, 4)
        ratings = rate([count_ahead(deal, who.reshape(-1, 4), rank.reshape(-1, 4), 5)].copy)
        for weights, true in zip(np.eye(5), truth, strict=True):
            _, low, high = ratings.estimate(weights)
            covered.append(low <= true <= high)
    assert 0.92 < np.mean(covered) < 0.98
