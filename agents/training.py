"""The driver of every training: rounds of learning, with checkpoints from which it resumes."""

from pathlib import Path
from typing import Protocol

from agents.tensor_files import Checkpoint, Tensors
from meeple_sim import MeepleError
from meeple_sim.errors import require
from meeple_sim.files import write_atomically
from meeple_sim.progress import ProgressBar


class Learner(Protocol):
    @property
    def steps(self) -> int:
        """That it has learnt from so far."""

    def play_round(self) -> None:
        """Play fresh games, and learn from them."""

    def checkpoint(self) -> tuple[Checkpoint, Tensors]:
        """All that later rounds depend on."""

    def restore(self, header: Checkpoint, saved: Tensors) -> None: ...


def resume(learner: Learner, state: Path) -> None:
    """From the file that `train` wrote, if there is one."""
    if not state.exists():
        return
    try:
        learner.restore(*Checkpoint.read(state))
    except (KeyError, TypeError, ValueError):
        raise MeepleError(f"{state} is damaged; delete it to train again from the start") from None


def train(
    learner: Learner, steps: int, checkpoints: int, state: Path | None, bar: ProgressBar
) -> None:
    """Until it has `steps`. That many `checkpoints`, evenly spaced, replace the file `state`."""
    while (before := learner.steps) < steps:
        learner.play_round()
        require(learner.steps > before, "these rules leave the players no choice to learn about")
        bar.advance(min(learner.steps, steps) - before)
        if state and learner.steps * checkpoints // steps > before * checkpoints // steps:
            header, tensors = learner.checkpoint()
            write_atomically(state, header.to_bytes(tensors))
