"""Runs in which one seat is handed a gift, set against the same games without it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.results.run import Run
from experiments.runner.plan import Plan
from experiments.stats.estimate import SHARE_DIFFERENCE, Estimate, Floats
from experiments.stats.means import Mean, leads
from experiments.stats.members import Seating
from experiments.store.columns import GIFTED
from experiments.store.manifest import GiftRecord
from meeple_sim.engine.gifts import Gift


class Trial(NamedTuple):
    gift: Gift
    round: int  # from 1

    def of(self, baseline: Plan) -> Plan:
        gift = GiftRecord(name=self.gift.name, round=self.round)
        return baseline.with_manifest(gift=gift)


@dataclass(frozen=True)
class Effect:
    """Of a gift, against the same games without it."""

    games: int  # in which the seat could take it
    taken: float  # those, as a share of all
    points: Estimate  # on the seat's lead over its rivals' mean score
    win: Estimate
    members: Sequence[Estimate] = ()  # `points` by each member of a panel alone

    def row(self) -> dict[str, float]:
        counts = {"games": self.games, "taken": self.taken}
        return counts | self.points.columns("points") | self.win.columns("win")


class Block(NamedTuple):
    """Each array is by game and run."""

    points: Floats
    win: Floats
    taken: Floats
    seating: Seating


def effects_of(baseline: Run, runs: Sequence[Run]) -> list[Effect]:
    means = [(Mean(), Mean(SHARE_DIFFERENCE)) for _ in runs]
    for block in gift_blocks(baseline, runs):
        for index, (points, win) in enumerate(means):
            points.add(block.points[:, index], block.taken[:, index], block.seating)
            win.add(block.win[:, index], block.taken[:, index], block.seating)
    return [
        Effect(
            games=points.deals,
            taken=points.deals / baseline.games,
            points=points.estimate(),
            win=win.estimate(),
            members=points.by_member(),
        )
        for points, win in means
    ]


def gift_blocks(baseline: Run, runs: Sequence[Run]) -> Iterator[Block]:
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
        yield Block(points, wins, taken, seating)
