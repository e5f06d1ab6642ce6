"""A row for each decision of some games."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from experiments.results.rerun import figure_codes, follow, labels_of
from experiments.store import columns
from experiments.store.manifest import Manifest
from meeple_sim import Game
from meeple_sim.compiled import as_numpy
from meeple_sim.engine.features import is_missing, statistic_columns


def events_of(game: Game, manifest: Manifest, rows: pa.Table) -> pd.DataFrame:
    """Of whole games' rows, with their actions."""
    rerun = follow(game, manifest, rows, figures=True)
    steps = as_numpy(rerun.steps)
    owners = steps["game"].astype(np.int64) * game.players + steps["seat"]
    agents = columns.to_frame(manifest, rows.select(["agent"]))["agent"]
    events = {
        "game": rows["game"].to_numpy()[owners],
        **{name: steps[name] for name in ("step", "round", "seat")},
        "agent": agents.array.take(owners),
        "action": steps["action"],
        "label": _categorical(steps["label"], labels_of(game)),
    }
    levels = statistic_columns(game.layout.figures)
    for name, codes in figure_codes(game, rerun).items():
        if levels[name]:
            events[name] = _categorical(codes, levels[name])
        else:
            events[name] = pd.arrays.IntegerArray(codes, is_missing(codes, levels[name]))
    return pd.DataFrame(events)


def _categorical(codes: NDArray[np.int32], levels: Sequence[str]) -> pd.Categorical:
    """A rules file may give two levels one name, and pandas wants each once."""
    named = pd.Categorical(levels, list(dict.fromkeys(levels)))
    return named.take(np.maximum(codes, -1), allow_fill=True)
