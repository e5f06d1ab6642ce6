"""Means whose rows are clustered by deal."""

import math

import numpy as np
from numpy.typing import ArrayLike

from experiments.stats.estimate import CONFIDENCE, Estimate, Floats, t_score, z_score

ROUNDING = 1e-12


def clustered_covariance(jacobian: Floats, products: Floats, deals: int) -> Floats:
    """The cluster-robust (sandwich) covariance of estimates that are made from sums over deals.

    `jacobian` is of the estimates by those sums. `products` adds up each deal's outer product.
    """
    covariance = jacobian @ products @ jacobian.T
    covariance[abs(covariance) <= ROUNDING * (abs(jacobian) @ abs(products) @ abs(jacobian).T)] = 0
    return covariance * deals / max(deals - 1, 1)


class Means:
    """Several ratios of a total to a count of rows, gathered a block of deals at a time."""

    def __init__(self, size: int = 1) -> None:
        self.deals = 0
        self._sums, self._products = np.zeros(2 * size), np.zeros((2 * size, 2 * size))
        self.totals, self.counts = self._sums[:size], self._sums[size:]

    def add(self, totals: ArrayLike, counts: ArrayLike) -> None:
        """Each has a row for each deal, and a column for each mean."""
        by_deal = np.column_stack([totals, counts]).astype(float, copy=False)
        self.deals += int(np.count_nonzero(by_deal[:, len(self.totals) :].any(axis=1)))
        self._sums += by_deal.sum(axis=0)
        self._products += by_deal.T @ by_deal

    @property
    def values(self) -> Floats:
        return self.totals / self.counts

    def covariance(self, weights: ArrayLike | None = None) -> Floats:
        """Of the means by the delta method; or of their sums by each row of `weights`."""
        jacobian = np.hstack([np.diag(1 / self.counts), np.diag(-self.values / self.counts)])
        weighted = jacobian if weights is None else np.asarray(weights) @ jacobian
        return clustered_covariance(weighted, self._products, self.deals)


class Mean(Means):
    """One such ratio."""

    def estimate(self, confidence: float = CONFIDENCE) -> Estimate:
        """With Student's interval."""
        if not self.deals:
            return Estimate()
        return Estimate.student(
            self.values.item(), self.covariance().item(), self.deals, confidence
        )

    def share(self, confidence: float = CONFIDENCE) -> Estimate:
        """With Wilson's interval, for values in [0, 1].

        Where a deal has several rows, the effective sample size follows from their variance.
        """
        if not self.deals:
            return Estimate()
        share, rows = self.values.item(), self.counts.item()
        if rows > self.deals > 1 and (variance := self.covariance().item()) > 0:
            size = min(share * (1 - share) / variance, rows)
            return wilson(share, size, t_score(confidence, self.deals))
        return wilson(share, self.deals, z_score(confidence))


def wilson(share: float, size: float, quantile: float) -> Estimate:
    """Wilson's score interval, which keeps its coverage near 0 and 1."""
    shrinkage = quantile**2 / size
    centre = share + shrinkage / 2
    margin = math.sqrt(shrinkage * max(share * (1 - share), 0) + shrinkage**2 / 4)
    low, high = (centre - margin) / (1 + shrinkage), (centre + margin) / (1 + shrinkage)
    return Estimate(share, max(low, 0.0), min(high, 1.0))


def mean_of(totals: ArrayLike, counts: ArrayLike = 1.0) -> Mean:
    """From a total for each deal, and how many rows went into it."""
    mean = Mean()
    mean.add(*np.broadcast_arrays(totals, counts))
    return mean


def sums_by(groups: ArrayLike, values: ArrayLike, count: int = 0) -> Floats:
    """The sum of `values` in each group from 0 on; of at least `count` groups."""
    return np.bincount(np.asarray(groups), np.asarray(values, float), count).astype(float)
