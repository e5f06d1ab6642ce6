"""A policy's training by PPO self-play."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from agents.neural import weights
from agents.neural.settings import Settings
from agents.tensor_files import Tensors
from experiments.learning import page
from experiments.learning.trainer import Evaluation
from meeple_sim import Game
from meeple_sim.agent.releases import is_shipped
from meeple_sim.errors import needing_extra, require
from meeple_sim.files import user_path
from meeple_sim.rules.schema import validate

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
        return self._learner.round(number, progress)

    def weights(self) -> bytes:
        return weights.to_bytes(self._learner.weights(), self._game)

    def check_weights(self, path: Path) -> None:
        weights.load_weights(path, self._game)

    def checkpoint(self) -> Tensors:
        self._learner.join_pool()
        return self._learner.checkpoint()

    def restore(self, saved: Tensors) -> None:
        self._learner.restore(saved)


def weights_file(start: str | os.PathLike[str]) -> str:
    """Of a training's folder, or as it is named."""
    instead = "name a training's folder, or its weights"
    require(not is_shipped(start), f"no game ships a policy; {instead}")
    return str(Path(start, PolicyMethod.file) if user_path(start).is_dir() else start)


def going_on(settings: Settings, start: Tensors) -> Settings:
    """With the layers of `start`, and by default no teacher, which would undo its learning."""
    hidden = [len(start[f"{layer}.bias"]) for layer in weights.hidden_layers(start)]
    given = settings.model_dump(exclude_unset=True)
    asked = given.get("hidden", hidden)
    require(asked == hidden, f"hidden: the weights to go on from have {hidden}, not {asked}")
    return validate(Settings, {"hidden": hidden, "imitation": 0.0} | given, Settings.model_fields)


@contextlib.contextmanager
def policy_method(
    game: Game, settings: Settings, seed: int, start: Tensors | None, device: str
) -> Iterator[PolicyMethod]:
    with needing_extra("train", "torch"):
        from agents.neural.learner import Learner, torch_threads

    with torch_threads(settings.threads):
        yield PolicyMethod(game, settings, Learner(game, settings, seed, start, device))
