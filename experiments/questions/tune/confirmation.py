"""The winner against the starting rules on fresh deals, and at the counts that were not tuned."""

import contextlib
from dataclasses import replace

from experiments.questions.compare.result import AFTER, BEFORE, SIDES, Contrast
from experiments.questions.compare.study import contrast
from experiments.questions.shared.analysis import Analysis, games_of
from experiments.questions.shared.changes import changed
from experiments.questions.shared.counts import at_count, contested
from experiments.questions.shared.factors import factors, levels_of
from experiments.questions.tune.result import Setting
from experiments.questions.tune.search import Goal, Runs
from experiments.results.run import Run
from experiments.runner.plan import Plan
from experiments.store.folders import OtherSettingsError
from meeple_sim import Game, MeepleError, RulesError
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.errors import announce

# Of the confirmation's games.
_CHECK_SHARE = 4
_FEWEST_CHECK_GAMES = 200


class Confirmation:
    """`agents` are the one that searched and then the others, each with its number of games."""

    def __init__(self, job: Analysis, goal: Goal, agents: list[tuple[AgentSpec, int]]) -> None:
        self._job = job
        self._goal = goal
        self._agents = agents
        self.before = self._plans({}, BEFORE)
        self.runs: dict[str, Runs] = {BEFORE: {}, AFTER: {}}  # of the first agent

    def games(self) -> dict[str, int]:
        """By run, for both sides."""
        before = games_of(self.before)
        return before | {name.replace(BEFORE, AFTER): games for name, games in before.items()}

    def play(self, changes: Setting) -> list[Contrast]:
        """For each agent, number of players and factor. Their verdicts hold together."""
        goal = self._goal
        before = [self._job.play(name, plan) for name, plan in self.before.items()]
        after = [_play(self._job, name, it) for name, it in self._plans(changes, AFTER).items()]
        family = len(before) * len(goal.factors)
        found = []
        for plan, *runs in zip(self.before.values(), before, after, strict=True):
            found += [contrast(plan.game, runs, by, goal.tolerance, family) for by in goal.factors]
            for side, run in zip(SIDES, runs, strict=True):
                self.runs[side].setdefault(plan.game.players, run)
        return found

    def _plans(self, changes: Setting, side: str) -> dict[str, Plan]:
        job = self._job
        plans = {}
        for number, (agent, games) in enumerate(self._agents):
            for start in self._goal.starts:
                plans[self._goal.name(f"confirm-{number}-{side}", start)] = job.plan(
                    [agent.label],
                    games,
                    game=changed(start, changes),
                    seed=job.fresh_seed,
                    fit=replace(job.fit, train=True),  # since the other side may need it
                )
        return plans


class OtherCounts:
    """A short comparison, with no training, at each other count that the starting rules seat."""

    def __init__(self, job: Analysis, goal: Goal, agent: AgentSpec, games: int) -> None:
        self._job = job
        self._goal = goal
        self._agent = agent
        self._games = max(games // _CHECK_SHARE, min(games, _FEWEST_CHECK_GAMES))
        self._starts = []
        for count in sorted({*contested(job.game)} - {start.players for start in goal.starts}):
            with contextlib.suppress(RulesError):
                self._starts.append(at_count(job.game, count))
        self.broken: dict[int, str] = {}  # why the winner makes no game, by number of players

    def games(self) -> dict[str, int]:
        return {_name(start, side): self._games for start in self._starts for side in SIDES}

    def play(self, changes: Setting) -> list[Contrast]:
        """Where the winner makes a game, and another one than before."""
        pairs = []
        for start in self._starts:
            try:
                if (game := changed(start, changes)) != start:
                    pairs.append((start, game))
            except MeepleError as error:
                self.broken[start.players] = str(error)
        found = []
        family = len(pairs) * len(self._goal.factors)
        for start, game in pairs:
            plans = zip(SIDES, self._plans(start, game), strict=True)
            runs = [_play(self._job, _name(start, side), plan) for side, plan in plans]
            found += [
                contrast(start, runs, by, self._goal.tolerance, family)
                for by in self._goal.factors
                if _comparable([start, game], runs, by)
            ]
        return found

    def _plans(self, *games: Game) -> list[Plan]:
        """With the quick agent, where the other cannot play both as it is."""
        with contextlib.suppress(MeepleError):  # such as weights for another number of players
            plans = [self._plan(game, self._agent.label) for game in games]
            if not any(plan.fitting for plan in plans):
                return plans
        return [self._plan(game, self._job.quick_agent) for game in games]

    def _plan(self, game: Game, agent: str) -> Plan:
        job = self._job
        fit = replace(job.fit, train=False)
        return job.plan([agent], self._games, game=game, seed=job.fresh_seed, fit=fit)


def _play(job: Analysis, name: str, plan: Plan) -> Run:
    """Where a resumed folder holds this run for another winner, that one is kept."""
    try:
        return job.play(name, plan)
    except OtherSettingsError:
        announce(f"{name} was played for another winner. It is kept, and this one's is re{name}.")
        return job.play(f"re{name}", plan)


def _name(game: Game, side: str) -> str:
    return f"check-{side}-players-{game.players}"


def _comparable(games: list[Game], runs: list[Run], by: str) -> bool:
    """Whether both sides have the same levels of this factor, and dealt them all."""
    if any(by not in ("seat", *factors(game)) for game in games):
        return False
    return all(list(run.tally(by)) == levels_of(games[0], by) for run in runs)
