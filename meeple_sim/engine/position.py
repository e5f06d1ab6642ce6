"""A game in progress as kernels see it. Only `mover` checks its argument."""

import threading
from typing import Any

from meeple_sim.compiled import Bytes, as_numpy, copy_into, view_as
from meeple_sim.engine.canvas import Canvas, Paint
from meeple_sim.engine.sets import members_of
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import IllegalActionError, MeepleError


class Position:
    """A state record's memory, and the key of the chance that is still to come.

    Kernels release the GIL, so each call holds `lock`. So must any series of calls that needs the
    position to stay as it is.
    """

    def __init__(self, setup: Setup, memory: Bytes, key: int) -> None:
        self.setup = setup
        self.memory = memory
        self.key = key
        self.lock = threading.RLock()
        self.buffer = setup.new_action_buffer()
        self._listed = as_numpy(self.buffer)

    @property
    def record(self) -> Any:
        return view_as(self.memory, self.setup.definition.state)

    def call(self, entry: str, *arguments: Any) -> int:
        """Run one of the game's entry points on this position."""
        with self.lock:
            return self.setup.kernels[entry](self.setup.plain_engine, self.memory, *arguments)

    def mover(self, seat: object) -> int:
        """`seat`, or for None the lowest that is to move. It raises unless that seat may act."""
        if not (movers := members_of(self.call("to_move"))):
            raise IllegalActionError("the game is over")
        seat = movers[0] if seat is None else self.setup.checked_seat(seat)
        if seat not in movers:
            raise IllegalActionError(f"seat {seat} is not to move; seat {movers[0]} is")
        return seat

    def choices(self, seat: int) -> list[int]:
        """The legal actions of a seat that is to move, in the game's own order."""
        with self.lock:
            count = self.call("legal_actions", seat, self.buffer)
            choices: list[int] = self._listed[:count].tolist()
        return choices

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

    def copy_memory(self) -> Bytes:
        memory = self.setup.new_state_memory()
        with self.lock:
            copy_into(memory, self.memory)
        return memory
