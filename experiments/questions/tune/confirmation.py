"""The winner against the starting rules on fresh deals, and at the counts that were not tuned."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace

from experiments.questions.compare.page import AFTER, BEFORE, SIDES, Contrast
from experiments.questions.compare.study import contrast
from experiments.questions.shared.analysis import Analysis, games_of, keeps_actions
from experiments.questions.shared.changes import changed
from experiments.questions.shared.counts import at_count, contested
from experiments.questions.shared.factors import factors, levels_of
from experiments.questions.tune.goal import Goal, Setting
from experiments.results.run import Run
from experiments.runner.plan import Plan
from meeple_sim import Game, MeepleError, RulesError
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.errors import require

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

    def games(self) -> dict[str, int]:
        """By run, for both sides."""
        before = games_of(self.before)
        return before | {name.replace(BEFORE, AFTER): games for name, games in before.items()}

    def _plans(self, changes: Setting, side: str) -> dict[str, Plan]:
        job = self._job
        goal = self._goal
        plans = {}
        for number, (agent, games) in enumerate(self._agents):
            for start in goal.starts:
                plans[goal.name(f"confirm-{number}-{side}", start)] = job.plan(
                    [agent.label],
                    games,
                    game=changed(start, changes),
                    seed=job.fresh_seed,
                    fit=replace(job.fit, train=True),  # since the other side may need it
                    record=keeps_actions(agent),
                )
        return plans

    def play(self, changes: Setting) -> list[Contrast]:
        """For each agent, number of players and factor. Their verdicts hold together."""
        job = self._job
        goal = self._goal
        found = []
        before = [(plan, job.play(name, plan)) for name, plan in self.before.items()]
        after = [(plan, job.play(name, plan)) for name, plan in self._plans(changes, AFTER).items()]
        for (old, old_run), (new, new_run) in zip(before, after, strict=True):
            plans = [old, new]
            runs = [old_run, new_run]
            family = len(self.before) * len(goal.factors)
            found += [contrast(plans, runs, by, goal.tolerance, family) for by in goal.factors]
        return found

    def runs(self, side: str) -> dict[int, Run]:
        """Those of the first agent, by number of players."""
        names = {it.players: self._goal.name(f"confirm-0-{side}", it) for it in self._goal.starts}
        return {players: self._job.runs[name] for players, name in names.items()}


class OtherCounts:
    """A short comparison, with no training, at each other count that the starting rules seat."""

    def __init__(self, job: Analysis, goal: Goal, agent: AgentSpec, games: int) -> None:
        self._job = job
        self._goal = goal
        self._agent = agent
        self._games = max(games // _CHECK_SHARE, min(games, _FEWEST_CHECK_GAMES))
        tuned = [start.players for start in goal.starts]
        self._before = dict[int, Plan]()
        for count in contested(job.game):
            with contextlib.suppress(RulesError):
                if count not in tuned:
                    self._before[count] = self._first_plan(at_count(job.game, count))
        self.broken: dict[int, str] = {}  # why the winner makes no game, by number of players

    def games(self) -> dict[str, int]:
        return {_name(count, side): self._games for count in self._before for side in SIDES}

    def _first_plan(self, game: Game) -> Plan:
        try:
            return self._plan(game, self._agent.label)
        except MeepleError:  # such as weights for another number of players
            return self._plan(game, self._job.quick_agent)

    def _plan(self, game: Game, agent: str) -> Plan:
        job = self._job
        fit = replace(job.fit, train=False)
        plan = job.plan([agent], self._games, game=game, seed=job.fresh_seed, fit=fit)
        require(plan.fitting is None, f"no shipped {agent} can play these rules")
        return plan

    def play(self, changes: Setting) -> list[Contrast]:
        pairs = dict(self._pairs(changes))
        found = []
        family = len(pairs) * len(self._goal.factors)
        for count, plans in pairs.items():
            runs = [self._job.play(_name(count, side), plan) for side, plan in plans.items()]
            found += [
                contrast(list(plans.values()), runs, by, self._goal.tolerance, family)
                for by in self._goal.factors
                if _comparable(list(plans.values()), runs, by)
            ]
        return found

    def _pairs(self, changes: Setting) -> Iterator[tuple[int, Mapping[str, Plan]]]:
        """Where the winner makes a game, and another one than before."""
        for count, before in self._before.items():
            try:
                if (game := changed(before.game, changes)) != before.game:
                    after = self._plan(game, next(iter(before.agents.values())).label)
                    yield count, {BEFORE: before, AFTER: after}
            except MeepleError as error:
                self.broken[count] = str(error)


def _name(players: int, side: str) -> str:
    return f"check-{side}-players-{players}"


def _comparable(plans: list[Plan], runs: list[Run], by: str) -> bool:
    """Whether both sides have the same levels of this factor, and dealt them all."""
    if any(by not in ("seat", *factors(plan.game)) for plan in plans):
        return False
    return all(list(run.tally(by)) == levels_of(plans[0].game, by) for run in runs)
