"""Win shares under several rule sets on the same deals: their differences, and their spread."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from experiments.stats.estimate import (
    CONFIDENCE,
    FEWEST_DEALS,
    SHARE_DIFFERENCE,
    Estimate,
    Floats,
    Variance,
)
from experiments.stats.means import ROUNDING, Means

_DRAWS = 2000  # of the bootstrap
_CANDIDATES = 40  # for the true shares
_SEARCH_WIDTH = 4  # standard errors, within which a spread's bounds are sought
_MARGIN_QUANTILE = 0.9


@dataclass(frozen=True)
class Shares:
    """Each level's win share in one or more runs. A run's spread is their standard deviation."""

    values: Floats  # by run, then level
    covariance: Floats  # of `values`, flattened, from the luck of the games
    deals: int
    panel: Means | None = None  # the same shares, if the members of a panel played them

    def difference(self, level: int, confidence: float = CONFIDENCE) -> Estimate:
        """The second run's share less the first's. A panel's members are its independent units.

        Satterthwaite's degrees of freedom would trust members who agree by chance, and the largest
        of many differences is just where they do.
        """
        value = float(self.values[1, level] - self.values[0, level])
        variance = self._variance(level)
        units = min(variance.members or self.deals, self.deals)
        return Estimate.student(value, variance.total, units, confidence).within(SHARE_DIFFERENCE)

    def effect(self, level: int, confidence: float = CONFIDENCE) -> Estimate:
        """`difference`, which too few deals leave unknown."""
        found = self.difference(level, confidence)
        return found if self.deals >= FEWEST_DEALS else Estimate(found.value, *SHARE_DIFFERENCE)

    def _variance(self, level: int) -> Variance:
        weights = self._contrast(level)
        # Half an imaginary deal each way (Agresti and Min) keeps it wide when few deals differ.
        luck = float(weights @ self.covariance @ weights) + 1 / self.deals**2
        variance = self.panel.variance(weights) if self.panel else Variance(luck, self.deals)
        return variance._replace(games=luck, limits=SHARE_DIFFERENCE)

    def differences_by_member(self, level: int) -> list[Estimate]:
        found = self.panel.by_member(self._contrast(level)) if self.panel else []
        return [each.within(SHARE_DIFFERENCE) for each in found]

    def _contrast(self, level: int) -> Floats:
        weights = np.zeros_like(self.values)
        weights[:, level] = -1, 1
        return weights.ravel()

    @cached_property
    def squared_spreads(self) -> Floats:
        """Unbiased for each run's variance between levels, and so at times negative."""
        return np.asarray(self.values.var(axis=1) - self._bias)

    def spread(self, run: int = 0) -> Estimate:
        """With an interval by test inversion.

        For each candidate spread, a parametric bootstrap gives the central 95% of the variances
        that would be observed. The interval holds the candidates whose range covers ours.
        """
        value = float(self._spreads(self.values)[run])
        if self.deals < 2:
            return Estimate(value, 0.0, self._widest)
        shares = self.values[run]
        bias = self._bias[run]
        typical_error = self._errors[:, run].var(axis=1).mean() if self.panel else max(bias, 0)
        width = _SEARCH_WIDTH * math.sqrt(typical_error * len(shares))
        candidates = np.linspace(max(value - width, 0), value + width, _CANDIDATES)
        true_shares = np.outer(candidates, _standardised(shares))
        variances = (true_shares[:, None] + self._errors[:, run]).var(axis=2)  # by candidate, draw
        lower, upper = np.quantile(variances, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=1)
        low = np.interp(shares.var(), upper, candidates)
        high = np.interp(max(shares.var(), bias), lower, candidates)  # never an empty interval
        found = Estimate(value, min(float(low), value), max(float(high), value))
        return found.within((0.0, self._widest))

    def change_in_spread(self, confidence: float = CONFIDENCE) -> Estimate:
        """Parametric bootstrap interval for SD(after) − SD(before).

        The margin depends on the true shares, so it is found for many plausible ones, and a high
        quantile of those margins is taken.
        """
        value = np.diff(self._spreads(self.values)).item()
        margin = math.inf
        if self.deals > 1:
            true_shares = self.values + self._errors[:_CANDIDATES]  # by candidate, run, level
            true_changes = np.diff(true_shares.std(axis=2))
            observed_changes = np.diff(self._spreads(true_shares[:, None] + self._errors))[..., 0]
            margins = np.quantile(abs(observed_changes - true_changes), confidence, axis=1)
            margin = round(float(np.quantile(margins, _MARGIN_QUANTILE)), 10)
        return Estimate(value, value - margin, value + margin).within((-self._widest, self._widest))

    @property
    def _widest(self) -> float:
        """The largest spread. If the shares make a whole, as seats' do, one level then has all."""
        levels = len(self.values[0])
        winners = 1 if np.allclose(self.values.sum(axis=1), 1) else levels // 2
        return math.sqrt(winners * (levels - winners)) / levels

    def _spreads(self, values: Floats) -> Floats:
        return np.asarray(np.sqrt(np.maximum(values.var(axis=-1) - self._bias, 0)))

    @cached_property
    def _bias(self) -> Floats:
        """What sampling error is expected to add to each run's variance between levels."""
        runs, levels = self.values.shape
        blocks = self.covariance.reshape(runs, levels, runs, levels)
        centring = np.eye(levels) - 1 / levels
        return np.array([np.trace(centring @ blocks[run, :, run]) / levels for run in range(runs)])

    @cached_property
    def _errors(self) -> Floats:
        """Draws of the error of `values`, by draw, run and level. A panel's part is Student's."""
        rng = np.random.default_rng(0)
        errors = _normal(rng, self.covariance)
        if self.panel:
            freedom = self.panel.members - 1
            scale = np.sqrt(freedom / rng.chisquare(freedom, (_DRAWS, 1)))
            errors += scale * _normal(rng, self.panel.member_covariance())
        return errors.reshape(_DRAWS, *self.values.shape)


def _normal(rng: np.random.Generator, covariance: Floats) -> Floats:
    """Draws with the positive part of this covariance."""
    variances, axes = np.linalg.eigh(covariance)
    variances[variances < ROUNDING * abs(variances).max()] = 0
    return np.asarray(rng.normal(size=(_DRAWS, len(variances))) * np.sqrt(variances) @ axes.T)


def _standardised(shares: Floats) -> Floats:
    """The pattern of `shares` with a spread of 1. Level ones have none, so they get a slope."""
    if (centred := shares - shares.mean()).any():
        return np.asarray(centred / max(shares.std(), ROUNDING))
    slope = np.arange(len(shares))
    return np.asarray(slope / max(slope.std(), 1))
