"""A policy's training by PPO self-play."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from agents.neural import weights
from agents.neural.settings import Settings
from agents.tensor_files import Tensors
from experiments.learning import page
from experiments.learning.trainer import Evaluation
from meeple_sim import Game
from meeple_sim.errors import needing_extra

if TYPE_CHECKING:
    from agents.neural.learner import Learner


class PolicyMethod:
    file = "policy.safetensors"
    words = page.POLICY

    def __init__(self, game: Game, settings: Settings, learner: "Learner") -> None:
        self._game = game
        self._learner = learner
        rivals = ["random", *(["heuristic"] if game.definition.agents.heuristic else [])]
        games = settings.evaluation_games
        threads = settings.threads
        self.evaluation = Evaluation(settings.checkpoints, rivals, games, threads)

    def round(self, number: int, progress: float) -> tuple[int, dict[str, float]]:
        steps, entropy = self._learner.round(number, progress)
        return steps, {"entropy": entropy}

    def weights(self) -> bytes:
        return weights.to_bytes(self._learner.weights(), self._game)

    def check_weights(self, path: Path) -> None:
        weights.load_weights(path, self._game)

    def checkpoint(self) -> Tensors:
        self._learner.join_pool()
        return self._learner.checkpoint()

    def restore(self, saved: Tensors) -> None:
        self._learner.restore(saved)


@contextlib.contextmanager
def policy_method(game: Game, settings: Settings, seed: int) -> Iterator[PolicyMethod]:
    with needing_extra("train", "torch"):
        from agents.neural.learner import Learner, torch_threads

    with torch_threads(settings.threads):
        yield PolicyMethod(game, settings, Learner(game, settings, seed))
