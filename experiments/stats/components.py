"""Variance components of a result: the seat, the deal and the play."""

from collections.abc import Callable, Iterable

import numpy as np

from experiments.stats.estimate import SHARE, Estimate, Floats
from experiments.stats.means import Means

SOURCES = ("seat", "deal", "play")


def variance_components(blocks: Callable[[], Iterable[Floats]]) -> dict[str, Estimate]:
    """Each source's part of the variance. `blocks` gives results by deal, replay and seat, twice.

    Two games' results covary by what they have in common. For different deals that is the seat;
    for replays of one deal, the seat and the deal; for a game with itself, all three.
    """
    deals = 0
    sums = np.zeros(1)
    products = np.zeros(1)
    for leads in map(_leads, blocks()):
        means = leads.mean(axis=1)
        deals = deals + len(means)
        sums = sums + means.sum(0)
        products = products + means.T @ means
    pairs = max(deals * (deals - 1), 1)
    across_deals = (sums @ sums - products.trace()) / pairs  # a U-statistic over pairs of deals
    parts = Means(len(SOURCES))
    for leads in map(_leads, blocks()):
        means = leads.mean(axis=1)
        replays = leads.shape[1]
        within_game = np.square(leads).sum(axis=2).mean(axis=1)
        within_deal = (replays * np.square(means).sum(axis=1) - within_game) / (replays - 1)
        with_other_deals = (means * (sums - means)).sum(axis=1) / max(deals - 1, 1)
        seat = 2 * with_other_deals - across_deals  # the U-statistic's Hájek projection
        by_source = np.column_stack([seat, within_deal - seat, within_game - within_deal])
        parts.add(by_source, np.column_stack([within_game] * len(SOURCES)))
    if not parts.deals:  # there is no variance to split
        return dict.fromkeys(SOURCES, Estimate())
    # With level seats the projection vanishes, and the U-statistic's second-order variance is all.
    covariance = products / deals - np.outer(sums, sums) / deals**2
    second_order = 2 * np.square(covariance).sum() / pairs * (deals / parts.counts[0]) ** 2
    variances = parts.covariance().diagonal() + np.array([second_order, second_order, 0])
    return {
        source: _proportion(value, variance, parts.deals)
        for source, value, variance in zip(SOURCES, parts.values.tolist(), variances, strict=True)
    }


def _leads(results: Floats) -> Floats:
    """Each seat's result less the mean of its game."""
    return np.asarray(results - results.mean(axis=2, keepdims=True))


def _proportion(value: float, variance: float, deals: int) -> Estimate:
    return Estimate.student(float(np.clip(value, *SHARE)), variance, deals).within(SHARE)
