"""What an agent thinks of its choices: as a kernel writes it, and as a user reads it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim import engine
from meeple_sim.agent.contract import ActionValue, Decision
from meeple_sim.compiled import Array, Bool, Bytes, Float32, Record, as_numpy, jit, new_array
from meeple_sim.engine.arrays import Actions
from meeple_sim.game import Game


@dataclass(frozen=True, eq=False)
class Analysis:
    """An agent's view of one decision. Of `States`, every field has a row for each.

    The arrays are by action. A value is NaN where the agent gave none: for an illegal or banned
    action, for a forced move, and always for an agent that does not look ahead.
    """

    action: Any  #: what `act` would play; -1 in the row of a finished game
    mask: NDArray[np.bool_]  #: the legal actions
    policy: NDArray[np.float32]  #: probabilities
    action_values: NDArray[np.float32]  #: on the agent's own scale, where more is better
    win_chances: NDArray[np.float32]  #: the seat's expected share of the win


class AnalysisRows(Record):
    """A row for each decision, with a cell for each action."""

    actions: int
    masks: Array[Bool]
    policies: Array[Float32]
    values: Array[ActionValue]  # empty if nobody wants them


def new_rows(game: Game, count: int, with_values: bool = True) -> AnalysisRows:
    cells = count * game.num_actions
    return AnalysisRows(
        actions=game.num_actions,
        masks=new_array(Bool, cells),
        policies=new_array(Float32, cells),
        values=new_array(ActionValue, cells if with_values else 0),
    )


def read_rows(rows: AnalysisRows, chosen: NDArray[np.int64]) -> Analysis:
    shape = (len(chosen), rows.actions)
    values = as_numpy(rows.values).reshape(shape)
    return Analysis(
        action=chosen,
        mask=as_numpy(rows.masks).reshape(shape),
        policy=as_numpy(rows.policies).reshape(shape),
        action_values=values["value"].copy(),
        win_chances=values["win"].copy(),
    )


@jit
def open_row(rows: AnalysisRows, row: int, decision: Decision) -> None:
    """Before a decision: clear a row, and ask the agent to write there."""
    start = row * rows.actions
    stop = start + rows.actions
    decision.policy = rows.policies[start:stop]
    decision.values = rows.values[start:stop] if len(rows.values) > 0 else rows.values
    for cell in range(start, stop):
        rows.masks[cell] = False
        rows.policies[cell] = 0.0
    for each in decision.values:
        each.value = math.nan
        each.win = math.nan


@jit
def close_row(
    rows: AnalysisRows,
    row: int,
    decision: Decision,
    state: Bytes,
    seat: int,
    chosen: int,
    buffer: Actions,
) -> None:
    """After it. An agent that wrote no probabilities is sure of its choice."""
    total = 0.0
    for action in engine.legal_actions(decision.engine, state, seat, buffer):
        rows.masks[row * rows.actions + action] = True
        total += decision.policy[action]
    if total == 0:
        decision.policy[chosen] = 1.0
    decision.policy = rows.policies[:0]
    decision.values = rows.values[:0]
