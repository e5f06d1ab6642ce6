"""What every analysis does: size its runs, play each into a folder, and file a report."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from experiments.options import RunOptions
from experiments.questions.shared.options import USUAL_AGENT
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.results.report import RESERVED, Report
from experiments.results.run import Run
from experiments.results.simulate import execute
from experiments.runner.execution import Execution
from experiments.runner.options import fit_of, game_for, quick_agent
from experiments.runner.plan import Plan, make_plan
from experiments.stats import verdicts
from experiments.store.documents import Fields
from experiments.store.folders import Recipe, claim, optional_folder
from experiments.store.manifest import MAX_GAMES, Manifest
from experiments.store.parts import find_parts
from meeple_sim import Game
from meeple_sim.agent.fitting import Fit
from meeple_sim.agent.specs import AgentSpec, Spec, parse_spec
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import checked_int, checked_number, require
from meeple_sim.progress import ProgressBar, in_notebook
from meeple_sim.rules.editions import StoredVersion

FAST_GAMES = 40_000
R = TypeVar("R", bound=Report)
_MEMBERS_NOTE = "The disagreement of the expert's members comes on top of that."


def _from_format_1(fields: Fields) -> Fields:
    return {"game": "", "rules_version": 1} | fields


def _from_format_2(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if name != "expert_leads"}


class _Recipe(Recipe):
    FILE = "analysis.json"
    MIGRATIONS: ClassVar = {1: _from_format_1, 2: _from_format_2}

    format: int = 3
    analysis: str
    arguments: dict[str, str]
    game: str
    rules_version: int  # of the starting rules

    def identity(self) -> dict[str, Any]:
        """The runs compare the game and its rules."""
        return self.model_dump(include={"analysis", "arguments"})


class Analysis:
    """One call of an analysis: its game, its folder, and the runs that it has played."""

    def __init__(
        self,
        name: str,
        options: RunOptions,
        seed: int,
        agents: Sequence[Spec | None],
        stored_version: StoredVersion | None = None,
        solo: bool = False,
    ) -> None:
        """`stored_version`, or the weights of `agents`, may choose the edition."""
        self.name = name
        self.game = game_for(options, agents, stored_version)
        self.seed = checked_int("seed", seed, 0, MAX_SEED)
        self.execution = Execution.of(options)
        self.folder = optional_folder(options.out, options.resume)
        self.fit = fit_of(options, self.game)
        self.runs: dict[str, Run] = {}
        self._held = contextlib.ExitStack()
        self._members_count = False
        require(
            solo or self.game.players > 1, f"{name} compares win shares, so it needs two players"
        )

    @property
    def fresh_seed(self) -> int:
        """Shares no deal with `seed`, nor with the seeds next to it."""
        return (self.seed + 10**9) % (MAX_SEED + 1)

    @property
    def quick_agent(self) -> str:
        return quick_agent(self.game)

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
        sizes = self.game.definition.analysts
        if agent.searches:
            return sizes.search_games
        return round(expert_scale * sizes.study_games) if agent.has_members else FAST_GAMES

    def plan(
        self,
        agents: Sequence[Spec],
        games: int,
        *,
        game: Game | None = None,
        seed: int | None = None,
        fit: Fit | None = None,
        repeats: int = 1,
    ) -> Plan:
        """A run of this analysis: by default, with its game, its seed and its `fit`."""
        return make_plan(
            game or self.game,
            agents,
            games,
            self.seed if seed is None else seed,
            repeats=repeats,
            fit=fit or self.fit,
            home="..",
        )

    def begun_with(self, *runs: str) -> dict[str, str] | None:
        """The `arguments` of `open`, as text, when the analysis that it resumes was begun.

        A folder with no recipe was begun with none, if it has a run that matches one of `runs`.
        """
        if not (self.folder and self.execution.resume):
            return None
        if (arguments := arguments_in(self.folder)) is not None:
            return arguments
        found = (path for each in runs for path in self.folder.glob(f"{each}/{Manifest.FILE}"))
        return {} if any(found) else None

    def plan_of_deals(self, agents: Sequence[Spec], games: int, repeats: int = 1) -> Plan:
        """`plan`, with `games` rounded up to whole deals."""
        plan = self.plan(agents, games, repeats=repeats)
        games += -games % plan.manifest.games_per_deal
        return plan.with_manifest(games=checked_int("games", games, 1, MAX_GAMES))

    def fit_alike(self, *games: Game) -> Fit:
        """For rule sets that are compared, whose agents must get the same training."""
        return replace(self.fit, compared_with=games)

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
        )
        self._members_count = any(map(_is_about_the_game, plans.values()))
        with self.execution.connected() as self.execution, self._held as held:
            if folder := self.folder:
                held.enter_context(self._claim(folder, recipe, [*plans, *others]))
                for name, plan in plans.items():  # now, and not after hours of the runs before it
                    plan.as_begun_in(folder / name).manifest.resumes(folder / name, plan.game)
            yield

    @contextlib.contextmanager
    def _claim(self, folder: Path, recipe: Recipe, names: Sequence[str]) -> Iterator[None]:
        series = {name.partition("-")[0] for name in names if "-" in name}
        found = {path.name for each in series for path in folder.glob(f"{each}-*")}
        strays = sorted(found - set(names))
        resume = self.execution.resume
        # A folder may have runs and no recipe: it is then known by those.
        begun = resume and any((folder / name / Manifest.FILE).exists() for name in names)
        reserved = () if begun else (*RESERVED, *names, *strays)
        with claim(folder, recipe, reserved, resume, self.game):
            require(not strays, f"cannot resume {folder} without its {', '.join(strays)}")
            yield

    def announce(self, games: Mapping[str, int], precision: str, members: bool = True) -> None:
        """Say how many games are still to be played and how precise they are, and show the bar.

        `games` are those of every run by name, including any whose plan is not known yet.
        `members` is whether its intervals count a panel's disagreement.
        """
        if not self.execution.progress:
            return
        left = sum(count - self._games_stored(name) for name, count in games.items())
        said = [f"This plays {wording.counted(left, 'game')}.", precision]
        if precision and members and self._members_count:
            said.append(_MEMBERS_NOTE)
        bar = ProgressBar(wording.spoken(self.name), 0, left, True)
        bar.say(" ".join(filter(None, said)))
        self._held.enter_context(bar)

    def _games_stored(self, name: str) -> int:
        if not (self.folder and (path := self.folder / name / Manifest.FILE).exists()):
            return 0
        return sum(len(part.games) for part in find_parts(path.parent, Manifest.read(path))[0])

    def doing(self, title: str) -> ProgressBar:
        """Around work that plays no games, to show that it goes on."""
        return ProgressBar(title, 0, None, self.execution.progress, "")

    def play(self, name: str, plan: Plan, title: str = "") -> Run:
        """`title` is that of the progress bar."""
        title = title or f"{name}, {plan.manifest.labels[0]}"
        folder = self.folder / name if self.folder else None
        self.runs[name] = execute(plan, title, folder, self.execution).without_repeats()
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
            self.announce(games_of(plans), precision_note(what, games, cost), members)
            yield [self.play(name, plan, title) for name, plan in plans.items()]

    def report(self, contents: Callable[[], Contents], kind: type[R]) -> R:
        return self.file(kind(self.name, self.game, self.seed, self.runs, self.folder, contents))

    def file(self, report: R, more: Callable[[Path], Sequence[Section]] = lambda _: ()) -> R:
        """Write it to the folder, with the sections that `more` makes there.

        Without a folder, its work waits for a reader, unless someone is watching the bar.
        """
        if self.folder or self.execution.progress:
            with self.doing("Analysing the games"):
                _ = report.contents
        with self.doing("Writing the report"):
            if self.folder:
                report.write(self.folder, more(self.folder))
            if self.execution.progress and in_notebook():
                report.to_html()  # which it keeps for the cell
        return report


def arguments_in(folder: Path) -> dict[str, str] | None:
    """Those of `Analysis.open`, as text, if an analysis noted them there."""
    path = folder / _Recipe.FILE
    return _Recipe.read(path).arguments if path.exists() else None


def agent_or_usual(agent: Spec | None) -> AgentSpec:
    return parse_spec(USUAL_AGENT if agent is None else agent)


def games_of(plans: Mapping[str, Plan]) -> dict[str, int]:
    return {name: plan.manifest.games for name, plan in plans.items()}


def _is_about_the_game(plan: Plan) -> bool:
    """Whether members have every seat, so that their disagreement counts."""
    return all(spec.has_members and not spec.searches for spec in plan.agents.values())


def precision_note(what: str, games: int, cost: float = 1.0) -> str:
    margin = 100 * verdicts.precision_of(games / cost)
    return f"{what} will be within ±{margin:.2g} percentage points (95%)."


def checked_tolerance(tolerance: float) -> float:
    """As a share, from games in 100."""
    return checked_number("tolerance", tolerance, 0.01, 50) / 100
