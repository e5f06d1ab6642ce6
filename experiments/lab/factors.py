"""Win shares by seat, or by the levels of something that the game deals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from experiments.report.wording import spoken
from experiments.results.run import Run
from experiments.stats.estimate import Floats
from experiments.stats.means import Means, sums_by
from experiments.stats.spread import Shares
from experiments.stats.verdicts import Judgement, Split, judge, seat_comparisons
from meeple_sim import Game
from meeple_sim.engine.contract import Statistic
from meeple_sim.errors import require, unknown


def factors(game: Game) -> list[str]:
    """The statistics that are dealt at random."""
    return [statistic.name for statistic in game.layout.statistics if statistic.dealt]


def levels_of(game: Game, by: str) -> list[int] | list[str]:
    """The seats, or the levels of a dealt factor."""
    allowed = ["seat", *factors(game)]
    require(by in allowed, unknown("factor", by, allowed))
    return list(range(game.players)) if by == "seat" else list(game.statistic_columns[by])


def comparisons(game: Game, by: str) -> int:
    """How many intervals a verdict rests on."""
    return seat_comparisons(game.players) if by == "seat" else len(levels_of(game, by))


def cost_of(game: Game, by: str) -> float:
    """The games in which a level is seen once. With more levels than seats, it misses some."""
    return max(len(levels_of(game, by)) / game.players, 1)


def check_alike(game: Game, other: Game, by: str) -> None:
    alike = levels_of(game, by) == levels_of(other, by)
    noun, _ = _described(game, by)
    require(alike, f"every rule set must have the same {noun}s, in the same order")


def split(game: Game, run: Run, by: str, tolerance: float, confidence: float) -> Split:
    tallies, even = run.tally(by, confidence), 1 / game.players
    shares = [tally.corrected for tally in tallies.values()]
    judgement = judge(shares, even, tolerance, confidence) if game.players > 1 else None
    if judgement and judgement.verdict == "fair" and len(shares) < len(levels_of(game, by)):
        judgement = Judgement("undecided")  # a level that was never dealt is not known to be fair
    noun, note = _described(game, by)
    return Split(by, noun, tallies, even, tolerance, confidence, judgement, note)


def _described(game: Game, by: str) -> tuple[str, str]:
    """What reports call it, and what they say with its verdict."""
    found = next((each for each in game.layout.statistics if each.name == by), Statistic(by))
    return found.title or spoken(by), found.note


def joint_shares(game: Game, runs: Sequence[Run], by: str) -> Shares:
    """From complete runs of one size and seed."""
    levels = len(levels_of(game, by))
    means = Means(len(runs) * levels)
    for frames in zip(*(run.frames(["win", by]) for run in runs), strict=True):
        wins, seats = zip(*(_by_deal(rows, by, levels) for rows in frames), strict=True)
        means.add(np.hstack(wins), np.hstack(seats))
    require(
        bool(means.counts.all()), f"some {_described(game, by)[0]} was never dealt; play more games"
    )
    return Shares(means.values.reshape(len(runs), levels), means.covariance(), means.deals)


def _by_deal(rows: pd.DataFrame, by: str, levels: int) -> tuple[Floats, Floats]:
    """Each level's wins and seats in each deal."""
    level, deal = (rows[by] if by == "seat" else rows[by].cat.codes).to_numpy(), rows["deal"]
    dealt, size = level >= 0, (deal.iloc[-1] + 1) * levels
    cells = (deal * levels + level)[dealt]
    wins, seats = sums_by(cells, rows["win"][dealt], size), sums_by(cells, dealt[dealt], size)
    return wins.reshape(-1, levels), seats.reshape(-1, levels)
