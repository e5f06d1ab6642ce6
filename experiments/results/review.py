"""Plays a run's first games again, to see what their results do not say: actions, and rounds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from experiments.results.rerun import figure_codes, follow
from experiments.results.run import Run
from experiments.results.seating import seating_of
from experiments.stats.members import Seating
from experiments.store import columns
from experiments.store.manifest import Manifest
from meeple_sim import Game
from meeple_sim.compiled import as_numpy
from meeple_sim.engine.canvas import Canvas

GAMES = 5000
_RECORDED_GAMES = 15_000  # these need not be played again


@dataclass(frozen=True)
class Review:
    game: Game
    manifest: Manifest
    results: pd.DataFrame
    seating: Seating
    uses: NDArray[np.int32]  # by row of `results`, then label
    offered: NDArray[np.bool_]  # likewise: whether it was ever legal
    rounds: pd.DataFrame  # of `RoundEnd`, the last of each game included
    steps: NDArray[Any]  # of `Step`
    rows: pa.Table  # as stored, with their actions

    def traffic(self) -> Canvas | None:
        """The game's own picture of where play went, if it draws one."""
        game = self.game
        if not game.definition.pictures.draw_traffic:
            return None
        figures = figure_codes(game, follow(game, self.manifest, self.rows, figures=True))
        events = {name: self.steps[name] for name in self.steps.dtype.names or ()} | figures
        games = len(self.rows) // game.players
        return game.definition.pictures.draw_traffic(game.config, game.rules_record, events, games)


def usual_games(manifest: Manifest) -> int:
    return _RECORDED_GAMES if manifest.record else GAMES


def review(run: Run, games: int = GAMES) -> Review:
    """Of up to `games` games of a complete run."""
    game = run.game
    manifest = run.manifest
    rows = next(run.recorded(range(games), games, threads=1))
    rerun = follow(game, manifest, rows, review=True)
    steps = as_numpy(rerun.steps)
    shape = (len(rows), rerun.labels)
    cells = (steps["game"].astype(np.int64) * game.players + steps["seat"]) * rerun.labels
    cells += steps["label"]
    uses = np.bincount(cells, minlength=len(rerun.offered)).astype(np.int32)
    return Review(
        game,
        manifest,
        columns.to_frame(manifest, rows.drop_columns("actions")),
        seating_of(manifest, rows),
        uses.reshape(shape),
        as_numpy(rerun.offered).reshape(shape),
        pd.DataFrame(as_numpy(rerun.rounds)[: rerun.round_count]),
        steps,
        rows,
    )
