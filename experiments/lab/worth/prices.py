"""What the players paid for things, in the games without a gift."""

from collections.abc import Sequence

from experiments.lab.worth.trials import Trial
from experiments.results.run import Run
from experiments.stats.estimate import Estimate
from experiments.stats.means import mean_of, sums_by


def prices_paid(baseline: Run, trials: Sequence[Trial]) -> dict[tuple[str, int], Estimate]:
    """By item and round, from the run's first block of games. One that never sold is left out."""
    wanted = {(trial.gift.item, trial.round) for trial in trials if trial.gift.item}
    if not wanted:
        return {}
    _, seating = next(baseline.seated_frames([]))
    games = len(seating.deal)
    sales = baseline.events(range(games)).dropna(subset=["item", "price"])
    return {
        (str(item), number): mean_of(
            sums_by(own["game"], own["price"], games),
            sums_by(own["game"], own["price"].notna(), games),
            seating,
        ).estimate()
        for (item, number), own in sales.groupby(["item", "round"], observed=True)
        if (item, number) in wanted
    }
