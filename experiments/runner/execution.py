"""Plays a plan, into memory or into a folder."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from experiments.options import RunOptions
from experiments.runner import scheduling
from experiments.runner.cluster import Cluster, check_workers, client_for
from experiments.runner.plan import Plan
from experiments.store.columns import decisions_in, games_in
from experiments.store.folders import claim
from experiments.store.writer import RESERVED, Writer
from meeple_sim.agent.fitting import digest_of
from meeple_sim.errors import require
from meeple_sim.files import write_atomically
from meeple_sim.progress import ProgressBar, in_notebook
from meeple_sim.threads import thread_count


@dataclass
class Speed:
    """What was played just now, and how long that took, without compiling or training."""

    games: int = 0
    decisions: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Execution:
    """How and where to play. Nothing here changes a run's rows."""

    threads: int | None = None
    resume: bool = False
    progress: bool = False
    cluster: Any = None  # it stands in for the threads, once `connected`
    speed: Speed = field(default_factory=Speed)  # summed over all that it plays

    def __post_init__(self) -> None:
        thread_count(self.threads)  # refuses before a folder is made

    @classmethod
    def of(cls, options: RunOptions) -> Self:
        progress = in_notebook() if options.progress is None else options.progress
        return cls(options.threads, options.resume, progress, options.cluster)

    @contextlib.contextmanager
    def connected(self) -> Iterator[Self]:
        with client_for(self.cluster) as client:
            yield replace(self, cluster=client)

    def play(self, plan: Plan, title: str) -> tuple[Plan, list[pa.Table]]:
        """Gives the plan as it was played, and its rows."""
        check_workers(plan, self.cluster)
        plan = self.fitted(plan, None)
        chunks: list[pa.Table] = []
        self._play(plan, [range(plan.manifest.games)], title, chunks.append)
        return plan, chunks

    def write(self, plan: Plan, title: str, folder: Path) -> None:
        plan = plan.as_begun_in(folder) if self.resume else plan
        check_workers(plan, self.cluster)
        with claim(folder, plan.manifest, RESERVED, self.resume, plan.game):
            if (fitted := self.fitted(plan, folder)).manifest != plan.manifest:
                write_atomically(folder / plan.manifest.FILE, fitted.manifest.to_json())
            with contextlib.closing(Writer(folder, fitted.manifest)) as writer:
                if writer.missing:
                    self._play(fitted, writer.missing, title, writer.add)

    def fitted(self, plan: Plan, folder: Path | None) -> Plan:
        """After any training that its agents need, whose weights the run's `folder` keeps."""
        if not (plan.fitting and (record := plan.manifest.panel)):
            return plan
        kept = record.path_from(folder) if folder else None
        weights = plan.fitting.trained(self.threads, self.progress, kept)
        found = digest_of(weights)
        require(record.hash in ("", found), f"{kept} is not the file that the run used")
        record = record.model_copy(update={"hash": found})
        return replace(plan, fitting=None, weights=weights).with_manifest(panel=record)

    def _play(
        self, plan: Plan, wanted: list[range], title: str, keep: Callable[[pa.Table], None]
    ) -> None:
        total = plan.manifest.games
        client = self.cluster
        with (
            plan.in_play(),
            contextlib.closing(
                scheduling.Threads(plan, self.threads) if client is None else Cluster(plan, client)
            ) as pool,
            ProgressBar(title, total - sum(map(len, wanted)), total, self.progress) as bar,
        ):

            def receive(rows: pa.Table) -> None:
                keep(rows)
                bar.advance(games := len(games_in(rows)))
                self.speed.games += games
                self.speed.decisions += decisions_in(rows)

            start = time.perf_counter()
            scheduling.play(plan, wanted, pool, receive)
            self.speed.seconds += time.perf_counter() - start
