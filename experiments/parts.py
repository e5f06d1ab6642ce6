"""The Parquet files of a run. A part's name gives its games and the checksum of its bytes."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from experiments import columns
from experiments.manifest import Manifest
from meeple_sim import MeepleError
from meeple_sim.files import write_atomically

FOLDER = "results"
_NAME = re.compile(r"part-(\d{12})-(\d{12})-([0-9a-f]{8})\.parquet")
_COUNTERS = ["game", "deal"]  # the columns by which a reader may skip a part


@dataclass(frozen=True)
class Part:
    path: Path
    games: range
    checksum: int

    def read(self, names: Sequence[str] | None = None) -> pa.Table:
        content = self.path.read_bytes()
        if zlib.crc32(content) != self.checksum:
            raise MeepleError(f"{self.path} is damaged")
        return pq.ParquetFile(pa.BufferReader(content)).read(names, use_threads=False)


def write_part(folder: Path, rows: pa.Table) -> None:
    """Store the rows of consecutive games."""
    stream = pa.BufferOutputStream()
    pq.write_table(
        rows,
        stream,
        use_dictionary=[
            field.name
            for field in rows.schema
            if pa.types.is_dictionary(field.type) or field.name == "win"
        ],
        column_encoding={
            field.name: "DELTA_BINARY_PACKED"
            for field in rows.schema
            if pa.types.is_integer(field.type)
        },
        write_statistics=_COUNTERS,
    )
    content = memoryview(stream.getvalue())
    first, last = rows["game"][0].as_py(), rows["game"][-1].as_py()
    name = f"part-{first:012}-{last:012}-{zlib.crc32(content):08x}.parquet"
    write_atomically(folder / FOLDER / name, content)


def find_parts(folder: Path, manifest: Manifest) -> tuple[list[Part], list[Path]]:
    """The sound parts in order of game, and the damaged ones."""
    sound: list[Part] = []
    damaged = []
    for path in sorted((folder / FOLDER).glob("part-*.parquet")):
        if not (name := _NAME.fullmatch(path.name)):
            continue
        part = Part(path, range(int(name[1]), int(name[2]) + 1), int(name[3], 16))
        content = path.read_bytes()
        if zlib.crc32(content) != part.checksum:
            damaged.append(path)
            continue
        file = pq.ParquetFile(pa.BufferReader(content))
        fits = (
            (sound[-1].games.stop if sound else 0)
            <= part.games.start
            < part.games.stop
            <= manifest.games
        )
        fits &= file.metadata.num_rows == len(part.games) * manifest.players
        if not fits or file.schema_arrow.names != columns.schema(manifest).names:
            raise MeepleError(f"{path} does not belong to the run that its run.json describes")
        sound.append(part)
    return sound, damaged


def missing_games(parts: Sequence[Part], games: int) -> list[range]:
    starts = [0, *(part.games.stop for part in parts)]
    stops = [*(part.games.start for part in parts), games]
    return [gap for gap in map(range, starts, stops) if gap]
