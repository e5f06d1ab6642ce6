"""Means whose rows are clustered by deal."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from experiments.stats.agreement import Agreement, agreement
from experiments.stats.estimate import (
    CONFIDENCE,
    NON_NEGATIVE,
    SHARE,
    UNLIMITED,
    Estimate,
    Floats,
    Limits,
    Variance,
    z_score,
)
from experiments.stats.members import Seating

ROUNDING = 1e-12
# Luck makes members seem to differ. Taking all of that out hides a real disagreement so often that
# six members' 95% intervals hold only 87%. So this many of its standard deviations stay in.
_CAUTION = 0.5
_CLEAR = 0.01  # the significance at which members are said to differ


def clustered_covariance(jacobian: Floats, products: Floats, deals: int) -> Floats:
    """The cluster-robust (sandwich) covariance of estimates that are made from sums over deals.

    `jacobian` is of the estimates by those sums. `products` adds up each deal's outer product.
    """
    covariance = jacobian @ products @ jacobian.T
    covariance[abs(covariance) <= ROUNDING * (abs(jacobian) @ abs(products) @ abs(jacobian).T)] = 0
    return covariance * deals / max(deals - 1, 1)


def between_members(squares: Floats, luck: Floats, members: int) -> Floats:
    """From the squares of the members' influences, and what the games' luck adds to those."""
    freedom = max(members - 1, 1)
    return (squares - (1 - _CAUTION * math.sqrt(2 / freedom)) * luck) / (freedom * (freedom + 1))


class Means:
    """Several ratios of a total to a count of rows, gathered a block of deals at a time.

    Where a panel played, an estimate also depends on which members happened to be trained. The
    infinitesimal jackknife gives that variance from each member's influence. More games do not
    shrink it.
    """

    def __init__(self, size: int = 1) -> None:
        self.deals = 0
        self._sums = np.zeros(2 * size)
        self._products = np.zeros((2 * size, 2 * size))
        self.totals = self._sums[:size]
        self.counts = self._sums[size:]
        self._by_member = np.zeros((2 * size, 0))
        self._noise = np.zeros_like(self._products)  # what luck adds to the squares of those

    def add(self, totals: ArrayLike, counts: ArrayLike, seating: Seating | None = None) -> None:
        """Each has a column for each mean, and a row for each deal; with `seating`, each game."""
        rows = np.column_stack([totals, counts]).astype(float, copy=False)
        if seating is not None:
            self._add_members(rows, seating.scores)
            if len(rows) and seating.deal[-1] + 1 < len(rows):
                rows = np.add.reduceat(rows, np.flatnonzero(np.diff(seating.deal, prepend=-1)))
        self.deals += int(np.count_nonzero(rows[:, len(self.totals) :].any(axis=1)))
        self._sums += rows.sum(axis=0)
        self._products += rows.T @ rows

    def _add_members(self, games: Floats, scores: Floats) -> None:
        if scores.size:
            self._by_member = games.T @ scores + (self._by_member if self.members else 0)
            self._noise += (games.T * np.square(scores).sum(axis=1)) @ games

    @property
    def members(self) -> int:
        """Of the panel that played, or 0."""
        return int(self._by_member.shape[1])

    @property
    def values(self) -> Floats:
        return self.totals / self.counts

    def covariance(self, weights: ArrayLike | None = None) -> Floats:
        """From the luck of the games: of the means, or of their sums by each row of `weights`."""
        return clustered_covariance(self._jacobian(weights), self._products, self.deals)

    def member_covariance(self, weights: ArrayLike | None = None) -> Floats:
        """From the choice of members. It may have a negative part."""
        influence = self._influence(weights)
        luck = self._luck_in_influence(weights)
        return between_members(influence @ influence.T, luck, self.members)

    def variance(self, weights: ArrayLike = (1,)) -> Variance:
        """Of one weighted sum of the means."""
        row = np.atleast_2d(weights)
        influence = self._influence(row)
        luck = self._luck_in_influence(row)
        squares = influence @ influence.T
        freedom = max(self.members - 1, 1)
        between = max(between_members(squares, luck, self.members).item(), 0.0)
        differ = bool(squares.item() > luck.item() * special.chdtri(freedom, _CLEAR) / freedom)
        found = Variance(self.covariance(row).item(), self.deals, between, self.members, differ)
        return found._replace(member_luck=luck.item() / freedom)

    def combined(self, weights: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
        """One weighted sum of the means, such as a gap, with Student's interval."""
        return self.variance(weights).around(float(np.dot(weights, self.values)), confidence)

    def by_member(
        self, weights: ArrayLike = (1,), confidence: float = CONFIDENCE
    ) -> list[Estimate]:
        """That sum as each member would give it alone. The intervals count only the games' luck."""
        if not (self.members and self.deals):
            return []
        row = np.atleast_2d(weights)
        value = float(np.dot(weights, self.values))
        variance = (self.covariance(row) + self._luck_in_influence(row) / self.members).item()
        shifts = self._influence(row)[0].tolist()
        return [Estimate.student(value + each, variance, self.deals, confidence) for each in shifts]

    def agreement(
        self, weights: ArrayLike, value: float, confidence: float = CONFIDENCE
    ) -> Agreement | None:
        """Of the members, on the sign of a `value` whose gradient by the means is `weights`."""
        own = value + self._influence(np.atleast_2d(weights))[0]
        return agreement(value, own.tolist(), self.variance(weights), 0.0, confidence)

    def _jacobian(self, weights: ArrayLike | None) -> Floats:
        """By the sums, for the delta method."""
        jacobian = np.hstack([np.diag(1 / self.counts), np.diag(-self.values / self.counts)])
        return jacobian if weights is None else np.asarray(weights) @ jacobian

    def _luck_in_influence(self, weights: ArrayLike | None) -> Floats:
        return clustered_covariance(self._jacobian(weights), self._noise, self.deals)

    def _influence(self, weights: ArrayLike | None) -> Floats:
        """By mean and member: what a table of that member alone would add, to first order."""
        influence = self._jacobian(weights) @ self._by_member
        return np.where(abs(influence) > ROUNDING, influence, 0.0)


