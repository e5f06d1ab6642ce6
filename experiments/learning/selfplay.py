"""Training data from self-play: writing it, and reading it back in batches."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from experiments.runner.execution import Execution
from experiments.runner.options import Agents, CommonOptions, game_seating, listed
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
    """A folder of self-play data, read a shard at a time."""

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
        return sum(len(shard.games) for shard in self._shards)

    @property
    def decisions(self) -> int:
        return sum(shard.rows for shard in self._shards)

    def batches(self, size: int = 1024, seed: int | None = None) -> Iterator[Batch]:
        """Every decision once, as an array for each column. Only the last batch may be short.

        With a `seed`, the shards come in a random order, and so do the rows of each.
        """
        size = checked_int("size", size, 1, MAX_SEED)
        if seed is None:
            return self._batches(self._shards, size, None)
        rng = np.random.default_rng(checked_int("seed", seed, 0, MAX_SEED))
        shards = [self._shards[index] for index in rng.permutation(len(self._shards))]
        return self._batches(shards, size, rng)

    def _batches(
        self, shards: Sequence[Part], size: int, rng: np.random.Generator | None
    ) -> Iterator[Batch]:
        pieces: list[Batch] = []
        lacking = size
        for shard in shards:
            whole = self._load(shard)
            order = np.arange(shard.rows) if rng is None else rng.permutation(shard.rows)
            while len(order):
                rows = order[:lacking]
                order = order[lacking:]
                pieces.append({name: cells[rows] for name, cells in whole.items()})
                if not (lacking := lacking - len(rows)):
                    yield _joined(pieces)
                    pieces = []
                    lacking = size
            del whole  # before the next is loaded
        if pieces:
            yield _joined(pieces)

    def _load(self, shard: Part) -> Batch:
        whole: Batch = {}
        start = 0
        for rows in shard.stream():
            for name, cells in self._arrays(rows).items():
                if name not in whole:
                    whole[name] = np.empty((shard.rows, *cells.shape[1:]), cells.dtype)
                whole[name][start : start + len(rows)] = cells
            start += len(rows)
        return whole

    def _arrays(self, rows: pa.RecordBatch) -> Batch:
        arrays = {}
        for field in rows.schema:
            column = rows[field.name]
            if pa.types.is_dictionary(field.type):
                column = pc.index_in(column.dictionary_decode(), pa.array(self._manifest.labels))
            by_row = pa.types.is_fixed_size_list(field.type)
            cells = (column.flatten() if by_row else column).to_numpy(False)
            arrays[field.name] = cells.reshape(len(rows), -1) if by_row else cells
        return arrays

    def __repr__(self) -> str:
        size = f"{self.games:,} games, {self.decisions:,} decisions"
        return f"<SelfPlay of {self._manifest.game}: {size}>"


def _joined(pieces: list[Batch]) -> Batch:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def selfplay(
    game: str | Game,
    agents: Agents = "mcts",
    games: int = 100,
    seed: int = 0,
    *,
    out: Folder,
    players: int | None = None,
    **options: Unpack[CommonOptions],
) -> SelfPlay:
    """Play the games that `simulate` would, and stream a row for each decision into `out`.

    `options` are `simulate`'s: rules, overrides, threads, resume, progress and cluster.
    """
    folder = required_folder(out)
    specs = listed(agents)
    loaded = game_seating(game, {"players": players, "out": out, **options}, specs)
    plan = make_plan(loaded, specs, games, seed, samples=True)
    with Execution.of(options).connected() as execution:
        execution.write(plan, loaded.title, folder)
    return load_selfplay(folder)


def load_selfplay(path: Folder) -> SelfPlay:
    """Open a folder that `selfplay` wrote. It need not be complete, nor its game installed."""
    folder = user_path(path).absolute()
    manifest = read_manifest(folder)
    require(bool(manifest.samples), f"{folder} holds results; open it with load_run")
    return SelfPlay(manifest, sound_parts(folder, manifest), folder)
