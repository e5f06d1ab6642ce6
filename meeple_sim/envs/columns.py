"""What a vector environment returns beside its observations and masks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim.compiled import Bool, as_numpy, new_array
from meeple_sim.envs.records import RESULTS, SAME_STEP, Columns, EnvBatch

Named = dict[str, NDArray[Any]]


class LiveColumns:
    """Named as ``info`` names them, so that the Python of a step does little but copy them."""

    def __init__(self, batch: EnvBatch, lists_rules: bool) -> None:
        columns = batch.columns
        size = len(batch.slots)
        self.reward = as_numpy(columns.reward)
        self.ended = as_numpy(columns.ended)
        self.illegal = as_numpy(columns.illegal)
        self.nobody = np.zeros(size, np.bool_)
        # After a reset in the same step, the top level describes the new game.
        illegal = self.nobody if batch.autoreset == SAME_STEP else self.illegal
        self.of_position: Named = {"seat": as_numpy(columns.seat), "illegal_action": illegal}
        if lists_rules:
            self.of_position["rule_set"] = as_numpy(batch.slots)["rule_set"]
        self.of_step = dict(self.of_position)
        if batch.self_play:
            self.of_step["rewards"] = as_numpy(columns.rewards).reshape(size, -1)
        self.of_step |= {f"_{name}": ~self.nobody for name in ("action_mask", *self.of_step)}
        self.of_ending: Named = {}
        for field in RESULTS:
            name = f"{field}s" if batch.self_play else field
            cells = as_numpy(getattr(columns, field))
            self.of_ending[name] = cells.reshape(size, -1) if batch.self_play else cells
            self.of_ending[f"_{name}"] = self.ended


def copies(columns: Named) -> dict[str, Any]:
    return {name: column.copy() for name, column in columns.items()}


def new_columns(size: int, width: int) -> Columns:
    return Columns(
        seat=new_array(int, size),
        reward=new_array(float, size),
        ended=new_array(Bool, size),
        illegal=new_array(Bool, size),
        rewards=new_array(float, size * width),
        score=new_array(int, size * width),
        rank=new_array(int, size * width),
        win=new_array(float, size * width),
    )
