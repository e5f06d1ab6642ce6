"""Win shares by seat, or by the levels of something that the game deals."""

import math
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from experiments.report.wording import spoken
from experiments.results.hands import dealt_cards, hands_of
from experiments.results.run import Run, paired
from experiments.stats.estimate import Floats
from experiments.stats.means import Means
from experiments.stats.spread import Shares
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Judgement, Split, judge, seat_comparisons, with_members_heard
from experiments.store.manifest import Manifest
from meeple_sim import Game
from meeple_sim.engine.contract import Hand, Statistic
from meeple_sim.errors import require, unknown

_SAMPLE_DEALS = 100


def factors(game: Game) -> list[str]:
    """The statistics that are dealt at random, and the hands."""
    return [*(each.name for each in game.layout.statistics if each.dealt), *hands_of(game)]


def levels_of(game: Game, by: str) -> list[int] | list[str]:
    """The seats, or the levels of a dealt factor."""
    allowed = ["seat", *factors(game)]
    require(by in allowed, unknown("factor", by, allowed))
    if by == "seat":
        return list(range(game.players))
    return list({**game.statistic_columns, **hands_of(game)}[by])


def comparisons(game: Game, by: str) -> int:
    """How many intervals a verdict rests on."""
    return seat_comparisons(game.players) if by == "seat" else len(levels_of(game, by))


def cost_of(game: Game, by: str) -> float:
    """The games in which a level is seen once. With more levels than seats, it misses some."""
    dealt = float(game.players)
    if by in hands_of(game):
        deals = np.arange(_SAMPLE_DEALS).repeat(game.players)
        dealt = max(dealt_cards(game, 0, by, deals).sum(), 1) / _SAMPLE_DEALS
    return max(len(levels_of(game, by)) / dealt, 1)


def check_alike(game: Game, other: Game, by: str) -> None:
    alike = levels_of(game, by) == levels_of(other, by)
    noun = _described(game, by)[0]
    require(alike, f"every rule set must have the same {noun}s, in the same order")


def split(game: Game, run: Run, by: str, tolerance: float, confidence: float) -> Split:
    tallies = run.tally(by, confidence)
    even = 1 / game.players
    if tallies and by in hands_of(game):
        even = _even_among_holders(tallies.values(), even)
    judgement = None
    cost = cost_of(game, by)
    if game.players > 1:
        if tallies:
            judgement = judge([*tallies.values()], even, tolerance, confidence, cost)
        unseen = len(tallies) < len(levels_of(game, by))
        if not judgement or unseen:  # a level that was never dealt may be anything
            is_unfair = judgement is not None and judgement.verdict == "unfair"
            judgement = Judgement("unfair" if is_unfair else "undecided")
    noun, note, called = _described(game, by)
    found = Split(by, noun, tallies, even, tolerance, confidence, judgement, note, called)
    return with_members_heard(found, cost)


def _even_among_holders(tallies: Collection[Tally], even: float) -> float:
    """Where only some seats get cards, the edge of being such a seat is not any one card's."""
    shares = [each.win.value for each in tallies]
    seats = [each.seats for each in tallies]
    average = float(np.average(shares, weights=seats))
    return even if math.isclose(average, even) else average


def _described(game: Game, by: str) -> tuple[str, str, str]:
    """What reports call it, what they say with its verdict, and how they name a level."""
    declared: list[Statistic | Hand] = [*game.layout.statistics, *game.layout.hands]
    found = next((each for each in declared if each.name == by), Statistic(by))
    return found.title or spoken(by), found.note, found.called


def joint_shares(game: Game, runs: Sequence[Run], by: str) -> Shares:
    """From complete runs of one size and seed, which so have the same members in each seat."""
    runs = paired(runs)
    levels = len(levels_of(game, by))
    means = Means(len(runs) * levels)
    names = ["win", column_for(game, by)]
    for blocks in zip(*(run.seated_frames(names) for run in runs), strict=True):
        by_game = (_by_game(run, rows, by) for run, (rows, _) in zip(runs, blocks, strict=True))
        wins, seats = zip(*by_game, strict=True)
        means.add(np.hstack(wins), np.hstack(seats), blocks[0][1])
    require(
        bool(means.counts.all()), f"some {_described(game, by)[0]} was never dealt; play more games"
    )
    values = means.values.reshape(len(runs), levels)
    panel = means if means.members else None
    return Shares(values, means.covariance(), means.deals, panel)


def _by_game(run: Run, rows: pd.DataFrame, by: str) -> tuple[Floats, Floats]:
    """Each level's wins and seats in each game."""
    counts = level_counts(run.game, run.manifest, rows, by)
    wins = counts * rows[["win"]].to_numpy()
    shape = (-1, run.manifest.players, counts.shape[1])
    return wins.reshape(shape).sum(axis=1), counts.reshape(shape).sum(axis=1)


def column_for(game: Game, by: str) -> str:
    """Of the results, which `level_counts` reads."""
    return "game" if by in hands_of(game) else by


def level_counts(game: Game, manifest: Manifest, rows: pd.DataFrame, by: str) -> Floats:
    """By row and level: 1 where the seat has it, or for a hand, how many of that card it got."""
    if by in hands_of(game):
        deals = rows["game"].to_numpy() // manifest.games_per_deal
        return dealt_cards(game, manifest.seed, by, deals).astype(float)
    codes = (rows[by] if by == "seat" else rows[by].cat.codes).to_numpy()
    return np.asarray(codes[:, None] == np.arange(len(levels_of(game, by))), float)
