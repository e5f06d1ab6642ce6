"""The Parquet files of a run. A part's name gives its games and the checksum of its bytes."""

import logging
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from experiments.store import columns
from experiments.store.manifest import Manifest
from meeple_sim import MeepleError
from meeple_sim.files import write_atomically

FOLDERS = RESULTS, SAMPLES = "results", "samples"
_NAME = re.compile(r"part-(\d{12})-(\d{12})-([0-9a-f]{8})\.parquet")
_COUNTERS = ["game", "deal"]  # the columns by which a reader may skip a part
_REPETITIVE = ["win", "actions.list.element", "observation.list.element", "policy.list.element"]
_READ_BYTES = 2**20
_SAMPLE_GROUP = 1024  # rows; Parquet needs ten times their size to encode or decode them
_log = logging.getLogger("meeple_sim")


@dataclass(frozen=True)
class Part:
    path: Path
    games: range
    checksum: int
    rows: int

    def read(self, names: Sequence[str] | None = None) -> pa.Table:
        return self._open().read(names, use_threads=False)

    def stream(self) -> Iterator[pa.RecordBatch]:
        """Its rows, a few at a time."""
        yield from self._open().iter_batches(_SAMPLE_GROUP, use_threads=False)

    def _open(self) -> pq.ParquetFile:
        content = self.path.read_bytes()
        if zlib.crc32(content) != self.checksum:
            raise MeepleError(f"{self.path} is damaged; resume the run to play it again")
        return pq.ParquetFile(pa.BufferReader(content))


def parts_folder(folder: Path, manifest: Manifest) -> Path:
    return folder / (SAMPLES if manifest.samples else RESULTS)


def write_part(folder: Path, rows: pa.Table) -> None:
    """Store the rows of consecutive games in a `parts_folder`."""
    categorical = [field.name for field in rows.schema if pa.types.is_dictionary(field.type)]
    whole = [field.name for field in rows.schema if pa.types.is_integer(field.type)]
    stream = pa.BufferOutputStream()
    pq.write_table(
        rows,
        stream,
        use_dictionary=[*_REPETITIVE, *categorical],
        column_encoding=dict.fromkeys(whole, "DELTA_BINARY_PACKED"),
        row_group_size=_SAMPLE_GROUP if "observation" in rows.column_names else None,
        write_statistics=_COUNTERS,
    )
    content = memoryview(stream.getvalue())
    games = columns.games_in(rows)
    name = f"part-{games[0]:012}-{games[-1]:012}-{zlib.crc32(content):08x}.parquet"
    write_atomically(folder / name, content)


def find_parts(
    folder: Path, manifest: Manifest, thorough: bool = False
) -> tuple[list[Part], list[Path]]:
    """The sound parts in order of game, and the damaged ones.

    Unless it is `thorough` it reads only their footers, and other damage shows when one is read.
    """
    sound: list[Part] = []
    damaged = []
    expected = sorted(columns.schema(manifest).names)
    for path in sorted(parts_folder(folder, manifest).glob("part-*.parquet")):
        if not (name := _NAME.fullmatch(path.name)):
            continue
        rows, names = _read_footer(path)
        part = Part(path, range(int(name[1]), int(name[2]) + 1), int(name[3], 16), rows)
        earliest = sound[-1].games.stop if sound else 0
        fits = earliest <= part.games.start < part.games.stop <= manifest.games
        if not manifest.samples:
            fits &= part.rows == len(part.games) * manifest.players
        fits &= sorted(names) == expected
        if (thorough or not fits) and _checksum(path) != part.checksum:
            damaged.append(path)
        elif fits:
            sound.append(part)
        else:
            raise MeepleError(f"{path} does not belong to the run that its run.json describes")
    return sound, damaged


def _read_footer(path: Path) -> tuple[int, list[str]]:
    """How many rows it has, and its columns: none, if they cannot be read."""
    try:
        with pq.ParquetFile(path) as file:
            return file.metadata.num_rows, file.schema_arrow.names
    except (pa.ArrowException, OSError, ValueError):
        return 0, []


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_READ_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def sound_parts(folder: Path, manifest: Manifest) -> list[Part]:
    """The sound parts, with a warning about whatever is missing."""
    sound, damaged = find_parts(folder, manifest)
    for part in damaged:
        _log.warning("%s is damaged and is left out; resume the run to play it again.", part)
    if (games := sum(len(part.games) for part in sound)) < manifest.games:
        _log.warning("%s holds %d of its %d games.", folder, games, manifest.games)
    return sound


def missing_games(parts: Sequence[Part], games: int) -> list[range]:
    starts = [0, *(part.games.stop for part in parts)]
    stops = [*(part.games.start for part in parts), games]
    return [gap for gap in map(range, starts, stops) if gap]
