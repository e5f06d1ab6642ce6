"""What `sweep` and `tune` share: play settings on the same deals, and measure single steps."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from experiments.questions.compare.result import Level
from experiments.questions.shared import factors
from experiments.questions.shared.analysis import Analysis, checked_tolerance
from experiments.questions.shared.changes import changed
from experiments.questions.shared.counts import at_counts, run_name
from experiments.questions.shared.options import Players
from experiments.questions.tune.ranges import Interval, Ranges, sample
from experiments.questions.tune.result import Effect, Outcome, Setting, Trial, ranked, winner
from experiments.report import wording
from experiments.results.run import Run
from experiments.runner.plan import Plan
from experiments.stats.estimate import Estimate, bonferroni
from experiments.store.manifest import Manifest
from meeple_sim import Game, RulesError, load_game
from meeple_sim.agent.fitting import Fit
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.errors import quote, require
from meeple_sim.rules.merging import merge
from meeple_sim.rules.schema import distinct

Runs = dict[int, Run]  # by number of players
_EXPERT_RUNS = 6  # of the usual size, which the expert's settings share
_FEWEST_GAMES = 1000


@dataclass(frozen=True)
class Goal:
    """What is to be made fair."""

    starts: list[Game]  # the starting rules, for each number of players
    factors: list[str]
    tolerance: float  # as a share

    @classmethod
    def of(cls, game: Game, players: Players, by: str | Sequence[str], tolerance: float) -> Self:
        names = [by] if isinstance(by, str) else by
        valid = isinstance(names, Sequence) and all(isinstance(each, str) for each in names)
        require(valid and len(names) > 0, f"by must be a factor or a list, not {quote(by)}")
        distinct("by", names)
        return cls(at_counts(game, players), list(names), checked_tolerance(tolerance))

    @property
    def cases(self) -> list[tuple[Game, str]]:
        return [(game, by) for game in self.starts for by in self.factors]

    @property
    def cost(self) -> float:
        return max(factors.cost_of(*case) for case in self.cases)

    @property
    def comparisons(self) -> int:
        return sum(factors.comparisons(*case) for case in self.cases)

    @property
    def arguments(self) -> dict[str, object]:
        """For the folder's recipe. One number of players is compared by the runs."""
        by = self.factors if len(self.factors) > 1 else self.factors[0]
        counts = [game.players for game in self.starts]
        return {"by": by, "players": counts} if len(counts) > 1 else {"by": by}

    def name(self, stem: str, game: Game) -> str:
        return run_name(stem, game, self.starts)

    def starting_value(self, key: str) -> Any:
        """None if the starting rules lack it, or if it differs between their player counts."""
        first, *others = (_value_in(game, key) for game in self.starts)
        return first if all(each == first for each in others) else None


