"""Self-play data: a row for each decision, recorded while a batch is played."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from experiments.store import columns
from experiments.store.manifest import Manifest
from meeple_sim import Game, engine
from meeple_sim.agent.seats import Chooser, decide
from meeple_sim.compiled import Bytes, as_numpy, new_array
from meeple_sim.kit import Array, Bool, Float32, Record, jit

_BUFFER_BYTES = 2**24  # for each thread, were every game as long as a game can be
_FLOAT_BYTES = 4


class SampleBuffers(Record):
    """A row for each step. They are empty unless the run keeps samples."""

    actions: int
    observations: Array[Float32]
    masks: Array[Bool]
    policies: Array[Float32]


def most_steps(game: Game) -> int:
    """How many steps one chunk has room for."""
    floats = game.observation_size + game.num_actions
    return _BUFFER_BYTES // (_FLOAT_BYTES * floats + game.num_actions)


def new_buffers(game: Game, steps: int) -> SampleBuffers:
    return SampleBuffers(
        actions=game.num_actions,
        observations=new_array(Float32, steps * game.observation_size),
        masks=new_array(Bool, steps * game.num_actions),
        policies=new_array(Float32, steps * game.num_actions),
    )


@jit
def decide_and_record(
    buffers: SampleBuffers,
    step: int,
    chooser: Chooser,
    state: Bytes,
    seat: int,
    rng_key: int,
    number: int,
) -> int:
    game = chooser.decision.engine
    size = game.observation_size
    actions = buffers.actions
    engine.observe(game, state, seat, buffers.observations[step * size : (step + 1) * size])
    mask = buffers.masks[step * actions : (step + 1) * actions]
    policy = buffers.policies[step * actions : (step + 1) * actions]
    for action in range(actions):
        mask[action] = False
        policy[action] = 0.0
    for action in engine.legal_actions(game, state, seat, chooser.buffer):
        mask[action] = True
    chooser.decision.policy = policy
    chosen = decide(chooser, state, seat, rng_key, number)
    if policy[chosen] == 0:  # the agent did not say how it weighed its choices
        policy[chosen] = 1.0
    return chosen


def to_table(
    manifest: Manifest,
    buffers: SampleBuffers,
    outcomes: NDArray[Any],
    moves: NDArray[np.int32],
    rows: NDArray[np.int64],
) -> pa.Table:
    """`rows` gives, for each move, its seat's row of `outcomes`."""
    schema = columns.schema(manifest)
    players = manifest.players
    values = {name: outcomes[name][rows] for name in ("game", "deal", "seat", "agent")}
    values["step"] = np.arange(len(rows)) - np.searchsorted(values["game"], values["game"])
    values["action"] = moves.copy()
    for name in ("win", "score", "rank"):
        values[f"{name}s"] = outcomes[name].reshape(-1, players)[rows // players].ravel()
    recorded: dict[str, Array[Any]] = {
        "observation": buffers.observations,
        "mask": buffers.masks,
        "policy": buffers.policies,
    }
    for name, cells in recorded.items():
        values[name] = as_numpy(cells)[: len(rows) * schema.field(name).type.list_size].copy()
    arrays = {name: pa.array(cells) for name, cells in values.items()}
    arrays["agent"] = pa.DictionaryArray.from_arrays(arrays["agent"], manifest.labels)
    for name, kind in zip(schema.names, schema.types, strict=True):
        if pa.types.is_fixed_size_list(kind):
            arrays[name] = pa.FixedSizeListArray.from_arrays(arrays[name], type=kind)
    return pa.table(arrays, schema=schema)
