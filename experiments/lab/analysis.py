"""Where an analysis plays its runs, each into a folder of its own, and files its report."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from experiments.report.wording import counted
from experiments.results.report import REPORT, SUMMARY, TABLES, Contents, Report
from experiments.results.run import Run
from experiments.results.simulate import Execution, Folder, execute, out_folder
from experiments.runner import forecast, scheduling
from experiments.runner.cluster import connected
from experiments.runner.plan import Plan
from experiments.stats import verdicts
from experiments.store import writer as store
from experiments.store.documents import read_document
from experiments.store.manifest import FILE_NAME, MAX_GAMES
from meeple_sim import Game, MeepleError
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import checked_int, checked_number, require, unknown
from meeple_sim.files import write_atomically
from meeple_sim.game import resolve_game
from meeple_sim.rules.merging import differences
from meeple_sim.rules.rule_set import RulesSource
from meeple_sim.rules.schema import Section

FAST_GAMES = 40_000
_JOB, _JOB_FORMAT = "analysis.json", 1
R = TypeVar("R", bound=Report)


class Options(TypedDict, total=False):
    """What every analysis takes, with the meanings that `simulate` gives them."""

    players: int | None
    rules: RulesSource
    overrides: Mapping[str, Any] | None
    threads: int | None
    out: Folder
    resume: bool
    progress: bool
    cluster: Any


class _Job(Section):
    """analysis.json, by which a resumed analysis knows its own folder."""

    format: int
    analysis: str
    arguments: dict[str, str]


class Lab:
    def __init__(self, analysis: str, game: str | Game, seed: int, options: Options) -> None:
        for name in options:
            if name not in Options.__annotations__:
                raise TypeError(unknown("argument", name, Options.__annotations__))
        given: Callable[..., Any] = options.get
        self.game = resolve_game(game, given("players"), given("rules"), given("overrides"))
        self.seed = checked_int("seed", seed, 0, MAX_SEED)
        self.folder = out_folder(given("out"), given("resume", False))
        self.runs: dict[str, Run] = {}
        self._analysis, self._options = analysis, options
        self._execution = Execution(
            scheduling.thread_count(given("threads")),
            given("resume", False),
            given("progress", False),
        )

    @property
    def fresh_seed(self) -> int:
        """Shares no deal with `seed`, nor with the seeds next to it."""
        return (self.seed + 10**9) % (MAX_SEED + 1)

    def need_rivals(self) -> None:
        require(
            self.game.players > 1, f"{self._analysis} compares win shares, so it needs two players"
        )

    def usual_games(self, agents: Sequence[AgentSpec]) -> int:
        slow = any(spec.definition.searches for spec in agents)
        return self.game.definition.search_games if slow else FAST_GAMES

    @contextlib.contextmanager
    def open(
        self, plans: Mapping[str, Plan], others: Sequence[str] = (), **arguments: object
    ) -> Iterator[None]:
        """Take the folder. `plans` are the runs known beforehand, and `others` may follow.

        `arguments` are whatever else decides which runs are played.
        """
        folder = self.folder
        with (
            connected(self._options.get("cluster")) as client,
            store.owning(folder) if folder else contextlib.nullcontext(),
        ):
            self._execution = replace(self._execution, cluster=client)
            if folder:
                self._claim(
                    folder, plans, [*plans, *others], {k: repr(v) for k, v in arguments.items()}
                )
            yield

    def _claim(
        self,
        folder: Path,
        plans: Mapping[str, Plan],
        ours: Sequence[str],
        arguments: dict[str, str],
    ) -> None:
        """Refuse before any game is played."""
        job = _Job(format=_JOB_FORMAT, analysis=self._analysis, arguments=arguments)
        # A balance study from before there was a record is known by its runs.
        begun = (folder / _JOB).exists() or any(
            (folder / name / FILE_NAME).exists() for name in ours
        )
        if not (self._execution.resume and begun):
            store.refuse_to_overwrite(folder, _JOB, SUMMARY, REPORT, TABLES, FILE_NAME, *ours)
        if (folder / _JOB).exists():
            stored = read_document(folder / _JOB, _Job, _JOB_FORMAT)
            changed = ", ".join(differences(stored.model_dump(), job.model_dump()))
            require(
                not changed, f"cannot resume the {stored.analysis} in {folder} with other {changed}"
            )
        for series in {name.partition("-")[0] for name in ours if "-" in name}:
            for path in folder.glob(f"{series}-*"):
                require(path.name in ours, f"cannot resume {folder} without its {path.name}")
        for name, plan in plans.items():
            store.resumed(folder / name, plan)
        write_atomically(folder / _JOB, f"{job.model_dump_json(indent=2)}\n".encode())

    def announce(self, plans: Sequence[Plan], precision: str) -> None:
        """Say how long these runs will take, and how precise the result will be."""
        if not self._execution.progress:
            return
        tables = {tuple(each.spec for each in plan.manifest.agents): plan for plan in plans}
        pace = {agents: forecast.seconds_per_game(plan) for agents, plan in tables.items()}
        threads, seconds = min(self._execution.threads, scheduling.thread_count(None)), 0.0
        for manifest in (plan.manifest for plan in plans):
            each = pace[tuple(agent.spec for agent in manifest.agents)]
            seconds += each * math.ceil(manifest.games / threads)
        games = counted(sum(plan.manifest.games for plan in plans), "game")
        time = f"about {forecast.duration(seconds)} on {counted(threads, 'core')} here"
        print(f"Playing {games} takes {time}. {precision}".strip(), file=sys.stderr)

    def play(self, name: str, plan: Plan, title: str) -> Run:
        folder = self.folder / name if self.folder else None
        self.runs[name] = execute(plan, folder, self._execution, title)
        return self.runs[name]

    def report(self, contents: Callable[[], Contents], kind: type[R]) -> R:
        report = kind(self._analysis, self.game, self.seed, self.runs, self.folder, contents)
        if self.folder:
            report._write(self.folder)
        return report


def games_for(games: int | None, precision: float | None, usual: int, cost: float = 1.0) -> int:
    """`cost` is how many games it takes to learn as much as one game tells of one seat."""
    if precision is None:
        return checked_int("games", usual if games is None else games, 1, MAX_GAMES)
    if games is not None:
        raise MeepleError("give the number of games or the precision, not both")
    precision = checked_number("precision", precision, 0.01, 50) / 100
    return math.ceil(cost * verdicts.games_for_precision(precision))


def whole_deals(games: int, games_per_deal: int) -> int:
    return games + -games % games_per_deal


def promise(what: str, games: int, cost: float = 1.0) -> str:
    return f"{what} will be within ±{100 * verdicts.precision_of(games / cost):.2g} points (95%)."


def checked_tolerance(tolerance: float) -> float:
    """As a share, from points."""
    return checked_number("tolerance", tolerance, 0.01, 50) / 100
