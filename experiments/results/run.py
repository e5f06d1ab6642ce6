"""A finished or partly finished run."""

import html
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from experiments.results.replay import Replay, Replayer
from experiments.stats.tally import Tally, columns_for, tally
from experiments.store import columns
from experiments.store.manifest import Manifest, read_manifest
from experiments.store.parts import Part, sound_parts
from meeple_sim import MeepleError
from meeple_sim.errors import checked_int, require, unknown
from meeple_sim.files import user_path

BLOCK_DEALS = 20_000  # how many an analysis reads at a time


class Run:
    """The results of `simulate`. A stored run is read only as it is needed."""

    def __init__(
        self, manifest: Manifest, pieces: Sequence[Part | pa.Table], path: Path | None = None
    ) -> None:
        self._manifest, self._pieces = manifest, pieces
        self.path = path

    @property
    def settings(self) -> dict[str, Any]:
        """The contents of ``run.json``."""
        return self._manifest.model_dump()

    @property
    def games(self) -> int:
        """How many games it holds."""
        return sum(len(_games_in(piece)) for piece in self._pieces)

    @property
    def complete(self) -> bool:
        return self.games == self._manifest.games

    @cached_property
    def results(self) -> pd.DataFrame:
        """One row for each game and seat."""
        tables = list(self._read()) or [columns.schema(self._manifest).empty_table()]
        return columns.to_frame(self._manifest, pa.concat_tables(tables))

    def summary(self, by: str = "agent") -> pd.DataFrame:
        """Win share and mean score, with 95% intervals, without loading the run whole.

        `by` is ``"agent"``, ``"seat"`` or one of the game's statistics. The share is that of one
        seat, so with four players an average agent has 0.25 however many seats it fills.
        """
        rows = {group: found.to_row() for group, found in self._tally(by).items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(by)

    def replay(self, game: int) -> Replay:
        """Play one game again, and check that it ends as it did."""
        game = checked_int("game", game, 0, self._manifest.games - 1)
        for replay in self._replays(range(game, game + 1)):
            return replay
        raise MeepleError(f"game {game} has not been played; resume the run")

    def _replays(self, games: range) -> Iterator[Replay]:
        replayer, players = Replayer(self._manifest), self._manifest.players
        for piece in self._pieces:
            held = _games_in(piece)
            if wanted := range(max(held.start, games.start), min(held.stop, games.stop)):
                rows = piece.read() if isinstance(piece, Part) else piece
                for game in wanted:
                    yield replayer.replay(rows.slice(held.index(game) * players, players))

    def _tally(self, by: str) -> dict[Any, Tally]:
        if by not in (allowed := ["agent", "seat", *self._manifest.statistics]):
            raise MeepleError(unknown("column", by, allowed))
        tallies = tally(self._read(columns_for(by)), by)
        order = columns.categories(self._manifest).get(by) or sorted(tallies)
        return {group: tallies[group] for group in order if group in tallies}

    def _read(self, names: list[str] | None = None) -> Iterator[pa.Table]:
        for piece in self._pieces:
            yield (
                piece.read(names)
                if isinstance(piece, Part)
                else piece.select(names or piece.column_names)
            )

    def _frames(self, names: list[str], deals: int) -> Iterator[pd.DataFrame]:
        for rows in self._blocks(names, deals * self._manifest.games_per_deal):
            yield columns.to_frame(self._manifest, rows)

    def _blocks(self, names: list[str] | None, games: int) -> Iterator[pa.Table]:
        """The rows of a complete run, `games` games at a time, however it was stored."""
        size, held = games * self._manifest.players, None
        for rows in self._read(names):
            held = rows if held is None else pa.concat_tables([held, rows])
            while len(held) >= size:
                yield held.slice(0, size)
                held = held.slice(size)
        if held is not None and len(held):
            yield held

    def _repr_html_(self) -> str:
        """For Jupyter."""
        summary = self.summary("agent" if len(self._manifest.labels) > 1 else "seat")
        return (
            f"<p>{html.escape(repr(self)[1:-1])}</p>{summary.to_html(float_format='{:.3f}'.format)}"
        )

    def __repr__(self) -> str:
        manifest = self._manifest
        games = f"{self.games:,}" + ("" if self.complete else f" of {manifest.games:,}")
        return f"<Run of {manifest.game}: {games} games, {', '.join(manifest.labels)}>"


def _games_in(piece: Part | pa.Table) -> range:
    return piece.games if isinstance(piece, Part) else columns.games_in(piece)


def load_run(path: str | os.PathLike[str]) -> Run:
    """Open a run's folder. It need not be complete, nor its game installed."""
    folder = user_path(path).absolute()
    manifest = read_manifest(folder)
    require(not manifest.samples, f"{folder} holds self-play data; open it with load_selfplay")
    return Run(manifest, sound_parts(folder, manifest), folder)
