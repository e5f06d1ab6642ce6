"""What every analysis does: size its runs, play each into a folder, and file a report."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from agents.expert.agent import EXPERT
from experiments.questions.shared.agenda import ANALYSING, Agenda
from experiments.questions.shared.defaults import USUAL_AGENT
from experiments.questions.shared.panels import Panels
from experiments.report.contents import Contents, Section
from experiments.results.report import RESERVED, Report
from experiments.results.run import Run
from experiments.results.simulate import execute
from experiments.runner import progress
from experiments.runner.execution import Execution
from experiments.runner.options import CommonOptions, game_for, quick_agent
from experiments.runner.panels import LabPanel
from experiments.runner.plan import Plan, make_plan
from experiments.stats import verdicts
from experiments.store.editions import FIRST_VERSION
from experiments.store.folders import Folder, Recipe, claim, optional_folder
from experiments.store.manifest import MAX_GAMES, Manifest
from meeple_sim import Game
from meeple_sim.agent.specs import AgentSpec, Spec, parse_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import checked_int, checked_number, require
from meeple_sim.rules.editions import StoredVersion

FAST_GAMES = 40_000
R = TypeVar("R", bound=Report)
_REPORT = "report"
_PAGE_SECONDS = 0.7
_PLOT_SECONDS = 0.15
_USUAL_PLOTS = 3
_PANEL_NOTE = "The disagreement of the expert's members comes on top of that."


class OptionsButPlayers(CommonOptions, total=False):
    """For an analysis that takes several numbers of players."""

    out: Folder | None
    expert_games: int | None  # for each member, where the expert is trained first
    expert_members: int | None


class LabOptions(OptionsButPlayers, total=False):
    players: int | None


class _Recipe(Recipe):
    FILE = "analysis.json"

    format: int = 2  # format 1 names no rules
    analysis: str
    arguments: dict[str, str]
    game: str = ""
    rules_version: int = FIRST_VERSION  # of the starting rules
    expert_leads: bool = False  # where no agent is named; before the expert, others did

    def identity(self) -> dict[str, Any]:
        """The runs compare the game and its rules."""
        return self.model_dump(include={"analysis", "arguments"})


class Analysis:
    """One call of an analysis: its game, its folder, and the runs that it has played."""

    def __init__(
        self,
        name: str,
        game: str | Game,
        seed: int,
        options: LabOptions,
        agents: Sequence[Spec | None],
        stored_version: StoredVersion | None = None,
        solo: bool = False,
        agenda: Agenda | None = None,
    ) -> None:
        """`stored_version`, or the weights of `agents`, may choose the edition.

        A part of a larger analysis takes its `agenda` from that one, which announces for both.
        """
        options = options.copy()
        options.setdefault("progress", progress.in_notebook())
        training = options.pop("expert_games", None), options.pop("expert_members", None)
        self.name = name
        self.game = game_for(game, options, agents, stored_version)
        self.seed = checked_int("seed", seed, 0, MAX_SEED)
        self._execution = Execution.of(options)
        self.folder = optional_folder(options.get("out"), self._execution.resume)
        self.agenda = agenda or Agenda()
        self._held = contextlib.ExitStack()
        self.panels = Panels(self.folder, self._execution, self.agenda, *training)
        # A resumed analysis goes on with the agents and methods of the release that began it.
        self.predates_expert = _predates_expert(self.folder if self._execution.resume else None)
        self.runs: dict[str, Run] = {}
        self.played: dict[str, Plan] = {}  # as they were played, with their panels trained
        require(
            solo or self.game.players > 1, f"{name} compares win shares, so it needs two players"
        )
        self.expect_report(_USUAL_PLOTS)

    @property
    def cores(self) -> int:
        return self._execution.cores

    @property
    def shows_progress(self) -> bool:
        return self._execution.progress

    @property
    def fresh_seed(self) -> int:
        """Shares no deal with `seed`, nor with the seeds next to it."""
        return (self.seed + 10**9) % (MAX_SEED + 1)

    @property
    def quick_agent(self) -> str:
        return quick_agent(self.game)

    def agent_or_usual(self, agent: Spec | None, formerly: str = "") -> AgentSpec:
        """An analysis that was begun before the expert led goes on with the agent of that time."""
        usual = (formerly or self.quick_agent) if self.predates_expert else USUAL_AGENT
        return parse_spec(usual if agent is None else agent)

    def games_for(
        self, games: int | None, precision: float | None, usual: int | AgentSpec, cost: float = 1.0
    ) -> int:
        """As given; or enough for `precision`; or `usual`, which an agent's speed may decide.

        `cost` is how many games it takes to learn as much as one game tells of one seat.
        """
        if precision is not None:
            require(games is None, "give the number of games or the precision, not both")
            precision = checked_number("precision", precision, 0.01, 50) / 100
            return math.ceil(cost * verdicts.games_for_precision(precision))
        if isinstance(usual, AgentSpec):
            usual = self.usual_games(usual)
        return checked_int("games", usual if games is None else games, 1, MAX_GAMES)

    def usual_games(self, agent: AgentSpec, expert_scale: float = 1.0) -> int:
        definition = self.game.definition
        if agent.searches:
            return definition.analysts.search_games
        is_expert = agent.definition is EXPERT
        return round(expert_scale * definition.analysts.study_games) if is_expert else FAST_GAMES

    def panel_for(self, agents: Sequence[Spec]) -> LabPanel | None:
        """For a run under the analysis's own rules."""
        return self.panels.for_run("expert", agents, self.game)

    def plan(self, agents: Sequence[Spec], games: int, repeats: int = 1) -> Plan:
        """With `games` rounded up to whole deals."""
        panel = self.panel_for(agents)
        plan = make_plan(self.game, agents, games, self.seed, repeats=repeats, panel=panel)
        games += -games % plan.manifest.games_per_deal
        return plan.with_manifest(games=checked_int("games", games, 1, MAX_GAMES))

    @contextlib.contextmanager
    def open(
        self, plans: Mapping[str, Plan], others: Sequence[str] = (), **arguments: object
    ) -> Iterator[None]:
        """Take the folder. `plans` are the runs known beforehand, and `others` may follow.

        `arguments` are whatever else decides which runs are played.
        """
        recipe = _Recipe(
            analysis=self.name,
            arguments={name: repr(value) for name, value in arguments.items()},
            game=self.game.name,
            rules_version=self.game.version,
            expert_leads=not self.predates_expert,
        )
        with self._execution.connected() as self._execution, self._held as held:
            if folder := self.folder:
                names = [*plans, *others, *self.panels.reserved]
                held.enter_context(self._claim(folder, recipe, names))
                self.panels.adopt(folder / name for name in names)
                for name, plan in plans.items():  # now, and not after hours of the runs before it
                    plan.as_begun_in(folder / name).manifest.resumes(folder / name, plan.game)
            yield

    @contextlib.contextmanager
    def _claim(self, folder: Path, recipe: Recipe, names: Sequence[str]) -> Iterator[None]:
        series = {name.partition("-")[0] for name in names if "-" in name}
        found = {path.name for each in series for path in folder.glob(f"{each}-*")}
        strays = sorted(found - set(names))
        resume = self._execution.resume
        # A folder may have runs and no recipe: it is then known by those.
        begun = resume and any((folder / name / Manifest.FILE).exists() for name in names)
        reserved = () if begun else (*RESERVED, *names, *strays)
        with claim(folder, recipe, reserved, resume, self.game):
            require(not strays, f"cannot resume {folder} without its {', '.join(strays)}")
            yield

    def expect(self, name: str, seconds: Callable[[], float], purpose: str = ANALYSING) -> None:
        """Before `announce`: work other than runs, which `doing` will name again."""
        self.agenda.expect(name, seconds, purpose)

    def expect_report(self, plots: int) -> None:
        seconds = _PAGE_SECONDS + plots * _PLOT_SECONDS
        self.expect(_REPORT, lambda: seconds if self.folder or progress.in_notebook() else 0)

    def pace(self, plan: Plan) -> float:
        """The seconds that one of its games takes on one core."""
        return self.agenda.paces.of(plan)

    def announce(self, plans: Mapping[str, Plan], precision: str, members: bool = True) -> None:
        """Say how long all the work will take and how precise it will be, and show its bar.

        `plans` are all the runs by name. For one that is not known yet, give a plan like its own.
        `members` is whether its intervals count a panel's disagreement.
        """
        self.panels.announce()
        if self._execution.progress:
            said = [self.agenda.forecast(plans, self.folder, self.cores), precision]
            if precision and members and any(map(_is_about_the_game, plans.values())):
                said.append(_PANEL_NOTE)
            progress.say(" ".join(filter(None, said)))
            self._held.enter_context(self.agenda.showing(self.name.replace("_", " ")))

    def doing(self, name: str, title: str = "") -> contextlib.AbstractContextManager[None]:
        """Around expected work. It needs a `title` unless it opens a `ProgressBar`."""
        return self.agenda.doing(name, title)

    def play(self, name: str, plan: Plan, title: str = "") -> Run:
        """`title` is that of the progress bar."""
        title = title or f"{name}, {plan.manifest.labels[0]}"
        folder = self.folder / name if self.folder else None
        self.played[name] = plan = self.panels.trained(plan)
        with self.doing(name):
            self.runs[name] = execute(plan, title, folder, self._execution)
        return self.runs[name]

    @contextlib.contextmanager
    def playing(
        self,
        plans: Mapping[str, Plan],
        what: str,
        cost: float = 1.0,
        title: str = "",
        members: bool = True,
        **arguments: Any,
    ) -> Iterator[list[Run]]:
        """`open`, `announce` and `play`, for runs that are all known beforehand."""
        with self.open(plans, **arguments):
            games = next(iter(plans.values())).manifest.games
            self.announce(plans, precision_note(what, games, cost), members)
            yield [self.play(name, plan, title) for name, plan in plans.items()]

    def report(self, contents: Callable[[], Contents], kind: type[R]) -> R:
        return self.file(kind(self.name, self.game, self.seed, self.runs, self.folder, contents))

    def file(self, report: R, more: Callable[[Path], Sequence[Section]] = lambda _: ()) -> R:
        """Write it to the folder, with the sections that `more` makes there.

        Without a folder, its work waits for a reader, unless someone is watching the bar.
        """
        if self.folder or self._execution.progress:
            with self.doing("contents", "Analysing the games"):
                _ = report.contents
        sections = more(self.folder) if self.folder else ()
        with self.doing(_REPORT, "Writing the report"):
            if self.folder:
                report.write(self.folder, sections)
            if self._execution.progress and progress.in_notebook():
                report.to_html()  # which it keeps for the cell
        return report


def _is_about_the_game(plan: Plan) -> bool:
    """Whether a panel has every seat, so that its members' disagreement counts."""
    return all(spec.definition is EXPERT and not spec.searches for spec in plan.agents.values())


def _predates_expert(resumed: Path | None) -> bool:
    if resumed and (resumed / _Recipe.FILE).exists():
        return not _Recipe.read(resumed / _Recipe.FILE).expert_leads
    return bool(resumed and any(resumed.glob(f"*/{Manifest.FILE}")))


def precision_note(what: str, games: int, cost: float = 1.0) -> str:
    margin = 100 * verdicts.precision_of(games / cost)
    return f"{what} will be within ±{margin:.2g} percentage points (95%)."


def checked_tolerance(tolerance: float) -> float:
    """As a share, from games in 100."""
    return checked_number("tolerance", tolerance, 0.01, 50) / 100
