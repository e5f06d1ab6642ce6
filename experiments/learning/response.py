"""Trains a best response to a fixed table, with checkpoints from which it can resume."""

import contextlib
from pathlib import Path

from agents.expert.agent import EXPERT, Options, panel_of
from agents.expert.panel import Panel, load_panel
from agents.expert.response import ResponseTraining
from agents.tensor_files import Checkpoint
from experiments.learning.expert import training_pool
from experiments.learning.fitting import shipped_panel
from experiments.runner.panels import spooled
from experiments.runner.plan import Plan
from experiments.runner.progress import ProgressBar
from meeple_sim import Game, MeepleError
from meeple_sim.errors import announce
from meeple_sim.files import write_atomically

WEIGHTS = "response.safetensors"
STATE = "training.safetensors"
_CHECKPOINTS = 20


class Response:
    """To the one agent of `table`. The weights follow from the arguments, on any threads."""

    def __init__(
        self, table: Plan, for_wins: bool, games: int, seed: int, folder: Path | None
    ) -> None:
        game = table.game
        (rivals,) = table.seated()
        if rivals.definition is EXPERT:
            assert isinstance(rivals.options, Options)
            self.start: Panel | None = panel_of(game, rivals.options)
        else:
            self.start = shipped_panel([game])
        self._training = ResponseTraining(game, rivals, for_wins, games, seed, self.start)
        self._table = table
        self._folder = folder
        self.games = self._training.rounds * self._training.round_games

    def weights_now(self) -> Path:
        """A temporary file."""
        return spooled(self._training.panel().to_bytes())

    def games_left(self) -> int:
        """After whatever the folder holds."""
        if self._is_kept():
            return 0
        self._restore()
        return self.games - self._training.rounds_done * self._training.round_games

    def train(self, threads: int | None, progress: bool) -> Path:
        """Returns the file of its weights, which is a temporary one if there is no folder."""
        if left := self.games_left():
            with ProgressBar("Training a response", self.games - left, self.games, progress) as bar:
                self._play_rounds(threads, bar)
        if self._folder is None:
            return self.weights_now()
        if not self._is_kept():
            write_atomically(self._folder / WEIGHTS, self._training.panel().to_bytes())
        (self._folder / STATE).unlink(missing_ok=True)
        return (self._folder / WEIGHTS).resolve()

    def _play_rounds(self, threads: int | None, bar: ProgressBar) -> None:
        training = self._training
        with self._table.in_play(), training_pool(threads) as pool:
            try:
                while training.rounds_done < training.rounds:
                    training.play_round(pool)
                    bar.advance(training.round_games)
                    if training.rounds_done % max(training.rounds // _CHECKPOINTS, 1) == 0:
                        self._save()
            finally:
                training.stop[0] = True  # or Ctrl-C would wait for a slow table's games

    def _is_kept(self) -> bool:
        return self._folder is not None and _is_whole(self._folder / WEIGHTS, self._table.game)

    def _save(self) -> None:
        if self._folder:
            content = Checkpoint().to_bytes(self._training.checkpoint())
            write_atomically(self._folder / STATE, content)

    def _restore(self) -> None:
        if self._folder and (path := self._folder / STATE).exists():
            try:
                _, state = Checkpoint.read(path)
                self._training.restore(state)
            except MeepleError:
                announce(f"{path} is damaged, so the response is trained from the start.")


def _is_whole(path: Path, game: Game) -> bool:
    with contextlib.suppress(MeepleError):
        load_panel(path, game)
        return True
    return False
