"""Plays a plan, into memory or into a folder."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from experiments.runner import scheduling
from experiments.runner.cluster import Cluster, check_workers, client_for
from experiments.runner.options import CommonOptions
from experiments.runner.plan import Plan
from experiments.runner.progress import ProgressBar
from experiments.store.columns import games_in
from experiments.store.folders import claim
from experiments.store.writer import RESERVED, Writer


@dataclass(frozen=True)
class Execution:
    """How and where to play. Nothing here changes a run's rows."""

    threads: int | None = None
    resume: bool = False
    progress: bool = False
    cluster: Any = None  # it stands in for the threads, once `connected`

    def __post_init__(self) -> None:
        scheduling.thread_count(self.threads)  # refuses before a folder is made

    @property
    def cores(self) -> int:
        """That its threads can use."""
        return min(scheduling.thread_count(self.threads), scheduling.thread_count(None))

    @classmethod
    def of(cls, options: CommonOptions) -> Self:
        resume = options.get("resume", False)
        progress = options.get("progress", False)
        return cls(options.get("threads"), resume, progress, options.get("cluster"))

    @contextlib.contextmanager
    def connected(self) -> Iterator[Self]:
        with client_for(self.cluster) as client:
            yield replace(self, cluster=client)

    def play(self, plan: Plan, title: str) -> list[pa.Table]:
        check_workers(plan, self.cluster)
        chunks: list[pa.Table] = []
        self._play(plan, [range(plan.manifest.games)], title, chunks.append)
        return chunks

    def write(self, plan: Plan, title: str, folder: Path) -> None:
        plan = plan.as_begun_in(folder) if self.resume else plan
        check_workers(plan, self.cluster)
        with (
            claim(folder, plan.manifest, RESERVED, self.resume, plan.game),
            contextlib.closing(Writer(folder, plan.manifest)) as writer,
        ):
            if writer.missing:
                self._play(plan, writer.missing, title, writer.add)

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
                bar.advance(len(games_in(rows)))

            scheduling.play(plan, wanted, pool, receive)
