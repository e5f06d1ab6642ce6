"""Differences between two groups of seats, in many measures at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from experiments.stats.estimate import SHARE_DIFFERENCE, UNLIMITED, Floats, Variance
from experiments.stats.means import between_members
from experiments.stats.members import Seating


class Gaps(NamedTuple):
    """By measure. One that a group has no value of is NaN."""

    means: Floats
    others: Floats
    variances: list[Variance]  # of the difference
    games: Floats  # in which the rarer group has a value


class Measures:
    """`Means` for hundreds of measures, which leaves out the covariances between them.

    `values` has a row for each game and seat, and NaN where there is none. Each game is a deal.
    The mean of a measure that is always 0 or 1 is a share.
    """

    def __init__(self, values: Floats, seating: Seating) -> None:
        values = np.ascontiguousarray(values)  # or each product below would copy it
        self._known = (~np.isnan(values)).astype(float)
        self._values = np.nan_to_num(values)
        is_share = ((self._values == 0) | (self._values == 1)).all(axis=0)
        self._limits = [SHARE_DIFFERENCE if each else UNLIMITED for each in is_share]
        self._scores = seating.scores
        self._game = np.arange(len(values)) // (len(values) // len(seating.deal))

    def gaps(self, own: Floats, others: Floats) -> Gaps:
        """Between the means of two groups, each given as a weight for every row."""
        means, plus, seen = self._means(own)
        rest, minus, rest_seen = self._means(others)
        influence = plus - minus
        squares = np.square(influence)
        members = self._scores.shape[1]
        deals = (seen | rest_seen).sum(axis=0)
        unbiased = deals / np.maximum(deals - 1, 1)
        noise = np.square(self._scores).sum(axis=1) @ squares * unbiased
        by_member = np.square(self._scores.T @ influence).sum(axis=0)
        between = np.maximum(between_members(by_member, noise, members), 0)
        parts = zip(squares.sum(axis=0) * unbiased, deals, between, self._limits, strict=True)
        variances = [
            Variance(luck, count, panel, members, limits=limits)
            for luck, count, panel, limits in parts
        ]
        return Gaps(means, rest, variances, np.minimum(seen.sum(axis=0), rest_seen.sum(axis=0)))

    def _means(self, weights: Floats) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        """The means, each game's influence on them, and whether it has any value."""
        rows = np.flatnonzero(weights)
        shape = (len(self._scores), len(weights))
        by_game = sparse.csr_array((weights[rows], (self._game[rows], rows)), shape, float)
        totals = by_game @ self._values
        counts = by_game @ self._known
        size = counts.sum(axis=0)
        size[size == 0] = np.nan
        means = totals.sum(axis=0) / size
        return means, (totals - counts * means) / size, counts > 0
