"""The columns of a run's results."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from experiments.store.manifest import Manifest, SampleLayout
from meeple_sim.engine.features import is_missing

_CATEGORY = pa.dictionary(pa.int32(), pa.string())
_COMMON = {
    "game": pa.int64(),
    "deal": pa.int64(),
    "seat": pa.int32(),
    "agent": _CATEGORY,
    "score": pa.int32(),
    "rank": pa.int32(),
    "win": pa.float64(),
    "decisions": pa.int32(),
}
MEMBER = "member"  # of the panel that played the seat; empty for an agent with none
GIFTED = "gifted"  # 1 for a seat that took the run's gift
BAN_COLUMNS = ("restricted", "lifted")


def part_names(manifest: Manifest) -> list[str]:
    return [f"score_{part}" for part in manifest.score_parts]


def categories(manifest: Manifest) -> dict[str, list[str]]:
    """The levels of each categorical column."""
    return {"agent": manifest.labels} | {
        name: levels for name, levels in manifest.statistics.items() if levels
    }


def schema(manifest: Manifest) -> pa.Schema:
    if manifest.samples:
        return _sample_schema(manifest.samples, manifest.players)
    counts = [MEMBER] if manifest.has_panels else []
    counts += [GIFTED] if manifest.gift else []
    counts += [*(BAN_COLUMNS if manifest.has_bans else ()), *part_names(manifest)]
    fields = [*_COMMON.items(), *((name, pa.int32()) for name in counts)]
    fields += [
        (name, _CATEGORY if levels else pa.int32()) for name, levels in manifest.statistics.items()
    ]
    if manifest.record:
        fields.append(("actions", pa.list_(pa.int32())))
    return pa.schema(fields)


def shown_names(manifest: Manifest) -> list[str]:
    """The columns of `Run.results`."""
    return [name for name in schema(manifest).names if name != "actions" or manifest.show_actions]


def _sample_schema(layout: SampleLayout, players: int) -> pa.Schema:
    by_action = ["policy", "action_values"] if layout.action_values else ["policy"]
    return pa.schema(
        {
            **{name: _COMMON[name] for name in ("game", "deal")},
            "step": pa.int32(),
            **{name: _COMMON[name] for name in ("seat", "agent")},
            "observation": pa.list_(pa.float32(), layout.observation_size),
            "mask": pa.list_(pa.bool_(), len(layout.actions)),
            **dict.fromkeys(by_action, pa.list_(pa.float32(), len(layout.actions))),
            "action": pa.int32(),
            **{f"{name}s": pa.list_(_COMMON[name], players) for name in ("win", "score", "rank")},
        }
    )


def games_in(rows: pa.Table) -> range:
    """The consecutive games that these rows are of."""
    return range(rows["game"][0].as_py(), rows["game"][-1].as_py() + 1) if len(rows) else range(0)


def decisions_in(rows: pa.Table) -> int:
    """Of results, or of self-play's rows, which are decisions themselves."""
    return (
        int(rows["decisions"].to_numpy().sum()) if "decisions" in rows.column_names else len(rows)
    )


def in_blocks(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    """The same rows, `size` at a time. Only the last block may be short."""
    held = None
    for rows in tables:
        held = rows if held is None else pa.concat_tables([held, rows])
        while len(held) >= size:
            yield held.slice(0, size)
            held = held.slice(size)
    if held is not None and len(held):
        yield held


def to_frame(manifest: Manifest, rows: pa.Table) -> Any:
    """As pandas, with every level of each categorical column, in order."""
    frame = rows.to_pandas()
    for name, levels in categories(manifest).items():
        if name in frame:
            frame[name] = frame[name].cat.set_categories(levels)
    return frame


def _with_nulls(values: NDArray[np.int32], missing: NDArray[np.bool_]) -> pa.Array:
    """NumPy packs the flags many times faster than Arrow."""
    present = np.packbits(~missing, bitorder="little")
    buffers = [pa.py_buffer(present), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.int32(), len(values), buffers)


def to_table(manifest: Manifest, values: Mapping[str, NDArray[Any]]) -> pa.Table:
    """Results from an array for each column; that of ``actions`` holds every row's, end to end."""
    wanted = schema(manifest)
    arrays = {}
    for name in wanted.names:
        cells = values[name]
        if name in manifest.statistics:
            arrays[name] = _with_nulls(cells, is_missing(cells, manifest.statistics[name]))
        else:
            arrays[name] = _with_nulls(cells, cells < 0) if name == MEMBER else pa.array(cells)
    for name, levels in categories(manifest).items():
        arrays[name] = pa.DictionaryArray.from_arrays(arrays[name], levels)
    if manifest.record:
        offsets = np.concatenate([[0], values["decisions"].cumsum()])
        arrays["actions"] = pa.ListArray.from_arrays(offsets, arrays["actions"])
    return pa.table(arrays, schema=wanted)
