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
    noun = _described(game, by)[0]
    require(alike, f"every rule set must have the same {noun}s, in the same order")


def split(game: Game, run: Run, by: str, tolerance: float, confidence: float) -> Split:
    tallies, even = run.tally(by, confidence), 1 / game.players
    judgement = None
    if game.players > 1:
        judgement = judge([*tallies.values()], even, tolerance, confidence) if tallies else None
        unseen = len(tallies) < len(levels_of(game, by))
        if not judgement or (unseen and judgement.verdict != "unfair"):
            judgement = Judgement("undecided")  # a level that was never dealt may be anything
    noun, note, called = _described(game, by)
    return Split(by, noun, tallies, even, tolerance, confidence, judgement, note, called)


def _described(game: Game, by: str) -> tuple[str, str, str]:
    """What reports call it, what they say with its verdict, and how they name a level."""
    found = next((each for each in game.layout.statistics if each.name == by), Statistic(by))
    return found.title or spoken(by), found.note, found.called


def joint_shares(game: Game, runs: Sequence[Run], by: str) -> Shares:
    """From complete runs of one size and seed, which so have the same members in each seat."""
    levels = len(levels_of(game, by))
    means = Means(len(runs) * levels)
    for blocks in zip(*(run.seated_frames(["win", by]) for run in runs), strict=True):
        by_game = (_by_game(rows, by, levels, game.players) for rows, _ in blocks)
        wins, seats = zip(*by_game, strict=True)
        means.add(np.hstack(wins), np.hstack(seats), blocks[0][1])
    require(
        bool(means.counts.all()), f"some {_described(game, by)[0]} was never dealt; play more games"
    )
    values, panel = means.values.reshape(len(runs), levels), means if means.members else None
    return Shares(values, means.covariance(), means.deals, panel)


def _by_game(rows: pd.DataFrame, by: str, levels: int, players: int) -> tuple[Floats, Floats]:
    """Each level's wins and seats in each game."""
    level = (rows[by] if by == "seat" else rows[by].cat.codes).to_numpy()
    dealt, size = level >= 0, len(rows) // players * levels
    cells = (np.arange(len(rows)) // players * levels + level)[dealt]
    wins, seats = sums_by(cells, rows["win"][dealt], size), sums_by(cells, dealt[dealt], size)
    return wins.reshape(-1, levels), seats.reshape(-1, levels)
