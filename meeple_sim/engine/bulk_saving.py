"""Many states in one safetensors file: a saved state's header, and an array for each field."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim.compiled import array_over, dtype_of
from meeple_sim.engine.positions import Positions
from meeple_sim.engine.saving import check_header, check_position, fields_digest, header_of
from meeple_sim.engine.setup import Setup
from meeple_sim.engine.tensors import checksum, read_tensors
from meeple_sim.errors import MeepleError, quote, require, unknown

FORMAT = 1
CHANCE = "chance"
_METADATA_KEY = "meeple_sim_states"

Columns = dict[str, NDArray[Any]]


def columns_of(positions: Positions) -> Columns:
    """The chance keys, and each field of the state records by its dotted name. All are live."""
    records = positions.memory.view(dtype_of(positions.setup.definition.state))[:, 0]
    return {CHANCE: positions.chances} | _leaves(records, "position")


def fill_rows(positions: Positions, columns: Columns, older: bool) -> None:
    """`older` columns may lack fields and the ends of arrays. Those become zero."""
    positions.memory[:] = 0
    targets = columns_of(positions)
    for name in () if older else targets:
        require(name in columns, f"it has no {name!r}")
    for name, column in columns.items():
        if name not in targets:
            raise MeepleError(f"it has an {unknown('field', name, targets)}")
        whole = target = targets[name]
        if older and column.ndim == whole.ndim:
            target = whole[:, *map(slice, column.shape[1:])]
        alike = np.can_cast(column.dtype, whole.dtype) if older else column.dtype == whole.dtype
        require(
            alike and column.shape == target.shape,
            f"{name} must be {whole.dtype} of shape {whole.shape}, "
            f"not {column.dtype} of shape {column.shape}",
        )
        # A file's flag may be any byte, and NumPy would copy it as it is.
        target[...] = column.view(np.uint8) != 0 if column.dtype == np.bool_ else column


def to_bytes(game: Setup, columns: Columns) -> bytes:
    import safetensors.numpy

    header = {"format": FORMAT, **header_of(game), "checksum": checksum(columns)}
    return safetensors.numpy.save(columns, {_METADATA_KEY: json.dumps(header)})


def read_columns(game: Setup, path: str | os.PathLike[str]) -> tuple[Columns, bool]:
    """Those of a whole file of this game, and whether they are of an older state record."""
    try:
        columns, metadata = read_tensors(path)
    except MeepleError as error:
        raise MeepleError(f"it {error}") from None
    try:
        header = json.loads(metadata[_METADATA_KEY])
        found = header["format"]
    except (KeyError, TypeError, ValueError, RecursionError):
        raise MeepleError("it holds no saved states") from None
    require(found == FORMAT, f"this release reads format {FORMAT}, not {quote(found)}")
    check_header(game, header, ["checksum"])
    whole = header["checksum"] == checksum(columns)
    require(whole, "it is damaged: its numbers do not match its checksum")
    require(CHANCE in columns and columns[CHANCE].ndim == 1, f"it has no list {CHANCE!r}")
    return columns, header["fields"] != fields_digest(game)


def check_rows(positions: Positions) -> None:
    """Put each distinct position through the game's invariants."""
    passed: set[bytes] = set()
    for row, memory in enumerate(positions.memory):
        if (content := memory.tobytes()) not in passed:
            try:
                check_position(positions.setup, array_over(memory))
            except MeepleError as error:
                raise MeepleError(f"row {row}: {error}") from None
            passed.add(content)


def _leaves(records: NDArray[Any], name: str) -> Columns:
    if records.dtype.names is None:
        return {name: records}
    found: Columns = {}
    for field in records.dtype.names:
        found |= _leaves(records[field], f"{name}.{field}")
    return found
