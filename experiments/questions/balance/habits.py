"""What wins? How winners differ from the rest, in their scores, actions and statistics."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd

from experiments.report.contents import Tables
from experiments.results.rerun import labels_of
from experiments.results.review import Review
from experiments.stats.estimate import FEWEST_DEALS, Estimate, Floats, bonferroni
from experiments.stats.gaps import Measures
from experiments.stats.means import ROUNDING, Mean, mean_of, sums_by
from experiments.stats.members import Seating
from meeple_sim import Game
from meeple_sim.engine.features import statistic_columns

_CONTRAST = ["name", "games", "mean", "winners", "rest", "gap", "gap_low", "gap_high", "z", "clear"]


def tables(game: Game, review: Review) -> Tables:
    results = review.results
    seating = review.seating
    players = game.players
    win = results["win"].to_numpy().reshape(-1, players)
    labels = labels_of(game)
    counts = [name for name, levels in game.statistic_columns.items() if not levels]
    return {
        "score_parts": _contrasts(
            {part: results[f"score_{part}"] for part in game.score_part_names}, win, seating
        ),
        "actions": _contrasts(dict(zip(labels, review.uses.T, strict=True)), win, seating),
        "statistics": _contrasts(
            {name: results[name] for name in counts if name in results}, win, seating
        ),
        "outcomes": _outcomes(game, review),
        "breakdowns": _breakdowns(game, review),
    }


def _contrasts(values: dict[str, Any], win: Floats, seating: Seating) -> pd.DataFrame:
    """Winners against the rest, where a tied winner counts partly as each."""
    rows = []
    confidence = bonferroni(len(values))
    cells = np.array([*values.values()], float).reshape(len(values), win.size).T
    found = Measures(cells, seating).gaps(win.ravel(), 1 - win.ravel())
    occurrences = np.nan_to_num(cells).reshape(*win.shape, len(values)).any(axis=1).sum(axis=0)
    for index, (name, winners, rest, variance, games) in enumerate(
        zip(values, *found, strict=True)
    ):
        # Rare things have skewed errors, so both sides must have seen them often enough.
        if not (seen := min(games, occurrences[index])):
            continue
        gap = variance.around(winners - rest)
        error = math.sqrt(variance.total)
        z = gap.value / error if error > ROUNDING else 0.0
        clear = seen >= FEWEST_DEALS and abs(z) > variance.quantile(confidence)
        mean = np.nanmean(cells[:, index])
        rows.append((name, variance.deals, mean, winners, rest, *gap, z, clear))
    return pd.DataFrame(rows, columns=_CONTRAST).astype({"z": float, "clear": bool})


def _mean(review: Review, values: Any, chosen: Any) -> Mean:
    """Of `values` in the `chosen` rows."""
    totals, counts = (sums_by(review.results["game"], each) for each in (values * chosen, chosen))
    return mean_of(totals, counts, review.seating)


def _outcomes(game: Game, review: Review) -> pd.DataFrame:
    """For each level of a statistic that play decides: how often it comes, and how it fares."""
    rows = []
    results = review.results
    everyone = np.ones(len(review.results))
    played = [each for each in game.layout.statistics if each.levels and not each.dealt]
    for name, levels in statistic_columns(played).items():
        for level in levels if name in results else ():
            if (had := (results[name] == level).to_numpy()).any():
                share = _mean(review, had, everyone)
                wins = _mean(review, results["win"], had)
                rows.append((name, level, wins.deals, *share.share(), *wins.share()))
    names = ["name", "level", "games", *Estimate().columns("share"), *Estimate().columns("win")]
    return pd.DataFrame(rows, columns=names)


def _breakdowns(game: Game, review: Review) -> pd.DataFrame:
    """The mean of a statistic for each level of the one that it is `per`."""
    rows = []
    results = review.results
    for statistic in (each for each in game.layout.statistics if each.per):
        for labels in itertools.product(*statistic.axes):
            name, per = ("_".join((each, *labels)) for each in (statistic.name, statistic.per))
            for level in game.statistic_columns[per]:
                had = ((results[per] == level) & results[name].notna()).to_numpy()
                mean = _mean(review, results[name].fillna(0), had)
                rows.append((statistic.name, " ".join(labels), level, mean.deals, *mean.estimate()))
    return pd.DataFrame(rows, columns=["name", "at", "level", "games", *Estimate().columns("mean")])
