"""How some players differ from others in all that play decides, and which gaps tell most."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.report.column_words import level_name
from experiments.results.rerun import labels_of
from experiments.results.review import Review
from experiments.stats.estimate import Estimate, Floats
from meeple_sim import Game
from meeple_sim.engine.features import statistic_columns

# The kinds of measure.
SCORE = "score"
PART = "score part"
ACTION = "action"
STATISTIC = "statistic"

# Actions and statistics, for one group of players.
_NAMED = 8
_CANDIDATES = 60
_ACTION_WEIGHT = 0.8  # a statistic has the game's own words, so it leads an action that is as large
_SMALLEST_EFFECT = 0.1  # in standard deviations, for a gap to be named
_SAME_FACT = 0.7  # the correlation from which two measures tell one fact
_RELATED = 0.1  # that from which they do, if one is always a part of the other
_LEAST_NEWS = 0.5  # of its gap, that must be left once the gaps named before it are allowed for
_ROUNDING = 1e-9

Measure = tuple[str, str]  # kind and name


@dataclass(frozen=True)
class Gap:
    """Between the means of two groups of players, in one measure."""

    kind: str
    name: str
    games: int
    mean: float
    others: float
    gap: Estimate
    corrected: Estimate  # `gap`, with the interval that holds for all that were tried together
    effect: float  # the gap in standard deviations of the measure
    clear: bool
    named: int = 0  # its place among the distinct facts that tell most, from 1


def measures_of(seen: Review) -> Iterator[tuple[Measure, Floats]]:
    """All that play decides. Of two that tie, the earlier is named."""
    game = seen.game
    results = seen.results
    yield (SCORE, SCORE), results["score"].to_numpy(float)
    for part in game.score_part_names:
        yield (PART, part), results[f"score_{part}"].to_numpy(float)
    played = statistic_columns([each for each in game.layout.statistics if not each.dealt])
    for name, levels in played.items():
        if name in results and not levels:  # an older run may lack a column
            yield (STATISTIC, name), results[name].to_numpy(float)
        for level in levels if name in results else ():
            yield (STATISTIC, level_name(name, level)), (results[name] == level).to_numpy(float)
    for name, labels in _families(labels_of(game)).items():
        yield (ACTION, name), seen.uses[:, labels].sum(axis=1, dtype=float)


def varies(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known) and known.min() < known.max())


def _families(labels: list[str]) -> dict[str, list[int]]:
    """Each label, and each pattern such as ``gather fruit *`` that gathers several."""
    families = defaultdict[str, list[int]](list)
    for index, label in enumerate(labels):
        words = label.split()
        for name in (*(" ".join([*words[:count], "*"]) for count in range(1, len(words))), label):
            families[name].append(index)
    # Of names for the same labels, the last made is the most exact.
    return {name: list(own) for own, name in {tuple(v): k for k, v in families.items()}.items()}


def with_facts_named(
    game: Game, gaps: Sequence[Gap], values: Floats, own: Floats, obvious: tuple[str, ...] = ()
) -> list[Gap]:
    """Forward selection, by effect. A measure is passed over if it repeats those before it.

    `values` has a column for each gap, and `own` marks the first group's rows. A measure whose
    name has one of the `obvious` endings is never named.
    """
    order = _candidates(game, gaps, obvious)
    values = values[:, order]
    effects = np.array([gaps[index].effect for index in order])
    correlation = _correlation(values, own > 0)
    chosen: list[int] = []
    for index, effect in enumerate(effects):
        shared = correlation[chosen, index]
        slopes = np.linalg.lstsq(correlation[np.ix_(chosen, chosen)], shared)[0]
        news = 1 - slopes @ effects[chosen] / effect
        # As a cheese of one age is part of all cheeses.
        column = values[:, [index]]
        before = values[:, chosen]
        nested = (column <= before).all(axis=0) | (column >= before).all(axis=0)
        nested &= (shared > _RELATED) & (effects[chosen] * effect > 0)
        repeats = (abs(shared) >= _SAME_FACT) | nested
        if len(chosen) < _NAMED and not repeats.any() and news >= _LEAST_NEWS:
            chosen.append(index)
    places = {order[index]: place for place, index in enumerate(chosen, 1)}
    return [replace(gap, named=places.get(index, 0)) for index, gap in enumerate(gaps)]


def _candidates(game: Game, gaps: Sequence[Gap], obvious: tuple[str, ...]) -> list[int]:
    """The indices of the clear actions and statistics, the largest effect first."""
    refusals = set(game.layout.refusals)  # not doing a thing says less than what is done instead
    refusals |= {f"{label.split()[0]} *" for label in refusals}
    weights = {}
    for index, gap in enumerate(gaps):
        is_action = gap.kind == ACTION and gap.name not in refusals
        is_news = gap.clear and not gap.name.endswith(obvious)
        if is_news and (is_action or gap.kind == STATISTIC) and abs(gap.effect) >= _SMALLEST_EFFECT:
            weights[index] = round(abs(gap.effect) * (_ACTION_WEIGHT if is_action else 1), 6)
    return sorted(weights, key=lambda index: -weights[index])[:_CANDIDATES]


def _correlation(values: Floats, own: NDArray[np.bool_]) -> Floats:
    """Within each of the two groups, since their gaps alone would link any two measures.

    Two that the group wholly decides count as one. A missing value counts as the mean.
    """
    frame = pd.DataFrame(values)
    centred = (frame - frame.groupby(own).transform("mean")).fillna(0).to_numpy()
    lengths = np.linalg.norm(centred, axis=0)
    fixed = lengths < _ROUNDING
    scaled = centred / np.where(fixed, np.inf, lengths)
    return np.asarray(scaled.T @ scaled + np.outer(fixed, fixed))
