"""Confidence intervals for means, with the deal as the independent unit."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

CONFIDENCE = 0.95
FEWEST_DEALS = 20  # for a Student interval to make a difference clear


def z_score(confidence: float) -> float:
    """The normal quantile of a two-sided interval."""
    return float(special.ndtri((1 + confidence) / 2))


def t_score(confidence: float, deals: int) -> float:
    """Likewise Student's."""
    return float(special.stdtrit(deals - 1, (1 + confidence) / 2))


def corrected(comparisons: int, confidence: float = CONFIDENCE) -> float:
    """The confidence for each of several intervals that must all hold at once (Bonferroni)."""
    return 1 - (1 - confidence) / comparisons


@dataclass
class Mean:
    """Running sums over deals, each of which brings a total and a count of rows."""

    deals: int = 0
    rows: float = 0.0
    total: float = 0.0
    total_squares: float = 0.0
    products: float = 0.0
    row_squares: float = 0.0

    def add(self, totals: NDArray[np.float64], counts: NDArray[np.float64]) -> None:
        self.deals += int(np.count_nonzero(counts))
        self.rows += float(counts.sum())
        self.total += float(totals.sum())
        self.total_squares += float(np.square(totals).sum())
        self.products += float((totals * counts).sum())
        self.row_squares += float(np.square(counts).sum())

    @property
    def value(self) -> float:
        return self.total / self.rows

    @property
    def variance(self) -> float:
        """Of `value`, by the cluster-robust formula for a ratio."""
        mean = self.value
        residual = self.total_squares - 2 * mean * self.products + mean**2 * self.row_squares
        if residual <= self.total_squares * 1e-12:  # nothing but rounding
            return 0.0
        return residual / self.rows**2 * self.deals / (self.deals - 1)

    def interval(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        """Student's interval."""
        if self.deals < 2:
            return -math.inf, math.inf
        margin = t_score(confidence, self.deals) * math.sqrt(self.variance)
        return self.value - margin, self.value + margin

    def share_interval(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        """Wilson's interval, for values in [0, 1]. It stays honest near 0 and 1.

        Where a deal has several rows, it counts as many as their variance shows to be independent.
        """
        share, size, score = self.value, float(self.deals), z_score(confidence)
        if self.rows > self.deals > 1 and self.variance > 0:
            size = min(share * (1 - share) / self.variance, self.rows)
            score = t_score(confidence, self.deals)
        pull = score**2 / size
        centre = share + pull / 2
        margin = math.sqrt(pull * max(share * (1 - share), 0) + pull**2 / 4)
        return max((centre - margin) / (1 + pull), 0.0), min((centre + margin) / (1 + pull), 1.0)

    def row(self, name: str, share: bool = False) -> dict[str, float]:
        """The value and its 95% interval, as three columns of a table."""
        if not self.rows:
            return columns(name, math.nan, math.nan, math.nan)
        return columns(name, self.value, *(self.share_interval() if share else self.interval()))


def sums_by(groups: ArrayLike, values: ArrayLike, count: int = 0) -> NDArray[np.float64]:
    """The sum of `values` in each group from 0 on; of at least `count` groups."""
    return np.bincount(np.asarray(groups), np.asarray(values, float), count).astype(float)


def mean_of(totals: ArrayLike, counts: ArrayLike = 1.0) -> Mean:
    """From a total for each deal, and how many rows went into it."""
    mean = Mean()
    mean.add(*np.broadcast_arrays(np.asarray(totals, float), np.asarray(counts, float)))
    return mean


def columns(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: value, f"{name}_low": low, f"{name}_high": high}
