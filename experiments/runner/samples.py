"""Self-play data: a row for each decision, recorded while a batch is played."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from experiments.store import columns
from experiments.store.manifest import Manifest
from meeple_sim import Game, engine
from meeple_sim.agent.analysis import AnalysisRows, close_row, new_rows
from meeple_sim.agent.seats import Chooser
from meeple_sim.compiled import Bytes, as_numpy, new_array
from meeple_sim.kit import Array, Float32, Record, jit

_BUFFER_BYTES = 2**24  # for each thread, were every game as long as a game can be
_FLOAT_BYTES = 4
_FLOATS_FOR_AN_ACTION = 3  # its probability, value and chance to win


class SampleBuffers(Record):
    """A row for each step. They are empty unless the run keeps samples."""

    observations: Array[Float32]
    analyses: AnalysisRows


def most_steps(game: Game) -> int:
    """How many steps one chunk has room for."""
    floats = game.observation_size + _FLOATS_FOR_AN_ACTION * game.num_actions
    return _BUFFER_BYTES // (_FLOAT_BYTES * floats + game.num_actions)


def new_buffers(game: Game, manifest: Manifest, steps: int) -> SampleBuffers:
    if manifest.samples is None:
        return SampleBuffers()
    return SampleBuffers(
        observations=new_array(Float32, steps * game.observation_size),
        analyses=new_rows(game, steps, manifest.samples.action_values),
    )


@jit
def record(
    buffers: SampleBuffers, step: int, chooser: Chooser, state: Bytes, seat: int, chosen: int
) -> None:
    """Finish the row that `open_row` began."""
    game = chooser.decision.engine
    size = game.observation_size
    engine.observe(game, state, seat, buffers.observations[step * size : (step + 1) * size])
    close_row(buffers.analyses, step, chooser.decision, state, seat, chosen, chooser.buffer)


def to_table(
    manifest: Manifest,
    buffers: SampleBuffers,
    outcomes: NDArray[Any],
    steps: NDArray[np.intp],
    moves: NDArray[np.int32],
    owners: NDArray[np.int32],
) -> pa.Table:
    """A row for each of `steps`. `owners` gives, for each step, its seat's row of `outcomes`."""
    rows = owners[steps]
    schema = columns.schema(manifest)
    players = manifest.players
    values = {name: outcomes[name][rows] for name in ("game", "deal", "seat", "agent")}
    values["step"] = np.arange(len(rows)) - np.searchsorted(values["game"], values["game"])
    values["action"] = moves[steps]
    for name in ("win", "score", "rank"):
        values[f"{name}s"] = outcomes[name].reshape(-1, players)[rows // players].ravel()
    recorded = {
        "observation": as_numpy(buffers.observations),
        "mask": as_numpy(buffers.analyses.masks),
        "policy": as_numpy(buffers.analyses.policies),
        "action_values": as_numpy(buffers.analyses.values)["value"],
    }
    for name in recorded.keys() & schema.names:
        values[name] = recorded[name].reshape(-1, schema.field(name).type.list_size)[steps].ravel()
    arrays = {name: pa.array(cells) for name, cells in values.items()}
    arrays["agent"] = pa.DictionaryArray.from_arrays(arrays["agent"], manifest.labels)
    for name, kind in zip(schema.names, schema.types, strict=True):
        if pa.types.is_fixed_size_list(kind):
            arrays[name] = pa.FixedSizeListArray.from_arrays(arrays[name], type=kind)
    return pa.table(arrays, schema=schema)
