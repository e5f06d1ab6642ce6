"""Trains a best response to a fixed agent, with checkpoints from which it can resume."""

import contextlib
from pathlib import Path

from agents.expert.fitting import shipped_panel
from agents.expert.panel import Panel, load_panel
from agents.expert.response import ResponseTraining
from agents.expert.rounds import train_panel
from experiments.runner.plan import Plan
from meeple_sim import Game, MeepleError
from meeple_sim.agent.fitting import spooled
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.files import write_atomically

WEIGHTS = "response.safetensors"
STATE = "training.safetensors"


class Response:
    """To the one agent of `rivals`. The weights follow from the arguments, on any threads."""

    def __init__(self, rivals: Plan, own: AgentSpec, games: int, seed: int) -> None:
        game = rivals.game
        (agent,) = rivals.seated()
        self.start: Panel | None = shipped_panel([game], rivals.shipped)
        if agent.has_members and not agent.is_own:  # so it begins as their equal
            self.start = load_panel(agent.file_paths(game)["path"], game)
        self._training = ResponseTraining(game, agent, own, games, seed, self.start)
        self._rivals = rivals
        self.games = self._training.games

    def train(self, folder: Path | None, threads: int | None, progress: bool) -> Path:
        """Returns the file of its weights, which is a temporary one if there is no folder."""
        if folder is None:
            return spooled(self._trained(None, threads, progress))
        if not _is_whole(folder / WEIGHTS, self._rivals.game):
            write_atomically(folder / WEIGHTS, self._trained(folder / STATE, threads, progress))
        (folder / STATE).unlink(missing_ok=True)
        return (folder / WEIGHTS).resolve()

    def _trained(self, state: Path | None, threads: int | None, progress: bool) -> bytes:
        with self._rivals.in_play():
            train_panel(self._training, "Training a response", state, threads, progress)
        return self._training.panel().to_bytes()


def _is_whole(path: Path, game: Game) -> bool:
    with contextlib.suppress(MeepleError):
        load_panel(path, game)
        return True
    return False
