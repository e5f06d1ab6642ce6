"""What wins? How winners differ from the rest, in their scores, actions and statistics."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd

from experiments.report.contents import Tables
from experiments.results.review import Review
from experiments.stats.estimate import FEWEST_DEALS, Estimate, Floats, bonferroni, t_score
from experiments.stats.means import ROUNDING, Mean, Means, mean_of, sums_by
from meeple_sim import Game
from meeple_sim.engine.features import statistic_columns

_CONTRAST = ["name", "games", "mean", "winners", "rest", "gap", "gap_low", "gap_high", "z", "clear"]


def tables(game: Game, review: Review) -> Tables:
    results, players = review.results, game.players
    win = results["win"].to_numpy().reshape(-1, players)
    labels = game.layout.labels or game.action_names
    counts = [name for name, levels in game.statistic_columns.items() if not levels]
    return {
        "score_parts": _contrasts(
            {part: results[f"score_{part}"] for part in game.score_part_names}, win
        ),
        "actions": _contrasts(dict(zip(labels, review.uses.T, strict=True)), win),
        "statistics": _contrasts({name: results[name] for name in counts if name in results}, win),
        "outcomes": _outcomes(game, results),
        "breakdowns": _breakdowns(game, results),
    }


def _contrasts(values: dict[str, Any], win: Floats) -> pd.DataFrame:
    """Winners against the rest, where a tied winner counts partly as each."""
    rows, confidence = [], bonferroni(len(values))
    sides = np.stack([win, 1 - win], axis=2)  # by game, seat and side
    for name, column in values.items():
        cells = np.asarray(column, float).reshape(*win.shape, 1)
        known, cells = ~np.isnan(cells), np.nan_to_num(cells)
        means, counts = Means(2), (known * sides).sum(axis=1)
        means.add((cells * sides).sum(axis=1), counts)
        if not (cells.any() and means.counts.all()):
            continue
        (winners, rest), variance = means.values, means.covariance([[1, -1]]).item()
        gap = Estimate.student(winners - rest, variance, means.deals)
        z = gap.value / math.sqrt(variance) if math.sqrt(variance) > ROUNDING else 0.0
        # Rare things have skewed errors, so both sides must have seen them often enough.
        seen = min(*np.count_nonzero(counts, axis=0), np.count_nonzero(cells.any(axis=1)))
        clear = seen >= FEWEST_DEALS and abs(z) > t_score(confidence, means.deals)
        rows.append((name, means.deals, cells.sum() / known.sum(), winners, rest, *gap, z, clear))
    return pd.DataFrame(rows, columns=_CONTRAST).astype({"z": float, "clear": bool})


def _mean(results: pd.DataFrame, values: Any, chosen: Any) -> Mean:
    """Of `values` in the `chosen` rows."""
    return mean_of(*(sums_by(results["game"], each) for each in (values * chosen, chosen)))


def _outcomes(game: Game, results: pd.DataFrame) -> pd.DataFrame:
    """For each level of a statistic that play decides: how often it comes, and how it fares."""
    rows, everyone = [], np.ones(len(results))
    played = [each for each in game.layout.statistics if each.levels and not each.dealt]
    for name, levels in statistic_columns(played).items():
        for level in levels if name in results else ():
            if (had := (results[name] == level).to_numpy()).any():
                share, wins = _mean(results, had, everyone), _mean(results, results["win"], had)
                rows.append((name, level, wins.deals, *share.share(), *wins.share()))
    names = ["name", "level", "games", *Estimate().columns("share"), *Estimate().columns("win")]
    return pd.DataFrame(rows, columns=names)


def _breakdowns(game: Game, results: pd.DataFrame) -> pd.DataFrame:
    """The mean of a statistic for each level of the one that it is `per`."""
    rows = []
    for statistic in (each for each in game.layout.statistics if each.per):
        for labels in itertools.product(*statistic.axes):
            name, per = ("_".join((each, *labels)) for each in (statistic.name, statistic.per))
            for level in game.statistic_columns[per]:
                had = ((results[per] == level) & results[name].notna()).to_numpy()
                mean = _mean(results, results[name].fillna(0), had)
                rows.append((statistic.name, " ".join(labels), level, mean.deals, *mean.estimate()))
    return pd.DataFrame(rows, columns=["name", "at", "level", "games", *Estimate().columns("mean")])
