"""Win shares under two rule sets on the same deals: their differences, and their spread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments import columns
from experiments.intervals import CONFIDENCE, sums_by, t_score
from experiments.run import BLOCK_DEALS, Run
from meeple_sim import Game
from meeple_sim.errors import require, unknown

_DRAWS = 4000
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

    def difference(self, level: int, confidence: float = CONFIDENCE) -> Estimate:
        """The second run's share less the first's."""
        weights = np.zeros_like(self.values)
        weights[:, level] = -1, 1
        value = float(self.values[1, level] - self.values[0, level])
        if self.deals < 2:
            return value, -math.inf, math.inf
        variance = weights.ravel() @ self.covariance @ weights.ravel()
        noise = _ROUNDING * self.covariance.diagonal().max()
        margin = t_score(confidence, self.deals) * math.sqrt(variance if variance > noise else 0)
        return value, value - margin, value + margin

    @cached_property
    def squared_spreads(self) -> Floats:
        """For each run, the variance between levels, less that of chance. It can be negative."""
        spreads: Floats = self.values.var(axis=1) - self._noise
        return spreads

    def spread(self, run: int = 0) -> Estimate:
        """The standard deviation of the levels' true shares."""
        value, tail = float(self._spreads[run]), (1 - CONFIDENCE) / 2
        low, high = np.quantile(self._resampled[:, run], [tail, 1 - tail]).tolist()
        return value, min(low, value), max(high, value)

    def change_in_spread(self) -> Estimate:
        """Its interval is symmetric: percentiles cover too seldom when one side is level."""
        value = float(np.diff(self._spreads)[0])
        margin = round(float(np.quantile(abs(np.diff(self._resampled) - value), CONFIDENCE)), 10)
        return value, value - margin, value + margin

    @cached_property
    def _spreads(self) -> Floats:
        return np.sqrt(np.maximum(self.squared_spreads, 0))

    @cached_property
    def _noise(self) -> Floats:
        runs, levels = self.values.shape
        blocks = self.covariance.reshape(runs, levels, runs, levels)
        noise: Floats = np.einsum("ijik,jk->i", blocks, np.eye(levels) - 1 / levels) / levels
        return noise

    @cached_property
    def _resampled(self) -> Floats:
        """Spreads as they might come out again, were the present estimates the truth."""
        if self.deals < 2:
            return np.full((1, len(self.values)), math.nan)
        deviations = self.values - self.values.mean(axis=1, keepdims=True)
        shrunk = (
            deviations * (self._spreads / np.maximum(self.values.std(axis=1), _ROUNDING))[:, None]
        )
        variances, axes = np.linalg.eigh(self.covariance)
        variances[variances < _ROUNDING * variances.max()] = 0
        draws = np.random.default_rng(0).normal(size=(_DRAWS, len(variances)))
        errors = (draws * np.sqrt(variances) @ axes.T).reshape(-1, *self.values.shape)
        resampled: Floats = np.sqrt(np.maximum((shrunk + errors).var(axis=2) - self._noise, 0))
        return resampled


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
