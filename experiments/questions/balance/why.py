"""Why is it unfair? How the players of each seat or dealt level differ from the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.questions.balance.page.why import (
    ACTION,
    PART,
    SCORE,
    STATISTIC,
    explained,
    level_name,
)
from experiments.questions.shared.factors import level_counts, levels_of
from experiments.questions.shared.shares import MANY_LEVELS
from experiments.results.hands import hands_of
from experiments.results.rerun import labels_of
from experiments.results.review import Review
from experiments.stats.estimate import CONFIDENCE, FEWEST_DEALS, Estimate, Floats, bonferroni
from experiments.stats.gaps import Measures
from experiments.stats.verdicts import Split
from meeple_sim import Game
from meeple_sim.engine.features import statistic_columns

# Actions and statistics, for one level.
_NAMED = 8
_CANDIDATES = 60
_ACTION_WEIGHT = 0.8  # a statistic has the game's own words, so it leads an action that is as large
_SMALLEST_EFFECT = 0.1  # in standard deviations, for a gap to be named
_SAME_FACT = 0.7  # the correlation from which two measures tell one fact
_RELATED = 0.1  # that from which they do, if one is always a part of the other
_LEAST_NEWS = 0.5  # of its gap, that must be left once the gaps named before it are allowed for
_ROUNDING = 1e-9
_COLUMNS = {
    **{"by": str, "level": object, "kind": str, "name": str, "games": int},
    **dict.fromkeys(["mean", "others", *Estimate().columns("gap")], float),
    **dict.fromkeys(["corrected_low", "corrected_high", "effect"], float),
    **{"clear": bool, "named": int},
}

Measure = tuple[str, str]  # kind and name


def gaps(seen: Review, splits: Iterable[Split]) -> pd.DataFrame:
    """A row for every measure and level, of each factor that has a level to explain.

    Of a factor with many levels, such as a deck, it has only those to explain.
    ``effect`` is the gap in standard deviations of the measure, and ``named`` its place among the
    distinct facts that tell most about that level, or 0.
    """
    wanted = explained(splits)
    columns = {key: each for key, each in measures_of(seen) if varies(each)} if wanted else {}
    if not columns:
        return pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    values = np.column_stack(list(columns.values()))
    # A measure that few players have tells of few, so its gap counts for less.
    spreads = np.nanstd(values, axis=0) / np.sqrt((~np.isnan(values)).mean(axis=0))
    measures = Measures(values, seen.seating)
    hands = hands_of(seen.game)
    common = np.count_nonzero(np.nan_to_num(values), axis=0) >= FEWEST_DEALS
    comparisons = len(columns) * sum(len(levels_of(seen.game, by)) for by in wanted)
    confidences = (CONFIDENCE, bonferroni(comparisons))
    tables = []
    for by, to_explain in wanted.items():
        weights = level_counts(seen.game, seen.manifest, seen.results, by)
        for level, own in zip(levels_of(seen.game, by), weights.T, strict=True):
            if level not in to_explain and weights.shape[1] > MANY_LEVELS:
                continue
            found = measures.gaps(own, weights.sum(axis=1) - own)
            rows = []
            for key, mean, others, variance, games in zip(columns, *found, strict=True):
                gap, (_, *corrected) = (
                    variance.around(mean - others, each) for each in confidences
                )
                rows.append((by, level, *key, games, mean, others, *gap, *corrected))
            table = pd.DataFrame(rows, columns=list(_COLUMNS)[:-3]).astype({"level": object})
            table["effect"] = table["gap"] / spreads
            apart = (table["corrected_low"] > _ROUNDING) | (table["corrected_high"] < -_ROUNDING)
            table["clear"] = apart & common & (table["games"] >= FEWEST_DEALS)
            table["named"] = 0
            if level in to_explain:
                # That a card's holder plays that card is no news.
                obvious = table["name"].str.endswith((f" {level}", f"_{level}")) & (by in hands)
                telling = table.assign(clear=table["clear"] & ~obvious)
                table["named"] = distinct_facts(seen.game, telling, values, own)
            tables.append(table[table["games"] > 0])
    return pd.concat(tables, ignore_index=True)


def varies(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known) and known.min() < known.max())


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


def _families(labels: list[str]) -> dict[str, list[int]]:
    """Each label, and each pattern such as ``gather fruit *`` that gathers several."""
    families = defaultdict[str, list[int]](list)
    for index, label in enumerate(labels):
        words = label.split()
        for name in (*(" ".join([*words[:count], "*"]) for count in range(1, len(words))), label):
            families[name].append(index)
    # Of names for the same labels, the last made is the most exact.
    return {name: list(own) for own, name in {tuple(v): k for k, v in families.items()}.items()}


def distinct_facts(
    game: Game, table: pd.DataFrame, values: Floats, own: Floats
) -> NDArray[np.int64]:
    """Forward selection, by effect. A measure is passed over if it repeats those before it."""
    refusals = set(game.layout.refusals)  # not doing a thing says less than what is done instead
    refusals |= {f"{label.split()[0]} *" for label in refusals}
    is_action = table["kind"] == ACTION
    wanted = (table["kind"] == STATISTIC) | (is_action & ~table["name"].isin(refusals))
    wanted &= table["clear"] & (table["effect"].abs() >= _SMALLEST_EFFECT)
    weight = table["effect"].abs() * np.where(is_action, _ACTION_WEIGHT, 1)
    order = weight[wanted].round(6).sort_values(ascending=False, kind="stable").index[:_CANDIDATES]
    values = values[:, order]
    effects = table["effect"].to_numpy()[order]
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
    places = np.zeros(len(table), int)
    places[order[chosen]] = np.arange(len(chosen)) + 1
    return places


def _correlation(values: Floats, own: NDArray[np.bool_]) -> Floats:
    """Within the level and within the others, since its gaps alone would link any two measures.

    Two that the level wholly decides count as one. A missing value counts as the mean.
    """
    frame = pd.DataFrame(values)
    centred = (frame - frame.groupby(own).transform("mean")).fillna(0).to_numpy()
    lengths = np.linalg.norm(centred, axis=0)
    fixed = lengths < _ROUNDING
    scaled = centred / np.where(fixed, np.inf, lengths)
    return np.asarray(scaled.T @ scaled + np.outer(fixed, fixed))
