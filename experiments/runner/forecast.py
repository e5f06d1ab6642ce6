"""How long a job will take, from a moment's play."""

import math
import threading
import time
from collections.abc import Sequence

from experiments.runner.batch import Simulator, chunk_limit
from experiments.runner.plan import Plan, make_plan
from meeple_sim.compiled import Bool, new_array

_PILOT_SECONDS = 0.3


def seconds_for(plans: Sequence[Plan], threads: int) -> float:
    """Plans with the same agents are taken to play at one pace."""
    pilots = {_line_up(plan): plan for plan in plans}
    pace = {}
    for agents, plan in pilots.items():
        with plan.in_play():
            pace[agents] = _seconds_per_game(plan)
    return sum(pace[_line_up(plan)] * math.ceil(plan.manifest.games / threads) for plan in plans)


def _line_up(plan: Plan) -> tuple[str, ...]:
    return tuple(agent.spec for agent in plan.manifest.agents)


def _seconds_per_game(plan: Plan) -> float:
    """On one thread. If not even one decision is made in time, it is a lower bound."""
    stop = new_array(Bool, 1)
    simulator, limit = Simulator(plan, stop), chunk_limit(plan)
    timer, start = threading.Timer(_PILOT_SECONDS, stop.load, [[True]]), time.perf_counter()
    timer.start()
    try:
        games: float = len(simulator.play(range(limit))) // plan.manifest.players
    finally:
        timer.cancel()
    seconds = time.perf_counter() - start
    if games < limit:
        # A search's rollouts shorten as a game goes on, so its first half takes three quarters.
        left = 1 - min(max(simulator.decisions_so_far, 1) / _length(plan), 1)
        games += 1 - left**2
    return seconds / games


def _length(plan: Plan) -> int:
    agent = "heuristic" if plan.game.definition.heuristic else "random"
    simulator = Simulator(make_plan(plan.game, [agent], 1, plan.manifest.seed))
    simulator.play(range(1))
    return max(simulator.decisions_so_far, 1)
