"""Asks an agent what it thinks of many positions, for `Agent.analyse`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meeple_sim.agent.analysis import (
    Analysis,
    AnalysisRows,
    close_row,
    new_rows,
    open_row,
    read_rows,
)
from meeple_sim.agent.batched import is_ticket
from meeple_sim.agent.seats import Chooser, answer_queue, awaited_action, decide
from meeple_sim.compiled import Array, Record, array_of, array_over, jit, kernel
from meeple_sim.engine.positions import NO_SEAT, Part, begin, state_of
from meeple_sim.errors import IllegalActionError
from meeple_sim.states import States

NO_ACTION = -1


class Question(Record):
    rows: AnalysisRows
    width: int  # how many rows wait for a batched agent at a time
    # By row.
    seats: Array[int]
    chosen: Array[int]
    # By seat: the randomness of its next decision.
    rng_keys: Array[int]
    numbers: Array[int]


def deciding_seats(states: States, seats: ArrayLike | None) -> NDArray[np.int64]:
    """For each row, or NO_SEAT where the game is over. A seat that is not to move is refused."""
    may_move = states.legal_mask(seats).any(axis=1)
    movers = states.current_player
    asked = np.broadcast_to(NO_SEAT if seats is None else seats, len(states)).astype(np.int64)
    for row in np.flatnonzero(~may_move & (movers != NO_SEAT))[:1]:
        told = f"seat {asked[row]} is not to move; seat {movers[row]} is"
        raise IllegalActionError(f"row {row}: {told}")
    return np.where(may_move & (asked != NO_SEAT), asked, movers)


def analyse_rows(
    states: States,
    seats: NDArray[np.int64],
    choosers: Sequence[Chooser],
    width: int,
    rng_keys: Sequence[int],
    numbers: Sequence[int],
) -> Analysis:
    """There is a chooser for each of the states' threads."""
    chosen = np.full(len(states), NO_ACTION, np.int64)
    question = Question(
        rows=new_rows(states.game, len(states)),
        width=width,
        seats=array_over(seats),
        chosen=array_over(chosen),
        rng_keys=array_of(int, rng_keys),
        numbers=array_of(int, numbers),
    )
    parts = states.positions.parts
    _ = _analyse.address  # before any other thread needs it
    states.positions.pool.do(lambda number: _analyse(parts[number], choosers[number], question))
    return read_rows(question.rows, chosen)


@kernel
def _analyse(part: Part, chooser: Chooser, question: Question) -> int:
    begin(part)
    for first in range(part.first, part.stop, question.width):
        stop = min(first + question.width, part.stop)
        for row in range(first, stop):
            if chooser.decision.stop[0]:
                return 0
            open_row(question.rows, row, chooser.decision)
            seat = question.seats[row]
            if seat != NO_SEAT:
                rng_key = question.rng_keys[seat]
                action = decide(chooser, state_of(part, row), seat, rng_key, question.numbers[seat])
                _note(part, chooser, question, row, action)
        answer_queue(chooser)
        for row in range(first, stop):
            if question.seats[row] != NO_SEAT and is_ticket(question.chosen[row]):
                open_row(question.rows, row, chooser.decision)
                _note(part, chooser, question, row, awaited_action(chooser, question.chosen[row]))
    return 0


@jit
def _note(part: Part, chooser: Chooser, question: Question, row: int, action: int) -> None:
    question.chosen[row] = action
    if not is_ticket(action):
        state = state_of(part, row)
        seat = question.seats[row]
        close_row(question.rows, row, chooser.decision, state, seat, action, chooser.buffer)
