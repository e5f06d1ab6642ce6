"""Training data from self-play: writing it, and reading it back in batches."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from experiments.learning.shuffling import Rows, shuffled, windows_needed
from experiments.options import RunOptions, reject_unknown
from experiments.runner.execution import Execution
from experiments.runner.options import Agents, fit_of, game_seating, listed
from experiments.runner.plan import make_plan
from experiments.store.folders import Folder, required_folder
from experiments.store.manifest import Manifest, read_manifest
from experiments.store.parts import Part, sound_parts
from meeple_sim import Game
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import checked_int, require
from meeple_sim.files import user_path

Batch = dict[str, NDArray[Any]]


class SelfPlay:
    """A folder of self-play data, read a little at a time."""

    def __init__(self, manifest: Manifest, shards: Sequence[Part], path: Path) -> None:
        self._manifest = manifest
        self._shards = shards
        self.path = path

    @property
    def settings(self) -> dict[str, Any]:
        """The contents of ``run.json``."""
        return self._manifest.model_dump()

    @property
    def games(self) -> int:
        """How many games it holds."""
        return sum(len(shard.games) for shard in self._shards)

    @property
    def decisions(self) -> int:
        """How many rows it holds."""
        return sum(shard.rows for shard in self._shards)

    def batches(self, size: int = 1024, seed: int | None = None) -> Iterator[Batch]:
        """Every decision once, as an array for each column. Only the last batch may be short.

        With a `seed` the rows are shuffled across the shards, by way of a temporary file.
        """
        size = checked_int("size", size, 1, MAX_SEED)
        if seed is None:
            return _in_batches(self._chunks(self._shards), size)
        rng = np.random.default_rng(checked_int("seed", seed, 0, MAX_SEED))
        return _in_batches(self._shuffled(rng), size)

    def _shuffled(self, rng: np.random.Generator) -> Iterator[Rows]:
        if not self._shards:
            return
        row_bytes = next(self._chunks(self._shards)).itemsize
        windows = min(windows_needed(self.decisions * row_bytes), len(self._shards))
        for window in np.array_split(rng.permutation(len(self._shards)), windows):
            shards = [self._shards[index] for index in window]
            rows = sum(shard.rows for shard in shards)
            yield from shuffled(self._chunks(shards), rows * row_bytes, rng)

    def _chunks(self, shards: Sequence[Part]) -> Iterator[Rows]:
        for shard in shards:
            for stored in shard.stream():
                yield _as_rows(self._arrays(stored))

    def _arrays(self, rows: pa.RecordBatch) -> Batch:
        arrays = {}
        for field in rows.schema:
            column = rows[field.name]
            if pa.types.is_dictionary(field.type):
                column = pc.index_in(column.dictionary_decode(), pa.array(self._manifest.labels))
            by_row = pa.types.is_fixed_size_list(field.type)
            cells = (column.flatten() if by_row else column).to_numpy(False)
            arrays[field.name] = cells.reshape(len(rows), -1) if by_row else cells
        if "action_values" not in arrays:
            arrays["action_values"] = np.full_like(arrays["policy"], np.nan)
        return arrays

    def __repr__(self) -> str:
        size = f"{self.games:,} games, {self.decisions:,} decisions"
        return f"<SelfPlay of {self._manifest.game}: {size}>"


def _as_rows(columns: Batch) -> Rows:
    fields = [(name, cells.dtype, cells.shape[1:]) for name, cells in columns.items()]
    rows = np.empty(len(columns["game"]), fields)
    for name, cells in columns.items():
        rows[name] = cells
    return rows


def _in_batches(chunks: Iterable[Rows], size: int) -> Iterator[Batch]:
    pieces: list[Rows] = []
    lacking = size
    for chunk in chunks:
        while len(chunk):
            pieces.append(chunk[:lacking])
            chunk = chunk[lacking:]
            lacking -= len(pieces[-1])
            if not lacking:
                yield _joined(pieces)
                pieces = []
                lacking = size
    if pieces:
        yield _joined(pieces)


def _joined(pieces: list[Rows]) -> Batch:
    names = pieces[0].dtype.names or ()
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in names}


def selfplay(
    game: str | Game,
    agents: Agents = "mcts",
    games: int = 100,
    seed: int = 0,
    *,
    out: Folder,
    **options: Any,
) -> SelfPlay:
    """Play the games that `simulate` would, and stream a row for each decision into `out`.

    `options` are `simulate`'s: players, rules, overrides, threads, resume, progress, cluster,
    expert_games and expert_members.
    """
    folder = required_folder(out)
    specs = listed(agents)
    reject_unknown(options, RunOptions)
    options.setdefault("progress", False)
    settings = RunOptions(game, out=out, **options)
    loaded = game_seating(settings, specs)
    plan = make_plan(loaded, specs, games, seed, samples=True, fit=fit_of(settings, loaded))
    with Execution.of(settings).connected() as execution:
        execution.write(plan, loaded.title, folder)
    return load_selfplay(folder)


def load_selfplay(path: Folder) -> SelfPlay:
    """Open a folder that `selfplay` wrote. It need not be complete, nor its game installed."""
    folder = user_path(path).absolute()
    manifest = read_manifest(folder)
    require(bool(manifest.samples), f"{folder} holds results; open it with load_run")
    return SelfPlay(manifest, sound_parts(folder, manifest), folder)
