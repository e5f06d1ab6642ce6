"""The Python between two kernel calls: a batch goes to the user's function, and is checked."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.search.batched.forest import Forest, make_room
from agents.search.batched.simulation import advance
from meeple_sim.compiled import as_numpy
from meeple_sim.errors import MeepleError, quote

Evaluate = Callable[[NDArray[np.float32], NDArray[np.bool_]], tuple[Any, Any]]

_BATCH_SIZES = 8  # a model that is compiled for each shape, as JAX's are, meets no more than these


class Batches:
    """A forest's arrays as NumPy sees them, with a row for each tree."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.trees = as_numpy(forest.trees)
        cells = (forest.observations, forest.masks, forest.priors, forest.values)
        self.observations, self.masks, self._priors, self._values = map(self._by_row, cells)
        self.bans = self._by_row(forest.bans)
        self.policies = self._by_row(forest.policies)

    def _by_row(self, cells: Any) -> NDArray[Any]:
        return as_numpy(cells).reshape(len(self.trees), -1)

    def search(self, evaluate: Evaluate) -> None:
        """Grow every tree that was planted, to its end."""
        forest = self.forest
        trees = len(self.trees)
        edges = trees * max(forest.actions, forest.engine.players)
        step = -(-trees // _BATCH_SIZES)
        forest.node_count = forest.edge_count = 1
        while True:
            make_room(forest, trees, edges)
            if rows := advance(forest):
                self._ask(evaluate, min(rows + -rows % step, trees))  # older leaves pad it
            elif not forest.growing:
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
