"""The columns of a run's results."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from experiments.manifest import Manifest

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


def part_names(manifest: Manifest) -> list[str]:
    return [f"score_{part}" for part in manifest.score_parts]


def categories(manifest: Manifest) -> dict[str, list[str]]:
    """The levels of each categorical column."""
    return {"agent": manifest.labels} | {
        name: levels for name, levels in manifest.statistics.items() if levels
    }


def schema(manifest: Manifest) -> pa.Schema:
    fields = [*_COMMON.items(), *((name, pa.int32()) for name in part_names(manifest))]
    fields += [
        (name, _CATEGORY if levels else pa.int32()) for name, levels in manifest.statistics.items()
    ]
    if manifest.record:
        fields.append(("actions", pa.list_(pa.int32())))
    return pa.schema(fields)


def to_table(manifest: Manifest, values: Mapping[str, NDArray[Any]]) -> pa.Table:
    """Results from an array for each column; that of ``actions`` holds every row's, end to end."""
    arrays = {
        name: pa.array(cells, mask=cells < 0 if name in manifest.statistics else None)
        for name, cells in values.items()
    }
    for name, levels in categories(manifest).items():
        arrays[name] = pa.DictionaryArray.from_arrays(arrays[name], levels)
    if manifest.record:
        offsets = np.concatenate([[0], values["decisions"].cumsum()])
        arrays["actions"] = pa.ListArray.from_arrays(offsets, arrays["actions"])
    return pa.table(arrays, schema=schema(manifest))
