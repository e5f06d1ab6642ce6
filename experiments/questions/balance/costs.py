"""How long the work after a balance study's games takes, for its forecast."""

import itertools
import time

from experiments.questions.balance.highlights import PAGE_MOVES, PAGES, SAMPLE_GAMES, SAMPLE_MOVES
from experiments.questions.shared.analysis import Analysis
from experiments.questions.shared.factors import factors
from experiments.results import review
from experiments.results.rerun import labels_of
from experiments.results.simulate import simulate
from experiments.runner.forecast import length_of
from experiments.runner.plan import Plan
from meeple_sim import Game, State

# On one core of the benchmarks' machine.
_TABLES_SECONDS = 0.3
_CELL_SECONDS = 4.5e-7
_STEP_SECONDS = 4e-7
_PYTHON_MOVE_SECONDS = 1.4e-4
_TIMED_FRAMES = 8


def plots(game: Game, levels: int) -> int:
    return 8 + levels * (4 + len(factors(game)))


def review_seconds(job: Analysis, plan: Plan, most: int = review.GAMES) -> float:
    """Its first games are followed again, and every measure of every seat is compared."""
    game = plan.game
    games = min(plan.manifest.games, most)
    measures = len(labels_of(game)) + len(game.statistic_columns)
    each = game.players * measures * _CELL_SECONDS + length_of(game) * _STEP_SECONDS
    return _TABLES_SECONDS + games * (each + _replaying(job, plan))


def watching_seconds(job: Analysis, plan: Plan) -> float:
    """Some games are followed in Python, and two are drawn move by move."""
    length = length_of(plan.game)
    games = min(plan.manifest.games, SAMPLE_GAMES, SAMPLE_MOVES // length + 1)
    seconds = games * (_replaying(job, plan) + length * _PYTHON_MOVE_SECONDS)
    return seconds + (len(PAGES) * length * _frame_seconds(job) if length <= PAGE_MOVES else 0)


def _replaying(job: Analysis, plan: Plan) -> float:
    return 0.0 if plan.manifest.record else job.pace(plan)


def _frame_seconds(job: Analysis) -> float:
    """Measured in the middle of a game, since each game draws itself at its own pace."""
    replay = simulate(job.game, job.quick_agent, 1, record=True, threads=1).replay(0)
    middle = len(replay.moves) // 2
    first, *rest = itertools.islice(replay.positions(), middle, middle + _TIMED_FRAMES + 1)
    draw = State.to_svg if job.game.definition.pictures.draw else str
    draw(first)  # the later ones reuse most of it
    start = time.perf_counter()
    for state in rest:
        draw(state)
    return (time.perf_counter() - start) / max(len(rest), 1)
