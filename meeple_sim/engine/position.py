"""A game in progress as kernels see it. Only `mover` checks its argument."""

from typing import Any

from meeple_sim.compiled import Bytes, as_numpy, copy_into, view_as
from meeple_sim.engine.sets import members_of
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import IllegalActionError


class Position:
    """A state record's memory, and the key of the chance that is still to come."""

    def __init__(self, setup: Setup, memory: Bytes, key: int) -> None:
        self.setup, self.memory, self.key = setup, memory, key
        self.buffer = setup.new_action_buffer()
        self._listed = as_numpy(self.buffer)

    @property
    def record(self) -> Any:
        return view_as(self.memory, self.setup.definition.state)

    def call(self, entry: str, *arguments: Any) -> int:
        """Run one of the game's entry points on this position."""
        return self.setup.kernels[entry](self.setup.engine, self.memory, *arguments)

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
        choices: list[int] = self._listed[: self.call("legal_actions", seat, self.buffer)].tolist()
        return choices

    def copy_memory(self) -> Bytes:
        memory = self.setup.new_state_memory()
        copy_into(memory, self.memory)
        return memory
