import math

import numpy as np

from experiments.stats.ratings import count_ahead, rate


def test_intervals_cover_known_ratings_when_a_deals_games_hang_together():
    """Gumbel noise makes Bradley-Terry exact. Most of it lasts for a whole deal."""
    truth = np.array([-150, -50, 0, 50, 150])
    deals = 150
    rng = np.random.default_rng(0)
    turns = (np.arange(5)[:, None] + np.arange(4)) % 5
    covered = []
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


def test_ratings_do_not_shrink_in_a_large_field():
    """The default tournament of 40 agents and two seats: each plays only 50 games."""
    truth = np.repeat([-130, 130], 20)
    deals = 25
    rng = np.random.default_rng(0)
    turns = (np.arange(40)[:, None] + np.arange(2)) % 40
    gaps = []
    covered = []
    for _ in range(25):
        who = rng.permuted(np.tile(np.arange(40), (deals, 1)), axis=1)[:, turns].reshape(-1, 2)
        luck = rng.gumbel(size=who.shape)
        rank = (-truth[who] * math.log(10) / 400 - luck).argsort().argsort() + 1
        deal = np.repeat(np.arange(deals), 80).reshape(-1, 2)
        ratings = rate([count_ahead(deal, who, rank, 40)].copy)
        for weights in np.eye(40)[20:] - np.eye(40)[:20]:
            gap, low, high = ratings.estimate(weights)
            gaps.append(gap)
            covered.append(low <= 260 <= high)
    assert 245 < np.mean(gaps) < 275
    assert 0.92 < np.mean(covered) < 0.98
