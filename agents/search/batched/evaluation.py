"""The Python between two kernel calls: a batch goes to the user's function, and is checked."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.search.batched.forest import (
    Settings,
    bytes_beside_trees,
    make_room,
    new_forest,
    tree_bytes,
    usual_tree_bytes,
)
from agents.search.batched.simulation import advance
from meeple_sim import Game
from meeple_sim.compiled import as_numpy
from meeple_sim.errors import MeepleError, quote

Evaluate = Callable[[NDArray[np.float32], NDArray[np.bool_]], tuple[Any, Any]]

_BATCH_SIZES = 8  # a model that is compiled for each shape, as JAX's are, meets no more than these
_GIGABYTE = 10**9
_ROUNDING = 1e-3  # by which a share of the win may leave its range
_SHORTFALL = 0.5  # by which the seats' values may, on average, add up to less than they should
_ENOUGH_ROWS = 64  # to judge that average before a search ends
_TANH_ADVICE = "give a tanh output v as (1 + v) / 2"


class Batches:
    """A forest's arrays as NumPy sees them, with a row for each tree."""

    def __init__(self, game: Game, settings: Settings, trees: int, memory_gb: float) -> None:
        self._memory_gb = memory_gb
        self._subject = f"{trees:,} searches of {settings.sims:,} simulations"
        self._reserved = bytes_beside_trees(game, trees)
        self._require_memory(usual_tree_bytes(game, trees, settings.sims))
        self.forest = forest = new_forest(game, settings, trees)
        self._scale = _ValueScale(settings, game.players)
        self.trees = as_numpy(forest.trees)
        cells = (forest.observations, forest.masks, forest.priors, forest.values)
        self.observations, self.masks, self._priors, self._values = map(self._by_row, cells)
        self.bans = self._by_row(forest.bans)
        self.policies = self._by_row(forest.policies)
        self.action_values = self._by_row(forest.action_values)

    def _by_row(self, cells: Any) -> NDArray[Any]:
        return as_numpy(cells).reshape(len(self.trees), -1)

    def reserve(self, size: int) -> None:
        """Count this many more bytes, which the caller keeps, against the limit."""
        self._reserved += size
        self._require_memory(0)

    def _require_memory(self, for_trees: int) -> None:
        needed = (self._reserved + for_trees) / _GIGABYTE
        if needed > self._memory_gb:
            raise MeepleError(
                f"{self._subject} need about {needed:.3g} GB or more, and the limit is "
                f"memory_gb={self._memory_gb:g}; raise that, or lower sims, batch_size or the "
                "number of states"
            )

    def search(self, evaluate: Evaluate) -> None:
        """Grow every tree that was planted, to its end."""
        forest = self.forest
        trees = len(self.trees)
        edges = trees * max(forest.actions, forest.engine.players)
        step = -(-trees // _BATCH_SIZES)
        forest.node_count = forest.edge_count = 1
        while True:
            self._require_memory(tree_bytes(forest.node_count + trees, forest.edge_count + edges))
            make_room(forest, trees, edges)
            if rows := advance(forest):
                self._ask(evaluate, min(rows + -rows % step, trees))  # older leaves pad it
            elif not forest.growing:
                self._scale.check_mean()
                return

    def _ask(self, evaluate: Evaluate, rows: int) -> None:
        answer = evaluate(self.observations[:rows].copy(), self.masks[:rows].copy())
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            found = " ".join(quote(answer).split())
            raise MeepleError(f"evaluate must return the pair (priors, values), not {found}")
        priors = self._priors[:rows]
        values = self._values[:rows]
        _store("priors", answer[0], priors, "action")
        _store("values", answer[1], values, "seat, clockwise from the mover")
        if priors.min() < 0:
            raise MeepleError("evaluate gave a negative prior; for logits, return their softmax")
        for name, cells in (("priors", priors), ("values", values)):
            if not np.isfinite(cells).all():
                row, column = np.argwhere(~np.isfinite(cells))[0]
                found = f"{cells[row, column]} at {name}[{row}, {column}]"
                raise MeepleError(f"evaluate must return finite numbers, not {found}")
        self._scale.check(values)


class _ValueScale:
    """Refuses values that cannot be compared with those of the finished games in the same tree.

    Shares of the win lie from 0 to 1, but a lead in points has no bound. Either way the seats'
    values add up to the weight of the win, which exposes a zero-sum head that stays in range.
    """

    def __init__(self, settings: Settings, players: int) -> None:
        self._is_share = settings.per_point == 0
        self._due = settings.per_win
        self._checks_sums = players > 1 and self._due > _SHORTFALL  # else 0 is near enough
        self._rows = 0
        self._total = 0.0

    def check(self, values: NDArray[np.float32]) -> None:
        if self._is_share and (outside := abs(values - 0.5) > 0.5 + _ROUNDING).any():
            row, column = np.argwhere(outside)[0]
            raise MeepleError(
                "evaluate must return shares of the win, from 0 to 1, not "
                f"{values[row, column]:g} at values[{row}, {column}]; {_TANH_ADVICE}, "
                "and clip a linear one"
            )
        self._rows += len(values)
        self._total += float(values.sum())
        if self._rows >= _ENOUGH_ROWS:
            self.check_mean()

    def check_mean(self) -> None:
        if self._checks_sums and self._total < (self._due - _SHORTFALL) * self._rows:
            raise MeepleError(
                f"evaluate returns values that add up to {self._total / self._rows:.2g} on "
                f"average, but the seats of a finished game add up to {self._due:g}; "
                f"{_TANH_ADVICE}, or take a softmax over the seats"
            )


def _store(name: str, given: Any, cells: NDArray[np.float32], column: str) -> None:
    try:
        array = np.asarray(given)
        if array.shape == cells.shape:
            if array.dtype.kind in "cSU":  # which NumPy would cast
                raise TypeError(f"their type is {array.dtype}")
            cells[...] = array
            return
    except (TypeError, ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split())
        raise MeepleError(f"evaluate returned {name} that NumPy cannot use: {reason}") from None
    raise MeepleError(
        f"evaluate must return {name} of shape {cells.shape}, with a column for each {column}, "
        f"not {array.shape}"
    )