def exploring_games(agent: AgentSpec, usual: int, runs: int) -> int:
    """For each of so many `runs`, where the user gave no size."""
    if not agent.has_members:
        return usual
    return min(usual, max(round(_EXPERT_RUNS * usual // runs, -2), _FEWEST_GAMES))


class Search:
    """It tries at most `most` settings, whose verdicts hold together.

    An agent that learns plays them all with one panel for each number of players, which has
    learnt the ranges `learnt`; or with none of those, the starting rules.
    """

    def __init__(
        self, job: Analysis, goal: Goal, agent: AgentSpec, games: int, most: int, learnt: Ranges
    ) -> None:
        self._job = job
        self._goal = goal
        self._agent = agent
        self._confidence = bonferroni(goal.comparisons * most)
        self._learnt = learnt
        self._fits: dict[int, Fit] = {}  # by number of players
        self.games = games
        self.trials: list[Trial] = []
        self.runs: list[Runs] = []  # of each trial
        self.steps: list[Runs] = []  # of the settings that were played only for an effect

    def plans(self, stem: str, setting: Setting) -> dict[str, Plan]:
        """By name, one for each number of players."""
        plans = {}
        for start in self._goal.starts:
            game = self._game(start, setting)
            for by in self._goal.factors:
                factors.check_alike(start, game, by)
            plans[self._goal.name(stem, start)] = self._job.plan(
                [self._agent.label], self.games, game=game, fit=self._fit(start)
            )
        return plans

    def _game(self, start: Game, setting: Setting) -> Game:
        game = changed(start, setting)
        require(
            not self._agent.learns or game.trait_names == start.trait_names,
            f"{wording.settings(setting)} changes what the expert observes, so one panel "
            "cannot try all the settings; search with another agent, and confirm with the expert",
        )
        return game

    def _fit(self, start: Game) -> Fit:
        if self._agent.learns and start.players not in self._fits:
            games = []
            for setting in sample(self._learnt):
                with contextlib.suppress(RulesError):  # then it is not played either
                    games.append(self._game(start, setting))
            self._fits[start.players] = replace(self._job.fit, across=games or [start])
        return self._fits.get(start.players, self._job.fit)

    def try_setting(self, setting: Setting, plans: dict[str, Plan]) -> Trial:
        goal = self._goal
        runs = self._play(setting, plans)
        changes = {k: it for k, it in setting.items() if is_change(goal.starting_value(k), it)}
        outcomes = []
        for game, by in goal.cases:
            run = runs[game.players]
            shares = factors.joint_shares(game, [run], by)
            split = factors.split(game, run, by, goal.tolerance, self._confidence)
            outcomes.append(Outcome(game.players, run.games, shares, split))
        self.trials.append(Trial(len(self.trials), setting, changes, outcomes))
        self.runs.append(runs)
        return self.trials[-1]

    def stored_setting(self, stem: str, ranges: Ranges) -> Setting | None:
        """The one that the runs of this name were begun with, if they were."""
        start = self._goal.starts[0]
        folder = self._job.folder
        if not (
            folder and (path := folder / self._goal.name(stem, start) / Manifest.FILE).exists()
        ):
            return None
        game = load_game(start.source, start.players, Manifest.read(path).rules)
        setting = {}
        for key, values in ranges.items():
            setting[key] = found = _value_in(game, key)
            if not isinstance(values, Interval | range):  # a dict among them is only a part
                setting[key] = next((it for it in values if not is_change(found, it)), found)
        return setting

    def effects(self, reference: Setting) -> list[Effect]:
        """Of each setting that is one rule away from `reference`, against that on the same deals.

        A rule's best other value is always among them. Any runs that this needs are played now,
        and cannot win.
        """
        played = self._with_steps(reference)
        base = next((runs for setting, runs in played if setting == reference), None)
        steps = [
            (key, setting[key], runs)
            for key in reference
            for setting, runs in played
            if setting != reference and setting == reference | {key: setting[key]}
        ]
        if base is None:
            return []
        confidence = bonferroni(self._goal.comparisons * len(steps))
        itself = [(key, reference[key], base) for key in dict.fromkeys(key for key, *_ in steps)]
        found = []
        for key, value, runs in sorted(itself + steps, key=lambda it: list(reference).index(it[0])):
            for game, by in self._goal.cases:
                shares = factors.joint_shares(game, [base[game.players], runs[game.players]], by)
                levels: Sequence[Level] = factors.levels_of(game, by)
                for index, level in enumerate(levels):
                    change = corrected = Estimate(0.0, 0.0, 0.0)
                    if runs is not base:
                        change = shares.effect(index)
                        corrected = shares.effect(index, confidence)
                    names = (key, reference[key], value, game.players, by, level)
                    found.append(Effect(*names, shares.deals, change, corrected))
        return found

    def _with_steps(self, reference: Setting) -> list[tuple[Setting, Runs]]:
        played = [(it.setting, runs) for it, runs in zip(self.trials, self.runs, strict=True)]
        for number, setting in enumerate(self._best_steps(reference)):
            if all(setting != each for each, _ in played):
                with contextlib.suppress(RulesError):  # that value needs another rule changed
                    plans = self.plans(f"step-{number}", setting)
                    self.steps.append(self._play(setting, plans))
                    played.append((setting, self.steps[-1]))
        return played

    def _best_steps(self, reference: Setting) -> Iterator[Setting]:
        yield reference
        best_first = [winner(self.trials), *ranked(self.trials)]
        for key, value in reference.items():
            others = (it.setting[key] for it in best_first if it.setting[key] != value)
            yield reference | {key: next(others, value)}

    def _play(self, setting: Setting, plans: dict[str, Plan]) -> Runs:
        title = wording.settings(setting)
        return {it.game.players: self._job.play(name, it, title) for name, it in plans.items()}


def is_change(starting: Any, value: Any) -> bool:
    return starting is None or merge(starting, value) != starting


def _value_in(game: Game, key: str) -> Any:
    value: Any = game.rules | game.parameters
    for step in key.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(step.strip()) if isinstance(value, dict) else None
    return value
