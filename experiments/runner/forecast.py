"""How long games will take, from a moment's play."""

import math
import random
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from experiments.runner.batch import Simulator, chunk_limit
from experiments.runner.options import quick_agent
from experiments.runner.plan import Plan, make_plan
from meeple_sim import Game
from meeple_sim.compiled import Bool, new_array

_PILOT_SECONDS = 0.3  # at most; where there are many pilots, they share `_SURVEY_PILOTS` times that
_SURVEY_PILOTS = 4
_MOST_PILOTS = 16
_SHORTEST_PILOT = 0.2  # of `_PILOT_SECONDS`
_PILOT_GAMES = 2048  # so that its buffers are small

_Table = tuple[str, ...]  # the agents, as they are seated


class Paces:
    """The seconds that a game takes on one thread, by its agents and its rules."""

    def __init__(self) -> None:
        self._measured: dict[tuple[int, _Table], dict[str, float]] = defaultdict(dict)

    def survey(self, plans: Iterable[Plan]) -> None:
        """Measure these. Of many rule sets, a sample stands for the rest."""
        groups: dict[tuple[int, _Table], dict[str, Plan]] = defaultdict(dict)
        for plan in plans:
            if _rules(plan) not in self._measured[_table(plan)]:
                groups[_table(plan)][_rules(plan)] = plan
        pilots = []
        each = max(_MOST_PILOTS // max(len(groups), 1), 2)
        for (players, agents), by_rules in groups.items():
            if len(set(agents)) == 1 or any((players, (it,)) not in groups for it in agents):
                pilots += random.Random(0).sample([*by_rules.values()], min(len(by_rules), each))
        share = min(max(_SURVEY_PILOTS / max(len(pilots), 1), _SHORTEST_PILOT), 1)
        for plan in pilots:
            self._measure(plan, share * _PILOT_SECONDS)

    def of(self, plan: Plan) -> float:
        players, agents = table = _table(plan)
        if self._measured[table]:
            return self._known(table, plan)
        if all(self._measured[players, (agent,)] for agent in agents):  # each takes its own time
            return statistics.fmean(self._known((players, (agent,)), plan) for agent in agents)
        return self._measure(plan, _PILOT_SECONDS)

    def _known(self, table: tuple[int, _Table], plan: Plan) -> float:
        by_rules = self._measured[table]
        return by_rules.get(_rules(plan)) or statistics.fmean(by_rules.values())

    def _measure(self, plan: Plan, seconds: float) -> float:
        with plan.in_play():
            pace = self._measured[_table(plan)][_rules(plan)] = _seconds_per_game(plan, seconds)
        return pace


def seconds_for(plans: Sequence[Plan], threads: int) -> float:
    """To play all their games."""
    paces = Paces()
    paces.survey(plans)
    return sum(paces.of(plan) * math.ceil(plan.manifest.games / threads) for plan in plans)


def _table(plan: Plan) -> tuple[int, _Table]:
    agents = tuple(agent.spec for agent in plan.manifest.agents)
    return plan.manifest.players, agents[:1] if len(set(agents)) == 1 else agents


def _rules(plan: Plan) -> str:
    return repr(plan.manifest.rules)


def _seconds_per_game(plan: Plan, allowed: float) -> float:
    """On one thread. If not even one decision is made in time, it is a lower bound."""
    stop = new_array(Bool, 1)
    plan = plan.with_manifest(games=min(plan.manifest.games, _PILOT_GAMES))
    simulator = Simulator(plan, stop)
    limit = chunk_limit(plan)
    timer = threading.Timer(allowed, stop.load, [[True]])
    start = time.perf_counter()
    timer.start()
    try:
        games: float = len(simulator.play(range(limit))) // plan.manifest.players
    finally:
        timer.cancel()
    seconds = time.perf_counter() - start
    if games < limit:
        # A search's rollouts shorten as a game goes on, so its first half takes three quarters.
        left = 1 - min(max(simulator.decisions_so_far, 1) / length_of(plan.game), 1)
        games += 1 - left**2
    return seconds / games


def length_of(game: Game) -> int:
    """The decisions in one game."""
    simulator = Simulator(make_plan(game, [quick_agent(game)], 1, 0))
    simulator.play(range(1))
    return max(simulator.decisions_so_far, 1)
