"""Runs in which one seat is handed a gift, set against the same games without it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.results.run import Run
from experiments.runner.plan import Plan
from experiments.stats.estimate import FEWEST_DEALS, SHARE_DIFFERENCE, Estimate, Floats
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
    misplay: Estimate | None = None  # see `misplay_of`

    def row(self) -> dict[str, float]:
        counts = {"games": self.games, "taken": self.taken}
        return counts | self.points.columns("points") | self.win.columns("win")


class Block(NamedTuple):
    """Each array is by game and run."""

    points: Floats
    win: Floats
    taken: Floats
    seating: Seating


def misplay_of(gift: Gift, points: Mean, confidence: float) -> Estimate | None:
    """Its worth, if that is clearly below zero though it could have been ignored.

    That is a finding about the agent, so the interval takes a panel as it is.
    """
    if not gift.ignorable or points.deals < FEWEST_DEALS:
        return None
    luck = points.variance().games
    found = Estimate.student(points.values.item(), luck, points.deals, confidence)
    return found if found.high < 0 else None


def effects_of(
    baseline: Run, runs: Sequence[Run], gifts: Sequence[Gift], confidence: float
) -> list[Effect]:
    """`gifts` are those of the `runs`, and `confidence` is for calling one misplayed."""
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
            misplay=misplay_of(gift, points, confidence),
        )
        for gift, (points, win) in zip(gifts, means, strict=True)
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
