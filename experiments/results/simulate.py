"""Plays a batch of games, into memory or into a folder."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from experiments.results.run import Run, load_run
from experiments.runner import scheduling
from experiments.runner.cluster import Cluster, check_workers, connected
from experiments.runner.plan import Plan, listed, make_plan
from experiments.runner.progress import progress_bar
from experiments.store import writer as store
from experiments.store.columns import games_in
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import Spec
from meeple_sim.engine.setup import find_game
from meeple_sim.files import user_path
from meeple_sim.game import resolve_game
from meeple_sim.rules.rule_set import RulesSource

Folder = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Execution:
    """How to play a plan. Nothing here changes its rows."""

    threads: int
    resume: bool = False
    progress: bool = False
    cluster: Any = None  # a Dask client, which then stands in for the threads

    def check(self, plan: Plan) -> None:
        if self.cluster is not None:
            check_workers(plan, self.cluster)

    def pool(self, plan: Plan) -> scheduling.Pool:
        if self.cluster is None:
            return scheduling.Threads(plan, self.threads)
        return Cluster(plan, self.cluster)


def simulate(
    game: str | Game,
    agents: Spec | Sequence[Spec] = "random",
    games: int = 1000,
    seed: int = 0,
    *,
    players: int | None = None,
    rules: RulesSource = None,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: Folder = None,
    rotate: bool = True,
    record: bool = False,
    resume: bool = False,
    progress: bool = False,
    cluster: Any = None,
) -> Run:
    """Play `games` games. The rows follow from `seed`, on any number of `threads`.

    `agents` is one spec for all seats, or one for each. Unlike agents play each deal in every
    rotation of a shuffled line-up, unless `rotate` is false. With `out` the run is written to that
    folder as it goes, and `resume` completes one that was cut short. `record` keeps the actions.
    `cluster` is a ``dask.distributed.Client``, or its scheduler's address, to play the games on.
    """
    specs = listed(agents)
    loaded = resolve_game(game, seats_for(game, specs, players), rules, overrides)
    plan = make_plan(loaded, specs, games, seed, rotate, record)
    folder, threads = out_folder(out, resume), scheduling.thread_count(threads)
    with connected(cluster) as client:
        return execute(plan, folder, Execution(threads, resume, progress, client), plan.game.title)


def seats_for(game: str | Game, agents: Sequence[Spec], players: int | None) -> int | None:
    """By default, one for each of several agents."""
    if players is None and len(agents) > 1 and not isinstance(game, Game):
        # A number of agents that fits no table is reported against the usual one.
        return len(agents) if len(agents) in find_game(game).player_counts else None
    return players


def out_folder(out: Folder, resume: bool) -> Path | None:
    if resume and out is None:
        raise MeepleError("to resume, name the run's folder with --out")
    return None if out is None else user_path(out)


def execute(plan: Plan, folder: Path | None, execution: Execution, title: str) -> Run:
    if folder is not None:
        write_run(plan, folder, execution, title)
        return load_run(folder)
    execution.check(plan)
    chunks: list[pa.Table] = []
    _play(plan, [range(plan.manifest.games)], execution, title, chunks.append)
    return Run(plan.manifest, chunks)


def write_run(plan: Plan, folder: Path, execution: Execution, title: str) -> None:
    execution.check(plan)
    with store.owning(folder):
        plan = store.resumed(folder, plan) if execution.resume else plan
        writer = store.Writer(folder, plan.manifest, execution.resume)
        try:
            _play(plan, writer.missing, execution, title, writer.add)
        finally:
            writer.flush()


def _play(
    plan: Plan,
    wanted: list[range],
    execution: Execution,
    title: str,
    keep: Callable[[pa.Table], None],
) -> None:
    if not wanted:
        return
    total = plan.manifest.games
    with (
        contextlib.closing(execution.pool(plan)) as pool,
        progress_bar(title, total - sum(map(len, wanted)), total, execution.progress) as bar,
    ):

        def receive(rows: pa.Table) -> None:
            keep(rows)
            bar.advance(len(games_in(rows)))

        scheduling.play(plan, wanted, pool, receive)
