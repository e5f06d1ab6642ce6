"""The Parquet files of a run. A part's name gives its games and the checksum of its bytes."""

import logging
import re
import zlib
from collections.abc import Sequence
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
_REPETITIVE = ["win", "observation.list.element", "policy.list.element"]
_log = logging.getLogger("meeple_sim")


@dataclass(frozen=True)
class Part:
    path: Path
    games: range
    checksum: int
    rows: int

    def read(self, names: Sequence[str] | None = None) -> pa.Table:
        content = self.path.read_bytes()
        if zlib.crc32(content) != self.checksum:
            raise MeepleError(f"{self.path} is damaged")
        return pq.ParquetFile(pa.BufferReader(content)).read(names, use_threads=False)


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
        write_statistics=_COUNTERS,
    )
    content = memoryview(stream.getvalue())
    games = columns.games_in(rows)
    name = f"part-{games[0]:012}-{games[-1]:012}-{zlib.crc32(content):08x}.parquet"
    write_atomically(folder / name, content)


def find_parts(folder: Path, manifest: Manifest) -> tuple[list[Part], list[Path]]:
    """The sound parts in order of game, and the damaged ones. It reads every byte, to check it."""
    sound: list[Part] = []
    damaged = []
    for path in sorted(parts_folder(folder, manifest).glob("part-*.parquet")):
        if not (name := _NAME.fullmatch(path.name)):
            continue
        content, checksum = path.read_bytes(), int(name[3], 16)
        if zlib.crc32(content) != checksum:
            damaged.append(path)
            continue
        file = pq.ParquetFile(pa.BufferReader(content))
        part = Part(path, range(int(name[1]), int(name[2]) + 1), checksum, file.metadata.num_rows)
        earliest = sound[-1].games.stop if sound else 0
        fits = earliest <= part.games.start < part.games.stop <= manifest.games
        if not manifest.samples:
            fits &= part.rows == len(part.games) * manifest.players
        if not fits or file.schema_arrow.names != columns.schema(manifest).names:
            raise MeepleError(f"{path} does not belong to the run that its run.json describes")
        sound.append(part)
    return sound, damaged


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
