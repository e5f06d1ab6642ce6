"""What the gifts of one round did, against the same games without them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.questions.worth.prices import Sales
from experiments.results.run import Run
from experiments.stats.estimate import SHARE_DIFFERENCE, Floats
from experiments.stats.means import Mean, Means, leads
from experiments.stats.members import Seating
from experiments.store.columns import GIFTED


class Effect(NamedTuple):
    """Of one gift, over the games in which the seat could take it."""

    points: Mean  # on the seat's lead over its rivals' mean score
    win: Mean


class _Block(NamedTuple):
    """Each array is by game and run."""

    points: Floats
    win: Floats
    taken: Floats
    seating: Seating


def effects_of(baseline: Run, runs: Sequence[Run]) -> list[Effect]:
    effects = [Effect(Mean(), Mean(SHARE_DIFFERENCE)) for _ in runs]
    for points, win, taken, seating in _blocks(baseline, runs):
        for index, effect in enumerate(effects):
            effect.points.add(points[:, index], taken[:, index], seating)
            effect.win.add(win[:, index], taken[:, index], seating)
    return effects


def joint_means(baseline: Run, runs: Sequence[Run], sales: Sequence[Sales]) -> Means:
    """Each run's points and then each price, for comparisons that count the luck they share."""
    means = Means(len(runs) + len(sales))
    for number, (points, _, taken, seating) in enumerate(_blocks(baseline, runs)):
        none = np.zeros(len(points))
        paid = [none if number else each.paid for each in sales]
        counts = [none if number else each.sold for each in sales]
        means.add(np.column_stack([points, *paid]), np.column_stack([taken, *counts]), seating)
    return means


def _blocks(baseline: Run, runs: Sequence[Run]) -> Iterator[_Block]:
    players = baseline.manifest.players

    def by_seat(rows: pd.DataFrame, name: str) -> Floats:
        return np.asarray(rows[name], float).reshape(-1, players)

    gifted = (run.frames(["score", "win", GIFTED]) for run in runs)
    for (before, seating), *frames in zip(
        baseline.seated_frames(["score", "win"]), *gifted, strict=True
    ):
        columns = []
        for after in frames:
            score, win = (by_seat(after, name) - by_seat(before, name) for name in ("score", "win"))
            taker = by_seat(after, GIFTED)
            columns.append([(values * taker).sum(axis=1) for values in (leads(score), win, 1)])
        points, wins, taken = np.transpose(columns, (1, 2, 0))
        yield _Block(points, wins, taken, seating)
