"""How the use and the worth of the touched components moved, on the same deals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from experiments.questions.compare.result import SIDES, Change, ComponentChange
from experiments.questions.compare.touched import Component, gift_for, touched
from experiments.questions.shared.components import uses_of
from experiments.questions.shared.gift_runs import Trial, gift_blocks, misplay_of
from experiments.results.review import Review, review
from experiments.results.run import Run, paired
from experiments.runner.plan import Plan
from experiments.stats.estimate import (
    FEWEST_DEALS,
    SHARE_DIFFERENCE,
    UNLIMITED,
    Estimate,
    Floats,
    bonferroni,
)
from experiments.stats.means import Mean, Means
from experiments.stats.members import Seating
from meeple_sim import Game

MOST_VALUED = 3  # components, so that each has enough games to tell
_GIFT_SHARE = 1 / 4  # of the comparison's own games
_REVIEW_SHARE = 1 / 20  # likewise, of those that must be played again to see their actions
_FEWEST_REVIEWED = 500
_MOST_REVIEWED = 5000


class Sums(NamedTuple):
    """A ratio's parts, by game."""

    totals: Floats
    counts: Floats
    seating: Seating


_Sides = Sequence[Sequence[Sums] | None]  # by side, and then by block of games


class Inquiry:
    """Into the components that differ between two rule sets. `tag` ends the names of its runs."""

    def __init__(self, games: Sequence[Game], tag: str) -> None:
        self.components = touched(*games)
        self._players = games[0].players
        gifts = {each: [gift_for(game, each) for game in games] for each in self.components}
        valued = [each for each in gifts if any(gifts[each])]
        self._left_out = valued[MOST_VALUED:]
        self._trials: dict[tuple[Component, str], tuple[str, Trial]] = {}
        for number, component in enumerate(valued[:MOST_VALUED]):
            for side, gift in zip(SIDES, gifts[component], strict=True):
                if gift and gift.rounds:
                    name = f"gift-{number}-{side}{tag}"
                    self._trials[component, side] = name, Trial(gift, gift.rounds[0])

    def plans(self, sides: Mapping[str, Plan]) -> dict[str, Plan]:
        """Gift runs on the first deals of each side's, which serve as their baseline."""
        plans = {}
        for (_, side), (name, trial) in self._trials.items():
            whole = sides[side].manifest.games
            games = int(_GIFT_SHARE * len(SIDES) * whole / len(self._trials))
            games -= games % self._players  # so that each seat has the gift as often
            games = min(max(games, self._players), whole)
            plans[name] = trial.of(sides[side]).with_manifest(games=games)
        return plans

    def measure(
        self, sides: Sequence[Run], runs: Mapping[str, Run], family: int
    ) -> list[ComponentChange]:
        """`family` is how many such inquiries must hold together."""
        if not self.components:
            return []
        sides = paired(sides)
        uses = [_uses(review(run, _reviewed_games(sides))) for run in sides]
        valued = {component for component, _ in self._trials}
        confidence = bonferroni(family * (len(self.components) + len(valued)))
        found = []
        for component, status in self.components.items():
            use = _change([each.get(component) for each in uses], confidence, is_share=True)
            change = ComponentChange(component, status, use, left_out=component in self._left_out)
            if component in valued:
                named = [self._trials.get((component, side)) for side in SIDES]
                points = _points(sides, [each and runs[each[0]] for each in named])
                change = with_worth(change, [it and it[1] for it in named], points, confidence)
            found.append(change)
        return found


def with_worth(
    change: ComponentChange, trials: Sequence[Trial | None], points: _Sides, confidence: float
) -> ComponentChange:
    """`trials` and their `points` are by side, and None on one that lacks the gift."""
    worth = _change(points, confidence, is_share=False)
    misplayed = [
        side
        for side, trial, blocks in zip(SIDES, trials, points, strict=True)
        if trial and misplay_of(trial.gift, _mean(blocks), confidence)
    ]
    agreement = None
    if worth.clear:
        agreement = _both(points).agreement([-1, 1], worth.change.value, confidence)
    number = next(each.round for each in trials if each)
    return replace(change, worth=worth, round=number, agreement=agreement, misplayed=misplayed)


def _reviewed_games(sides: Sequence[Run]) -> int:
    if all(run.manifest.record for run in sides):
        return _MOST_REVIEWED
    return min(max(int(_REVIEW_SHARE * sides[0].games), _FEWEST_REVIEWED), _MOST_REVIEWED)


def _uses(seen: Review) -> dict[Component, list[Sums]]:
    """The players who used each, of those who could."""
    return {
        Component(family.kind, name, owner): [
            Sums((used & owners).sum(axis=1), (could & owners).sum(axis=1), seen.seating)
        ]
        for family in seen.game.layout.components
        for name, owner, owners, used, could in uses_of(seen, family)
    }


def _points(sides: Sequence[Run], gifted: Sequence[Run | None]) -> list[list[Sums] | None]:
    """What the gift adds on each side that has it, a block of games at a time."""
    shortest = paired([*sides, *filter(None, gifted)])[0]
    deals = shortest.games // shortest.manifest.games_per_deal

    def added(baseline: Run, run: Run) -> list[Sums]:
        blocks = gift_blocks(baseline.first_deals(deals), [run.first_deals(deals)])
        return [Sums(each.points[:, 0], each.taken[:, 0], each.seating) for each in blocks]

    return [added(side, run) if run else None for side, run in zip(sides, gifted, strict=True)]


def _mean(blocks: Sequence[Sums] | None) -> Mean:
    mean = Mean()
    for block in blocks or ():
        mean.add(*block)
    return mean


def _both(sides: _Sides) -> Means:
    both = Means(len(SIDES))
    for old, new in zip(sides[0] or (), sides[1] or (), strict=True):
        totals = np.column_stack([old.totals, new.totals])
        both.add(totals, np.column_stack([old.counts, new.counts]), old.seating)
    return both


def _change(sides: _Sides, confidence: float, is_share: bool) -> Change:
    """A side that lacks the component, or in whose games it never came up, has no estimate."""
    means = [_mean(blocks) for blocks in sides]
    before, after = (mean.share() if is_share else mean.estimate() for mean in means)
    if min(mean.deals for mean in means) < FEWEST_DEALS:
        return Change(before, after, Estimate(), Estimate())
    both = _both(sides)
    limits = SHARE_DIFFERENCE if is_share else UNLIMITED
    change = both.combined([-1, 1]).within(limits)
    return Change(before, after, change, both.combined([-1, 1], confidence).within(limits))
