"""Runs a panel's training on several threads."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from agents import training as driver
from agents.expert.training import PanelTraining
from agents.tensor_files import Checkpoint, Tensors
from meeple_sim import MeepleError
from meeple_sim.errors import announce
from meeple_sim.progress import ProgressBar
from meeple_sim.threads import thread_count

_CHECKPOINTS = 20


@dataclass(frozen=True)
class _Learner:
    training: PanelTraining
    pool: Executor

    @property
    def steps(self) -> int:
        return self.training.rounds_done * self.training.round_games

    def play_round(self) -> None:
        self.training.play_round(self.pool)

    def checkpoint(self) -> tuple[Checkpoint, Tensors]:
        return Checkpoint(), self.training.checkpoint()

    def restore(self, header: Checkpoint, saved: Tensors) -> None:
        self.training.restore(saved)


def train_panel(
    training: PanelTraining, title: str, state: Path | None, threads: int | None, progress: bool
) -> None:
    """To its end, onwards from any checkpoint in the file `state`."""
    with training_pool(training, threads) as pool:
        learner = _Learner(training, pool)
        try:
            if state:
                driver.resume(learner, state)
        except MeepleError:
            announce(f"{state} is damaged, so that training starts again.")
        with ProgressBar(title, learner.steps, training.games, progress, "games a member") as bar:
            driver.train(learner, training.games, _CHECKPOINTS, state, bar)


@contextlib.contextmanager
def training_pool(training: PanelTraining, threads: int | None) -> Iterator[Executor]:
    """After Ctrl-C it begins no more games, and does not wait for a slow rival's."""
    pool = ThreadPoolExecutor(thread_count(threads), "meeple")
    try:
        yield pool
    finally:
        training.stop[0] = True
        pool.shutdown(cancel_futures=True)
