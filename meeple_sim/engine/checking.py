"""A game with the checks on: before a kernel runs, its function is run on a copy, as Python.

There every index and every store is checked, a fault has a line, and nothing needs compiling.
"""

import random
import traceback
from collections import Counter
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim.compiled import Bytes, Kernel, as_numpy, copy_into, lowest_bit, view_as
from meeple_sim.compiled.diagnosis import in_core, missing_return
from meeple_sim.compiled.references import reached_from
from meeple_sim.engine.arrays import has_bit
from meeple_sim.engine.dispatch import Engine
from meeple_sim.engine.quick import MOVER, REFUSED, QuickCalls, actions_at, bytes_at, floats_at
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import MeepleError

# The share of calls that are checked, for the entries that are slow as Python. Others: all.
_SAMPLED = {"observe": 0.2, "assess": 0.03, "heuristic": 0.1, "standings": 0.1, "measure": 0.2}
_FIRST_CALLS = 4  # of each, which are checked anyway
_OFTEN = 0.1  # of observations


class UncheckedError(MeepleError):
    """A fault that a kernel would not have noticed."""


class Checks:
    """`game` plays as the given one does, and raises `UncheckedError` before a fault does harm."""

    def __init__(self, game: Setup, seed: int) -> None:
        self.thorough = False  # whether every call is checked
        self._random = random.Random(seed)
        self._calls = Counter[str]()
        self._passed: set[int] = set()
        self._observations = 0
        self._clipped = Counter[str]()
        self._extremes: dict[str, tuple[int, int]] = {}
        self.game: Any = object.__new__(type(game))
        kernels = {name: _Checked(self, name, kernel) for name, kernel in game.kernels.items()}
        vars(self.game).update(vars(game), kernels=kernels)
        self.game.quick_calls = _CheckedCalls(self.game)

    def begin_game(self) -> None:
        self._passed.clear()
        self._calls["random_playout"] = 0

    def check(self, name: str, function: Any, state: Bytes, arguments: tuple[Any, ...]) -> None:
        numbers = (each for each in arguments if isinstance(each, int))
        call = hash((name, as_numpy(state).tobytes(), *numbers))
        if call in self._passed or not (self._is_due(name) or self.thorough):
            return
        copy = self.game.new_state_memory()
        copy_into(copy, state)
        try:
            if name == "observe":
                self._observe(copy, arguments[0])
            elif function(self.game.engine, copy, *arguments) is None:
                raise TypeError("a function returns nothing")
        except ZeroDivisionError:
            pass  # a kernel makes that 0
        except (IndexError, OverflowError, TypeError, ValueError) as error:
            raise _explained(error, function) from error
        self._passed.add(call)

    def clipping(self) -> list[str]:
        """A warning for each feature that often lies outside what an observation can show."""
        told = []
        for feature in self.game.layout.features:
            if (count := self._clipped[feature.name]) > _OFTEN * self._observations:
                low, high = self._extremes[feature.name]
                remedies = ["shift it so that it is never negative"] * (low < 0)
                remedies += [f"give its Feature scale={high - min(low, 0)}"] * (
                    high > feature.scale
                )
                told.append(
                    f"the feature {feature.name!r} is clipped in {count / self._observations:.0%} "
                    f"of {self._observations} observations: it runs from {low} to {high}, and "
                    f"agents see only 0 to {feature.scale}; {', and '.join(remedies)}"
                )
        return told

    def _is_due(self, name: str) -> bool:
        self._calls[name] += 1
        if name == "random_playout":
            return self._calls[name] == 1
        return self._calls[name] <= _FIRST_CALLS or self._random.random() < _SAMPLED.get(name, 1)

    def _observe(self, state: Bytes, seat: int) -> None:
        """The game's own function, whose figures are not yet scaled."""
        game = self.game
        definition = self.game.definition
        seen = definition.observation()
        definition.observe(game.rules_record, view_as(state, definition.state), seat, seen)
        self._observations += 1
        for feature in game.layout.features:
            values = as_numpy(seen)[feature.name][tuple(map(slice, feature.shape))]
            low, high = int(np.min(values, initial=0)), int(np.max(values, initial=0))
            self._clipped[feature.name] += low < 0 or high > max(feature.scale, 1)
            lowest, highest = self._extremes.get(feature.name, (low, high))
            self._extremes[feature.name] = min(low, lowest), max(high, highest)


class _Checked:
    def __init__(self, checks: Checks, name: str, kernel: Kernel[...]) -> None:
        self._checks = checks
        self._name = name
        self._kernel = kernel

    @property
    def address(self) -> int:
        return self._kernel.address

    def __call__(self, engine: Engine, state: Bytes, *arguments: Any) -> int:
        _ = self.address  # what cannot be compiled is better told by the compiler
        self._checks.check(self._name, self._kernel.function, state, arguments)
        return self._kernel(engine, state, *arguments)


class _CheckedCalls(QuickCalls):
    """What the quick calls do, by way of each of the checked kernels that they would join."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.num_actions, setup.state_size)
        self._setup = setup
        self.game = 0
        self.to_move = lambda _, block: self._call("to_move", block)
        self.list_legal = self._list_legal
        self.try_move = self._try_move
        self.observe = lambda _, block, seat, out: self._call(
            "observe", block, seat, floats_at(out, setup.observation_size)
        )

    def _call(self, entry: str, block: int, *arguments: Any) -> int:
        state = bytes_at(block + self.state_start, self._setup.state_size)
        return self._setup.kernels[entry](self._setup.plain_engine, state, *arguments)

    def _choices(self, block: int, seat: int) -> tuple[int, NDArray[np.int32]]:
        movers = self._call("to_move", block)
        seat = lowest_bit(movers) if seat == MOVER else seat
        buffer = actions_at(block, self._setup.num_actions)
        count = self._call("legal_actions", block, seat, buffer) if has_bit(movers, seat) else 0
        return seat, as_numpy(buffer)[:count]

    def _list_legal(self, game: int, block: int, seat: int) -> int:
        _, choices = self._choices(block, seat)
        choices.sort()
        return len(choices)

    def _try_move(self, game: int, block: int, seat: int, action: int, chance: int) -> int:
        seat, choices = self._choices(block, seat)
        if action not in choices:
            return REFUSED
        self._call("apply", block, seat, action, chance)
        return self._list_legal(game, block, MOVER)


def _explained(error: Exception, entry: FunctionType) -> MeepleError:
    if isinstance(error, MeepleError):
        return error
    if isinstance(error, TypeError) and (silent := missing_return(reached_from(entry))):
        return silent
    frames = traceback.extract_tb(error.__traceback__)
    where = f"in {entry.__name__}"
    for frame in (frame for frame in frames if not in_core(frame.filename)):
        where = f"in {frame.name} ({frame.filename}, line {frame.lineno})"
    if isinstance(error, IndexError):
        return UncheckedError(f"an overrun {where}: {error}; enlarge the array, or mend the index")
    if isinstance(error, OverflowError):
        return UncheckedError(f"a field is too narrow {where}: {error}; give it a wider type")
    return UncheckedError(f"a fault {where}: {error}")
