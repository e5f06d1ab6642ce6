"""How the use and the worth of the touched components moved, on the same deals."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from experiments.questions.compare.result import SIDES, Change, ComponentChange
from experiments.questions.compare.touched import Component, gift_for, touched
from experiments.questions.shared.components import uses_of
from experiments.questions.shared.gift_runs import Trial, gift_blocks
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


class _Sums(NamedTuple):
    """A ratio's parts, by game."""

    totals: Floats
    counts: Floats
    seating: Seating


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
            worth = None
            number = None
            if component in valued:
                trials = [self._trials.get((component, side)) for side in SIDES]
                gifted = [each and runs[each[0]] for each in trials]
                worth = _change(_points(sides, gifted), confidence, is_share=False)
                number = next(each[1].round for each in trials if each)
            left_out = component in self._left_out
            found.append(ComponentChange(component, status, use, worth, number, left_out))
        return found


def _reviewed_games(sides: Sequence[Run]) -> int:
    if all(run.manifest.record for run in sides):
        return _MOST_REVIEWED
    return min(max(int(_REVIEW_SHARE * sides[0].games), _FEWEST_REVIEWED), _MOST_REVIEWED)


def _uses(seen: Review) -> dict[Component, list[_Sums]]:
    """The players who used each, of those who could."""
    return {
        Component(family.kind, name, owner): [
            _Sums((used & owners).sum(axis=1), (could & owners).sum(axis=1), seen.seating)
        ]
        for family in seen.game.layout.components
        for name, owner, owners, used, could in uses_of(seen, family)
    }


def _points(sides: Sequence[Run], gifted: Sequence[Run | None]) -> list[list[_Sums] | None]:
    """What the gift adds on each side that has it, a block of games at a time."""
    shortest = paired([*sides, *filter(None, gifted)])[0]
    deals = shortest.games // shortest.manifest.games_per_deal

    def added(baseline: Run, run: Run) -> list[_Sums]:
        blocks = gift_blocks(baseline.first_deals(deals), [run.first_deals(deals)])
        return [_Sums(each.points[:, 0], each.taken[:, 0], each.seating) for each in blocks]

    return [added(side, run) if run else None for side, run in zip(sides, gifted, strict=True)]


def _change(sides: Sequence[Sequence[_Sums] | None], confidence: float, is_share: bool) -> Change:
    """A side that lacks the component, or in whose games it never came up, has no estimate."""
    means = [Mean(), Mean()]
    for mean, blocks in zip(means, sides, strict=True):
        for block in blocks or ():
            mean.add(*block)
    before, after = (mean.share() if is_share else mean.estimate() for mean in means)
    if min(mean.deals for mean in means) < FEWEST_DEALS:
        return Change(before, after, Estimate(), Estimate())
    both = Means(len(SIDES))
    for old, new in zip(sides[0] or (), sides[1] or (), strict=True):
        totals = np.column_stack([old.totals, new.totals])
        both.add(totals, np.column_stack([old.counts, new.counts]), old.seating)
    limits = SHARE_DIFFERENCE if is_share else UNLIMITED
    change = both.combined([-1, 1]).within(limits)
    return Change(before, after, change, both.combined([-1, 1], confidence).within(limits))