class Mean(Means):
    """One such ratio, of values that cannot leave `limits`. Nor does its interval."""

    def __init__(self, limits: Limits = UNLIMITED) -> None:
        super().__init__()
        self._limits = limits

    def estimate(self, confidence: float = CONFIDENCE) -> Estimate:
        """With Student's interval."""
        return self.combined([1], confidence).within(self._limits) if self.deals else Estimate()

    def share(self, confidence: float = CONFIDENCE) -> Estimate:
        """With Wilson's interval, for values in [0, 1].

        Where a deal has several rows, or members disagree, the effective sample size follows from
        the variance.
        """
        if not self.deals:
            return Estimate()
        share = self.values.item()
        rows = self.counts.item()
        variance = self.variance()
        size = float(self.deals)
        quantile = z_score(confidence)
        if self.deals > 1 and variance.games > 0:
            if rows > self.deals:
                size = min(share * (1 - share) / variance.games, rows)
            if rows > self.deals or variance.between:
                size *= variance.games / variance.total
                quantile = variance.quantile(confidence)
        return wilson(share, size, quantile)

    def shares_by_member(self) -> list[Estimate]:
        return [each.within(SHARE) for each in self.by_member()]


def wilson(share: float, size: float, quantile: float) -> Estimate:
    """Wilson's score interval, which keeps its coverage near 0 and 1."""
    shrinkage = quantile**2 / size
    centre = share + shrinkage / 2
    margin = math.sqrt(shrinkage * max(share * (1 - share), 0) + shrinkage**2 / 4)
    low = (centre - margin) / (1 + shrinkage)
    high = (centre + margin) / (1 + shrinkage)
    return Estimate(share, low, high).within(SHARE)


def mean_of(totals: ArrayLike, counts: ArrayLike = 1.0, seating: Seating | None = None) -> Mean:
    """From a total for each deal, or with `seating` each game, and how many rows went into it.

    What is never negative is taken for a count, so this is not for paired differences.
    """
    totals, counts = np.broadcast_arrays(totals, counts)
    mean = Mean(UNLIMITED if (totals < 0).any() else NON_NEGATIVE)
    mean.add(totals, counts, seating)
    return mean


def leads(scores: Floats) -> Floats:
    """By game and seat: each score less the mean of its rivals'; alone, the score."""
    rivals = scores.sum(axis=1, keepdims=True) - scores
    return np.asarray(scores - rivals / max(scores.shape[1] - 1, 1))


def sums_by(groups: ArrayLike, values: ArrayLike, count: int = 0) -> Floats:
    """The sum of `values` in each group from 0 on; of at least `count` groups."""
    return np.bincount(np.asarray(groups), np.asarray(values, float), count).astype(float)
