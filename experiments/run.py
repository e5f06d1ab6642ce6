"""A finished or partly finished run."""

import logging
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from experiments import columns
from experiments.manifest import Manifest, read_manifest
from experiments.parts import Part, find_parts
from experiments.replay import Replay, Replayer
from experiments.tally import Tally, columns_for, tally
from meeple_sim import MeepleError
from meeple_sim.errors import checked_int, unknown
from meeple_sim.files import user_path

_log = logging.getLogger("meeple_sim")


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
        frame = pa.concat_tables(tables).to_pandas()
        for name, levels in columns.categories(self._manifest).items():
            frame[name] = frame[name].cat.set_categories(levels)
        return frame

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

    def __repr__(self) -> str:
        manifest = self._manifest
        games = f"{self.games:,}" + ("" if self.complete else f" of {manifest.games:,}")
        return f"<Run of {manifest.game}: {games} games, {', '.join(manifest.labels)}>"


def _games_in(piece: Part | pa.Table) -> range:
    if isinstance(piece, Part):
        return piece.games
    return range(piece["game"][0].as_py(), piece["game"][-1].as_py() + 1)


def load_run(path: str | os.PathLike[str]) -> Run:
    """Open a run's folder. It need not be complete, nor its game installed."""
    folder = user_path(path).absolute()
    manifest = read_manifest(folder)
    sound, damaged = find_parts(folder, manifest)
    for part in damaged:
        _log.warning("%s is damaged and is left out; resume the run to play it again.", part)
    run = Run(manifest, sound, folder)
    if not run.complete:
        _log.warning("%s holds %d of its %d games.", folder, run.games, manifest.games)
    return run
