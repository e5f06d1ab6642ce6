"""How long a job will take, from a moment's play."""

import threading
import time

from experiments.runner.batch import Table, chunk_limit
from experiments.runner.plan import Plan, make_plan
from meeple_sim.compiled import Bool, new_array

_PILOT_SECONDS = 0.3
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def seconds_per_game(plan: Plan) -> float:
    """On one thread. If not even one decision is made in time, it is a lower bound."""
    stop = new_array(Bool, 1)
    table, limit = Table(plan, stop), chunk_limit(plan)
    timer, start = threading.Timer(_PILOT_SECONDS, stop.load, [[True]]), time.perf_counter()
    timer.start()
    try:
        games: float = len(table.play(range(limit))) // plan.manifest.players
    finally:
        timer.cancel()
    seconds = time.perf_counter() - start
    if games < limit:
        # A search's rollouts shorten as a game goes on, so its first half takes three quarters.
        left = 1 - min(max(table.decisions_so_far, 1) / _length(plan), 1)
        games += 1 - left**2
    return seconds / games


def _length(plan: Plan) -> int:
    agent = "heuristic" if plan.game.definition.heuristic else "random"
    table = Table(make_plan(plan.game, [agent], 1, plan.manifest.seed))
    table.play(range(1))
    return max(table.decisions_so_far, 1)


def duration(seconds: float) -> str:
    unit, size = next((each for each in _UNITS if seconds >= 2 * each[1]), _UNITS[-1])
    count = max(round(seconds / size), 1)
    return f"{count:,} {unit}{'s' * (count != 1)}"
