"""Games side by side, in which a search makes every move. Python runs once a move for them all."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from agents.search.batched.evaluation import Batches, Evaluate
from agents.search.batched.forest import Forest, lay_out, plant, row_of
from agents.search.batched.simulation import write_mask
from meeple_sim import engine
from meeple_sim.compiled import as_numpy, kernel, new_array
from meeple_sim.engine.chance import agent_key, deal_key
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.engine.dispatch import Standing
from meeple_sim.kit import Array, Record, derive, lowest_bit

Rows = dict[str, NDArray[Any]]

_COPIES = 2  # of the rows, while they are put in order
_RESULTS = {
    "wins": ("win", np.float64),
    "scores": ("score", np.int32),
    "ranks": ("rank", np.int32),
}


class Slot(Record):
    is_over: bool
    standings: Annotated[Array[Standing], MAX_PLAYERS]


@kernel
def _take_step(forest: Forest, slots: Array[Slot], root: int, first: int, step: int) -> int:
    """Deal, or play what was chosen. Then plant a tree and write a row for each game that goes on.

    It returns how many do.
    """
    game = forest.engine
    rows = 0
    for index, slot in enumerate(slots):
        if slot.is_over:
            continue
        tree = lay_out(forest, index)
        chance = deal_key(root, first + index)
        if step == 0:
            engine.reset(game, tree.state, chance)
        else:
            engine.apply(game, tree.state, tree.seat, tree.action, chance)
        movers = engine.to_move(game, tree.state)
        if movers == 0:
            engine.standings(game, tree.state, forest.standings)
            slot.is_over = True
            slot.standings = forest.standings.seats
            continue
        seat = lowest_bit(movers)
        plant(tree, seat, derive(agent_key(root, first + index, seat), step))
        observation = row_of(forest.observations, rows, game.observation_size)
        engine.observe(game, tree.state, seat, observation)
        write_mask(forest, rows, engine.legal_actions(game, tree.state, seat, forest.buffer))
        rows += 1
    return rows


def play_games(batches: Batches, evaluate: Evaluate, root: int, first: int) -> Rows:
    """A game for each tree, from deal `first` on: a row for each decision, by game and step."""
    forest = batches.forest
    slots = new_array(Slot, len(forest.trees))
    steps: list[Rows] = []
    while count := _take_step(forest, slots, root, first, len(steps)):
        playing = np.flatnonzero(batches.trees["growing"])
        step: Rows = {
            "game": first + playing,
            "step": np.full(count, len(steps), np.int32),
            "seat": batches.trees["seat"][playing].astype(np.int32),
            "observation": batches.observations[:count].copy(),
            "mask": batches.masks[:count].copy(),
        }
        batches.search(evaluate)
        step["policy"] = batches.policies[playing]
        step["action_values"] = batches.action_values[playing]
        step["action"] = batches.trees["action"][playing].astype(np.int32)
        steps.append(step)
        batches.reserve(_COPIES * sum(cells.nbytes for cells in step.values()))
    order = np.argsort(np.concatenate([step["game"] for step in steps]), kind="stable")
    rows = {name: np.concatenate([step.pop(name) for step in steps])[order] for name in [*steps[0]]}
    standings = as_numpy(slots)["standings"][rows["game"] - first, : forest.engine.players]
    rows |= {"deal": rows["game"].copy(), "agent": np.zeros(len(order), np.int32)}
    return rows | {name: standings[field].astype(kind) for name, (field, kind) in _RESULTS.items()}
