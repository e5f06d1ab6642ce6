"""A game in progress as kernels see it. Only `mover` checks its argument."""

import threading
from array import array
from typing import Any

from meeple_sim.compiled import Bytes, Int32, UInt8, copy_into, view_as
from meeple_sim.compiled.records import array_at, shape_of
from meeple_sim.engine.arrays import SPARE_SLOTS, Actions
from meeple_sim.engine.canvas import Canvas, Paint
from meeple_sim.engine.quick import QuickCalls
from meeple_sim.engine.sets import members_of
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import IllegalActionError, MeepleError

_BYTE = shape_of(UInt8)
_ACTION = shape_of(Int32)


class Position:
    """A state record's memory, and the key of the chance that is still to come.

    Kernels release the GIL, so each call holds `lock`. So must any series of calls that needs the
    position to stay as it is. Get one from `new_position`.
    """

    # With no `__init__`, an empty one is made in half the time.
    __slots__ = ("address", "block", "calls", "key", "legal", "lent", "lock", "setup")
    setup: Setup
    calls: QuickCalls
    block: "array[int]"
    address: int  # of the block
    key: int
    lock: threading.RLock
    legal: list[int] | None  # the mover's actions, if the last move listed them; never changed
    lent: bool  # whether others may write to the memory, so that no such list would stay true

    @property
    def memory(self) -> Bytes:
        """The state record, live."""
        with self.lock:
            self.lent = True
            self.legal = None
        return self._view()

    def snapshot(self) -> bytes:
        """The state record as it is now."""
        start = self.calls.state_start
        with self.lock:
            return self.block.tobytes()[start : start + self.setup.state_size]

    @property
    def buffer(self) -> Actions:
        length = self.setup.num_actions + SPARE_SLOTS
        return array_at(self.address, _ACTION, length, {0: self.block})

    def movers(self) -> int:
        """A bit for each seat that may act."""
        calls = self.calls
        with self.lock:
            return calls.to_move(calls.game, self.address)

    @property
    def record(self) -> Any:
        return view_as(self.memory, self.setup.definition.state)

    def call(self, entry: str, *arguments: Any) -> int:
        """Run one of the game's entry points on this position."""
        with self.lock:
            self.legal = None
            return self.setup.kernels[entry](self.setup.plain_engine, self._view(), *arguments)

    def mover(self, seat: object) -> int:
        """`seat`, or for None the lowest that is to move. It raises unless that seat may act."""
        if not (movers := members_of(self.movers())):
            raise IllegalActionError("the game is over")
        seat = movers[0] if seat is None else self.setup.checked_seat(seat)
        if seat not in movers:
            raise IllegalActionError(f"seat {seat} is not to move; seat {movers[0]} is")
        return seat

    def choices(self, seat: int) -> list[int]:
        """The legal actions of a seat that is to move, in the game's own order."""
        with self.lock:
            count = self.call("legal_actions", seat, self.buffer)
            return self.block[:count].tolist()

    def draw(self, seat: int | None) -> Canvas:
        game = self.setup
        if game.definition.pictures.draw is None:
            raise MeepleError(f"{game.title} has no picture")
        with self.lock:
            canvas = game.definition.pictures.draw(
                game.config, game.rules_record, self.record, seat
            )
        if stand_ins := ", ".join(game.stand_ins).replace("_", " "):
            note = f"Stand-ins, wholly or partly not as printed: {stand_ins}."
            canvas.paragraph(16, canvas.bottom + 16, note, canvas.width - 32, fill=Paint.MUTED)
        return canvas

    def _view(self) -> Bytes:
        start = self.address + self.calls.state_start
        return array_at(start, _BYTE, self.setup.state_size, {0: self.block})


def new_position(setup: Setup, memory: Bytes | None, key: int) -> Position:
    """With a copy of `memory`, or else zeros."""
    position = Position()
    position.setup = setup
    position.calls = setup.quick_calls
    position.block = position.calls.empty_block[:]
    position.address = position.block.buffer_info()[0]
    position.key = key
    position.lock = threading.RLock()
    position.legal = None
    position.lent = False
    if memory is not None:
        copy_into(position._view(), memory)
    return position
