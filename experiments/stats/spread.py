"""Win shares under two rule sets on the same deals: their differences, and their spread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.results.run import BLOCK_DEALS, Run
from experiments.stats.means import CONFIDENCE, sums_by, t_score
from experiments.store import columns
from meeple_sim import Game
from meeple_sim.errors import require, unknown

_DRAWS, _TRUTHS = 2000, 40
_REACH = 4  # standard errors, within which a spread's bounds are sought
_NEARLY_WORST = 0.9
_ROUNDING = 1e-12

Floats = NDArray[np.float64]
Estimate = tuple[float, float, float]  # a value and its interval


def factors(game: Game) -> list[str]:
    """The statistics that are dealt at random."""
    return [statistic.name for statistic in game.layout.statistics if statistic.dealt]


def levels_of(game: Game, by: str) -> list[int] | list[str]:
    """What win shares can be split by: the seats, or the levels of a dealt factor."""
    allowed = ["seat", *factors(game)]
    require(by in allowed, unknown("factor", by, allowed))
    return list(range(game.players)) if by == "seat" else list(game.statistic_columns[by])


@dataclass(frozen=True)
class Shares:
    """Each level's win share in one or more runs of the same deals, with their joint error."""

    values: Floats  # by run, then level
    covariance: Floats  # of `values`, flattened
    deals: int

    def difference(
        self, level: int, confidence: float = CONFIDENCE, alike: bool = False
    ) -> Estimate:
        """The second run's share less the first's. `alike` runs cannot differ at all."""
        weights = np.zeros_like(self.values)
        weights[:, level] = -1, 1
        value = float(self.values[1, level] - self.values[0, level])
        if alike or self.deals < 2:
            return (value, value, value) if alike else (value, -math.inf, math.inf)
        # Half an imaginary deal each way (Agresti and Min) keeps it wide when few deals differ.
        variance = weights.ravel() @ self.covariance @ weights.ravel() + 1 / self.deals**2
        margin = t_score(confidence, self.deals) * math.sqrt(variance)
        return value, value - margin, value + margin

    @cached_property
    def squared_spreads(self) -> Floats:
        """For each run, the variance between levels, less that of chance. It can be negative."""
        return np.asarray(self.values.var(axis=1) - self._noise)

    def spread(self, run: int = 0) -> Estimate:
        """The standard deviation of the levels' true shares.

        Its interval holds each spread under which the measured one would be no surprise.
        """
        value, shares, noise = (
            float(self._spreads(self.values)[run]),
            self.values[run],
            self._noise[run],
        )
        if self.deals < 2:
            return value, 0.0, math.inf
        direction = (shares - shares.mean()) / max(shares.std(), _ROUNDING)
        if not direction.any():
            direction = np.arange(len(shares)) / max(np.arange(len(shares)).std(), 1)
        reach = _REACH * math.sqrt(max(noise, 0) * len(shares))
        truths = np.linspace(max(value - reach, 0), value + reach, _TRUTHS)
        measured = (truths[:, None, None] * direction + self._errors[:, run]).var(axis=2)
        least, most = np.quantile(measured, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=1)
        low = np.interp(shares.var(), most, truths)
        high = np.interp(max(shares.var(), noise), least, truths)  # never an empty interval
        return value, min(float(low), value), max(float(high), value)

    def change_in_spread(self) -> Estimate:
        """Its error depends on the true shares, so the margin is nearly the worst likely one."""
        value = float(np.diff(self._spreads(self.values))[0])
        if self.deals < 2:
            return value, -math.inf, math.inf
        truths = self.values + self._errors[:_TRUTHS]
        misses = np.diff(self._spreads(truths[:, None] + self._errors))[..., 0] - np.diff(
            truths.std(axis=2)
        )
        margins = np.quantile(abs(misses), CONFIDENCE, axis=1)
        margin = round(float(np.quantile(margins, _NEARLY_WORST)), 10)
        return value, value - margin, value + margin

    def _spreads(self, values: Floats) -> Floats:
        return np.asarray(np.sqrt(np.maximum(values.var(axis=-1) - self._noise, 0)))

    @cached_property
    def _noise(self) -> Floats:
        runs, levels = self.values.shape
        blocks = self.covariance.reshape(runs, levels, runs, levels)
        return np.asarray(np.einsum("ijik,jk->i", blocks, np.eye(levels) - 1 / levels) / levels)

    @cached_property
    def _errors(self) -> Floats:
        """Draws of how far `values` might lie from the truth."""
        variances, axes = np.linalg.eigh(self.covariance)
        variances[variances < _ROUNDING * variances.max()] = 0
        draws = np.random.default_rng(0).normal(size=(_DRAWS, len(variances)))
        return np.asarray(draws * np.sqrt(np.maximum(variances, 0)) @ axes.T).reshape(
            -1, *self.values.shape
        )


def joint_shares(runs: Sequence[Run], by: str) -> Shares:
    """From complete runs of one size and seed, a block at a time."""
    manifest = runs[0]._manifest
    levels = manifest.players if by == "seat" else len(columns.categories(manifest)[by])
    width = len(runs) * levels
    sums, products, deals = np.zeros(2 * width), np.zeros((2 * width, 2 * width)), 0
    for blocks in zip(
        *(run._frames(["deal", "win", by], BLOCK_DEALS) for run in runs), strict=True
    ):
        wins, seats = zip(*(_by_deal(rows, by, levels) for rows in blocks), strict=True)
        table = np.hstack([*wins, *seats])
        sums, products, deals = (
            sums + table.sum(axis=0),
            products + table.T @ table,
            deals + len(table),
        )
    require(bool(sums[width:].all()), f"some {by} was never dealt; play more games")
    values, counts = sums[:width] / sums[width:], sums[width:]
    # A ratio's error is linear in each deal's wins and rows.
    linear = np.hstack([np.diag(1 / counts), np.diag(-values / counts)])
    covariance = linear @ products @ linear.T * deals / max(deals - 1, 1)
    return Shares(values.reshape(len(runs), levels), covariance, deals)


def _by_deal(rows: pd.DataFrame, by: str, levels: int) -> tuple[Floats, Floats]:
    level = (rows[by] if by == "seat" else rows[by].cat.codes).to_numpy()
    deal = rows["deal"].to_numpy() - rows["deal"].iloc[0]
    dealt, size = level >= 0, (deal[-1] + 1) * levels
    cells = (deal * levels + level)[dealt]
    wins = sums_by(cells, rows["win"].to_numpy()[dealt], size)
    return wins.reshape(-1, levels), sums_by(cells, np.ones(len(cells)), size).reshape(-1, levels)
