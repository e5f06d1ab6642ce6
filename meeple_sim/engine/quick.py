"""The calls that a Python loop makes of one position at every move, each as one kernel.

Numba takes ten times as long to unpack a record or an array as an integer, and longer than most
moves take. So these kernels take addresses. A position is one block of ``Int32``s: a buffer of
actions, and then its state record.
"""

import os
from array import array
from collections.abc import Callable
from typing import Annotated

from meeple_sim.compiled import (
    Array,
    Bytes,
    Float32,
    Kernel,
    Record,
    UInt8,
    as_numpy,
    jit,
    local,
    lowest_bit,
    view_as,
)
from meeple_sim.engine import dispatch
from meeple_sim.engine.arrays import SPARE_SLOTS, Actions, contains, has_bit
from meeple_sim.engine.dispatch import Engine

MOVER = -1  # in place of a seat: the lowest that is to move
REFUSED = -1

_ITEM_BYTES = array("i").itemsize
_ALIGNMENT = 16
_POINTER_BYTES = 16
_ALL_CHECKED = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")


class _Game(Record):
    engine: Engine
    state_start: int  # in a block, in bytes
    state_size: int


_GAME_BYTES = _Game.__shape__.dtype.itemsize


class _Scratch(Record):
    """A pointer, which is written as two numbers and read as an array."""

    memory: Annotated[Array[UInt8], _POINTER_BYTES]


class _Numbers(Record):
    address: int
    length: int


class _BytesAt(Record):
    items: Bytes


class _ActionsAt(Record):
    items: Actions


class _FloatsAt(Record):
    items: Array[Float32]


@jit
def _pointer(scratch: _Scratch, address: int, length: int) -> Bytes:
    numbers = view_as(scratch.memory, _Numbers)
    numbers.address = address
    numbers.length = length
    return scratch.memory


@jit
def bytes_at(address: int, length: int) -> Bytes:
    return view_as(_pointer(local(_Scratch), address, length), _BytesAt).items


@jit
def actions_at(address: int, action_count: int) -> Actions:
    pointer = _pointer(local(_Scratch), address, action_count + SPARE_SLOTS)
    return view_as(pointer, _ActionsAt).items


@jit
def floats_at(address: int, length: int) -> Array[Float32]:
    return view_as(_pointer(local(_Scratch), address, length), _FloatsAt).items


@jit
def _game_at(address: int) -> _Game:
    return view_as(bytes_at(address, _GAME_BYTES), _Game)


@jit
def _state(game: _Game, block: int) -> Bytes:
    return bytes_at(block + game.state_start, game.state_size)


@jit
def _choices(game: _Game, block: int, seat: int) -> Actions:
    buffer = actions_at(block, game.engine.action_count)
    return dispatch.legal_actions(game.engine, _state(game, block), seat, buffer)


@jit
def _acting(game: _Game, block: int, seat: int) -> int:
    """The seat that is meant, or MOVER if it may not act."""
    movers = dispatch.to_move(game.engine, _state(game, block))
    if seat == MOVER:
        return lowest_bit(movers) if movers else MOVER
    return seat if has_bit(movers, seat) else MOVER


def to_move(address: int, block: int) -> int:
    game = _game_at(address)
    return dispatch.to_move(game.engine, _state(game, block))


def list_legal(address: int, block: int, seat: int) -> int:
    """Begin the block with a seat's legal actions in rising order, and return how many."""
    return _list_legal(_game_at(address), block, seat)


@jit
def _list_legal(game: _Game, block: int, seat: int) -> int:
    actor = _acting(game, block, seat)
    if actor == MOVER:
        return 0
    choices = _choices(game, block, actor)
    for end in range(1, len(choices)):  # an insertion sort, since games list theirs nearly in order
        action = choices[end]
        place = end
        while place > 0 and choices[place - 1] > action:
            choices[place] = choices[place - 1]
            place -= 1
        choices[place] = action
    return len(choices)


def try_move(address: int, block: int, seat: int, action: int, chance: int) -> int:
    """Play an action and then `list_legal` for the next mover; or return REFUSED."""
    game = _game_at(address)
    actor = _acting(game, block, seat)
    if actor == MOVER or not contains(_choices(game, block, actor), action):
        return REFUSED
    dispatch.apply(game.engine, _state(game, block), actor, action, chance)
    return _list_legal(game, block, MOVER)


def observe(address: int, block: int, seat: int, out: int) -> int:
    game = _game_at(address)
    seen = floats_at(out, game.engine.observation_size)
    dispatch.observe(game.engine, _state(game, block), seat, seen)
    return 0


class _QuickKernel(Kernel[...]):
    def entry(self, checked: bool) -> Callable[..., int]:
        """Calling a `Kernel` costs as much again, and only adds the words of a bounds error."""
        return self if checked or _ALL_CHECKED else self._compiled[0]


_KERNELS = [_QuickKernel(each) for each in (to_move, list_legal, try_move, observe)]


class QuickCalls:
    """For one game. Each call takes `game`, and then the address of a block."""

    game: int
    to_move: Callable[..., int]
    list_legal: Callable[..., int]
    try_move: Callable[..., int]
    observe: Callable[..., int]

    def __init__(self, action_count: int, state_size: int) -> None:
        self.state_start = _aligned((action_count + SPARE_SLOTS) * _ITEM_BYTES)
        self.empty_block = array("i", bytes(self.state_start + _aligned(state_size)))


class CompiledCalls(QuickCalls):
    def __init__(self, engine: Engine, state_size: int, checked: bool) -> None:
        super().__init__(engine.action_count, state_size)
        self._record = _Game(engine=engine, state_start=self.state_start, state_size=state_size)
        self.game = as_numpy(self._record).ctypes.data
        entries = (kernel.entry(checked) for kernel in _KERNELS)
        self.to_move, self.list_legal, self.try_move, self.observe = entries


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT
