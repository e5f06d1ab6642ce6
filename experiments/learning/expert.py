"""A panel's training for the agent `expert`."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated

from agents.expert.panel import FILE_NAME, Panel, load_panel
from agents.expert.rounds import training_pool
from agents.expert.settings import Settings
from agents.expert.training import PanelTraining, going_on
from agents.tensor_files import Tensors
from experiments.learning import page
from experiments.learning.trainer import Evaluation
from experiments.runner.options import quick_agent
from meeple_sim import Game
from meeple_sim.errors import require
from meeple_sim.rules.schema import between

_EVALUATION_SHARE = 0.04  # of all games played; one costs no more than a game of training
_USUAL_CHECKPOINTS = 10
_POINT_GAMES = 150  # a short training has fewer checkpoints, so that each still says something


class PanelSettings(Settings):
    checkpoints: Annotated[int, between(1, 1000)] | None = None
    evaluation_games: Annotated[int, between(1, 10**6)] | None = None

    def completed(self, game: Game, games: int, start: Panel | None) -> "PanelSettings":
        """With the size of `start`, and the evaluation that a training of `games` can afford."""
        sized = going_on(self, start)
        for name in self.model_fields_set & {"members", "hidden"}:
            asked = getattr(self, name)
            had = start and getattr(start.header, name)
            require(
                asked == getattr(sized, name),
                f"{name}: the panel to go on from has {had}, not {asked}",
            )
        budget = _EVALUATION_SHARE * games * sized.members
        points = self.checkpoints or min(max(int(budget / _POINT_GAMES), 2), _USUAL_CHECKPOINTS)
        each = self.evaluation_games or math.ceil(budget / points / game.players) * game.players
        return sized.model_copy(update={"checkpoints": points, "evaluation_games": each})


class PanelMethod:
    file = FILE_NAME

    def __init__(
        self,
        game: Game,
        training: PanelTraining,
        pool: Executor,
        evaluation: Evaluation,
        words: page.Words,
    ) -> None:
        self._game = game
        self._training = training
        self._pool = pool
        self.evaluation = evaluation
        self.words = words

    def round(self, number: int, progress: float) -> tuple[int, dict[str, float]]:
        return self._training.round_games, {"error": self._training.play_round(self._pool)}

    def weights(self) -> bytes:
        return self._training.panel().to_bytes()

    def check_weights(self, path: Path) -> None:
        is_last = self._training.holds(load_panel(path, self._game))
        require(is_last, f"{path}: is not the last checkpoint's panel")

    def checkpoint(self) -> Tensors:
        return self._training.checkpoint()

    def restore(self, saved: Tensors) -> None:
        self._training.restore(saved)


@contextlib.contextmanager
def panel_method(
    counts: Sequence[Game],
    settings: PanelSettings,
    games: int,
    seed: int,
    start: Panel | None,
    threads: int | None,
) -> Iterator[PanelMethod]:
    assert settings.checkpoints and settings.evaluation_games, "they must be `completed`"
    game = counts[0]
    players = [each.players for each in counts]
    for each in counts:
        require(
            each.trait_names == game.trait_names,
            f"{game.title} has no traits, and its observation for {each.players} players is not "
            f"that for {game.players}; train a panel for each number",
        )
    rival = quick_agent(game)
    evaluation = Evaluation(settings.checkpoints, [rival], settings.evaluation_games, threads)
    words = page.expert(settings.members, players, start.header.games if start else None)
    training = PanelTraining(counts, settings, games, seed, start)
    with training_pool(training, threads) as pool:
        yield PanelMethod(game, training, pool, evaluation, words)
