"""A value with its confidence interval."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

CONFIDENCE = 0.95
FEWEST_DEALS = 20  # for a Student interval to make a difference clear

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]

Limits = tuple[float, float]  # the least and the most that a quantity can be
UNLIMITED: Limits = (-math.inf, math.inf)
NON_NEGATIVE: Limits = (0.0, math.inf)
SHARE: Limits = (0.0, 1.0)
SHARE_DIFFERENCE: Limits = (-1.0, 1.0)


def z_score(confidence: float) -> float:
    """The normal quantile of a two-sided interval."""
    return float(special.ndtri((1 + confidence) / 2))


def t_score(confidence: float, deals: int) -> float:
    """Student's quantile of a two-sided interval."""
    return float(special.stdtrit(deals - 1, (1 + confidence) / 2))


def bonferroni(comparisons: int) -> float:
    """The confidence for each of several intervals that must all hold at once."""
    return 1 - (1 - CONFIDENCE) / max(comparisons, 1)


class Estimate(NamedTuple):
    """By default, one that is unknown."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def student(
        cls, value: float, variance: float, deals: int, confidence: float = CONFIDENCE
    ) -> "Estimate":
        margin = t_score(confidence, deals) * math.sqrt(variance) if deals > 1 else math.inf
        return cls(value, value - margin, value + margin)

    @classmethod
    def read(cls, row: Any, name: str) -> "Estimate":
        """From the `columns` of a table's row."""
        return cls(*(row[column] for column in cls().columns(name)))

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, **self.bounds(name)}

    def bounds(self, name: str) -> dict[str, float]:
        return {f"{name}_low": self.low, f"{name}_high": self.high}

    def within(self, limits: Limits) -> "Estimate":
        """Cut to what the quantity can be, which costs the interval none of its coverage."""
        return Estimate(*np.clip(self, *limits).tolist())

    def side(self, reference: float = 0.0) -> int:
        """1 if the interval lies wholly above `reference`, -1 if wholly below, else 0."""
        return int(self.low > reference) - int(self.high < reference)


class Variance(NamedTuple):
    """Of an estimate: from the luck of the games, and from which members a panel has."""

    games: float
    deals: int
    between: float = 0.0
    members: int = 0
    members_differ: bool = False  # by clearly more than luck would make them seem to
    limits: Limits = UNLIMITED  # of the quantity
    member_luck: float = 0.0  # the variance that luck alone puts among the members' own results

    @property
    def total(self) -> float:
        return self.games + self.between

    def quantile(self, confidence: float) -> float:
        """Student's, with Satterthwaite's degrees of freedom."""
        if self.deals < 2:
            return math.inf
        if not self.between:
            return t_score(confidence, self.deals)
        parts = self.games**2 / (self.deals - 1) + self.between**2 / (self.members - 1)
        return float(special.stdtrit(self.total**2 / parts, (1 + confidence) / 2))

    def margin(self, confidence: float = CONFIDENCE) -> float:
        return self.quantile(confidence) * math.sqrt(self.total) if self.deals > 1 else math.inf

    def around(self, value: float, confidence: float = CONFIDENCE) -> Estimate:
        margin = self.margin(confidence)
        return Estimate(value, value - margin, value + margin).within(self.limits)
