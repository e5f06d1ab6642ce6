"""What the players paid for things, in the games without a gift."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from experiments.questions.worth.trials import Trial
from experiments.results.run import Run
from experiments.stats.estimate import Estimate, Floats
from experiments.stats.means import mean_of, sums_by
from experiments.stats.members import Seating


class Sales(NamedTuple):
    """Of one item in one round, by game. They cover the baseline's first block of games."""

    paid: Floats
    sold: Floats
    seating: Seating

    def price(self) -> Estimate:
        return mean_of(*self).estimate()


def sales_of(baseline: Run, trials: Mapping[str, Trial]) -> dict[str, Sales]:
    """For those of `trials` whose gift was ever bought in their round."""
    priced = {name: trial for name, trial in trials.items() if trial.gift.item}
    if not priced:
        return {}
    _, seating = next(baseline.seated_frames([]))
    games = len(seating.deal)
    found = {}
    bought = pd.concat(
        events.dropna(subset=["item", "price"]) for events in baseline.stream_events(range(games))
    )
    for name, (gift, number) in priced.items():
        own = bought[(bought["item"] == gift.item) & (bought["round"] == number)]
        if len(own):
            paid, count = (sums_by(own["game"], x, games) for x in (own["price"], [1] * len(own)))
            found[name] = Sales(paid, count, seating)
    return found
