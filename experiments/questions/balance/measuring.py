"""From a review of the games: why some players are ahead, what wins, and whether it is tense."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from experiments.questions.balance.result import (
    Breakdown,
    Contrast,
    Level,
    Outcome,
    Play,
    Round,
    Tension,
)
from experiments.questions.shared import verdicts
from experiments.questions.shared.components import usage_in
from experiments.questions.shared.factors import level_counts, levels_of
from experiments.questions.shared.gaps import Gap, measures_of, varies, with_facts_named
from experiments.questions.shared.shares import MANY_LEVELS
from experiments.results.hands import hands_of
from experiments.results.rerun import NOBODY, labels_of
from experiments.results.review import Review
from experiments.stats.estimate import FEWEST_DEALS, Estimate, bonferroni
from experiments.stats.gaps import Measures
from experiments.stats.means import ROUNDING, Mean, mean_of, sums_by
from experiments.stats.verdicts import Split
from meeple_sim.engine.features import statistic_columns


def measure(seen: Review, splits: Iterable[Split]) -> Play:
    """`splits` are the verdicts on the run that was reviewed."""
    game = seen.game
    results = seen.results
    parts = {part: results[f"score_{part}"] for part in game.score_part_names}
    actions = dict(zip(labels_of(game), seen.uses.T, strict=True))
    numbers = [name for name, levels in game.statistic_columns.items() if not levels]
    statistics = {name: results[name] for name in numbers if name in results}
    rounds = _by_round(seen)
    games = _by_game(seen, rounds)
    return Play(
        score_parts=list(_contrasts(seen, parts)),
        actions=list(_contrasts(seen, actions)),
        statistics=list(_contrasts(seen, statistics)),
        outcomes=list(_outcomes(seen)),
        breakdowns=list(_breakdowns(seen)),
        tension=Tension(**{name: _game_mean(seen, games[name]) for name in games}),
        rounds=list(_rounds(seen, rounds)),
        games=games,
        gaps=_gaps(seen, to_explain(splits)),
        components=usage_in(seen),
    )


def to_explain(splits: Iterable[Split]) -> dict[str, list[Level]]:
    """By factor, the worst first: every unfair level, and the worst undecided one with an edge."""
    wanted = {}
    for split in sorted(splits, key=verdicts.severity):
        if split.verdict == "unfair":
            wanted[split.by] = verdicts.beyond(split)
        elif split.verdict == "undecided" and split.side(level := verdicts.worst(split)):
            return wanted | {split.by: [level]}
    return wanted


def _gaps(seen: Review, wanted: Mapping[str, list[Level]]) -> dict[tuple[str, Level], list[Gap]]:
    """For each level of the `wanted` factors; or of one with many, such as a deck, those wanted."""
    game = seen.game
    columns = {key: each for key, each in measures_of(seen) if varies(each)} if wanted else {}
    if not columns:
        return {}
    values = np.column_stack(list(columns.values()))
    # A measure that few players have tells of few, so its gap counts for less.
    spreads = np.nanstd(values, axis=0) / np.sqrt((~np.isnan(values)).mean(axis=0))
    occurrences = np.count_nonzero(np.nan_to_num(values), axis=0)
    measures = Measures(values, seen.seating)
    confidence = bonferroni(len(columns) * sum(len(levels_of(game, by)) for by in wanted))
    found: dict[tuple[str, Level], list[Gap]] = {}
    for by, explained in wanted.items():
        weights = level_counts(game, seen.manifest, seen.results, by)
        for level, own in zip(list[Level](levels_of(game, by)), weights.T, strict=True):
            if level not in explained and weights.shape[1] > MANY_LEVELS:
                continue
            gaps = []
            between = measures.gaps(own, weights.sum(axis=1) - own)
            for (kind, name), spread, times, mean, others, variance, games in zip(
                columns, spreads, occurrences, *between, strict=True
            ):
                gap = variance.around(mean - others)
                corrected = variance.around(gap.value, confidence)
                is_apart = max(corrected.low, -corrected.high) > ROUNDING
                clear = is_apart and min(times, games) >= FEWEST_DEALS
                effect = gap.value / spread
                gaps.append(Gap(kind, name, games, mean, others, gap, corrected, effect, clear))
            if level in explained:
                # That a card's holder plays that card is no news.
                obvious = (f" {level}", f"_{level}") if by in hands_of(game) else ()
                gaps = with_facts_named(game, gaps, values, own, obvious)
            found[by, level] = [gap for gap in gaps if gap.games]
    return found


def _contrasts(seen: Review, values: Mapping[str, ArrayLike]) -> Iterator[Contrast]:
    win = seen.results["win"].to_numpy()
    confidence = bonferroni(len(values))
    cells = np.array([*values.values()], float).reshape(len(values), len(win)).T
    found = Measures(cells, seen.seating).gaps(win, 1 - win)
    shape = (len(seen.seating.deal), seen.game.players, len(values))
    occurrences = np.nan_to_num(cells).reshape(shape).any(axis=1).sum(axis=0)
    for name, column, times, winners, rest, variance, games in zip(
        values, cells.T, occurrences, *found, strict=True
    ):
        # Rare things have skewed errors, so both sides must have seen them often enough.
        if not (fewest := min(games, times)):
            continue
        gap = variance.around(winners - rest)
        error = math.sqrt(variance.total)
        z = gap.value / error if error > ROUNDING else 0.0
        clear = fewest >= FEWEST_DEALS and abs(z) > variance.quantile(confidence)
        yield Contrast(name, variance.deals, np.nanmean(column), winners, rest, gap, z, clear)


def _seat_mean(seen: Review, values: ArrayLike, chosen: ArrayLike) -> Mean:
    """Of `values` in the `chosen` rows."""
    game = seen.results["game"]
    return mean_of(sums_by(game, np.multiply(values, chosen)), sums_by(game, chosen), seen.seating)


def _outcomes(seen: Review) -> Iterator[Outcome]:
    results = seen.results
    everyone = np.ones(len(results))
    played = [each for each in seen.game.layout.statistics if each.levels and not each.dealt]
    for name, levels in statistic_columns(played).items():
        for level in levels if name in results else ():
            if (had := (results[name] == level).to_numpy()).any():
                share = _seat_mean(seen, had, everyone)
                wins = _seat_mean(seen, results["win"], had)
                yield Outcome(name, level, wins.deals, share.share(), wins.share())


def _breakdowns(seen: Review) -> Iterator[Breakdown]:
    results = seen.results
    for statistic in (each for each in seen.game.layout.statistics if each.per):
        for labels in itertools.product(*statistic.axes):
            name = "_".join((statistic.name, *labels))
            per = "_".join((statistic.per, *labels))
            at = " ".join(labels)
            for level in seen.game.statistic_columns[per]:
                had = ((results[per] == level) & results[name].notna()).to_numpy()
                mean = _seat_mean(seen, results[name].fillna(0), had)
                yield Breakdown(statistic.name, at, level, mean.deals, mean.estimate())


def _by_round(seen: Review) -> pd.DataFrame:
    """A row for each round of each game."""
    rounds = seen.rounds.copy()
    games = rounds.groupby("game")
    # The lead changes when a sole leader is not the last sole leader.
    held = rounds["leader"].where(rounds["leader"] != NOBODY).groupby(rounds["game"]).ffill()
    before = held.groupby(rounds["game"]).shift()
    rounds["lead_change"] = before.notna() & (held != before)
    winners = games["leaders"].transform("last")
    rounds["comeback"] = (rounds["leaders"] & winners) == 0
    rounds["length"] = games["round"].transform("max")
    return rounds


def _by_game(seen: Review, rounds: pd.DataFrame) -> pd.DataFrame:
    half_time = rounds[rounds["round"] == (rounds["length"] + 1) // 2].set_index("game")
    scores = np.sort(seen.results["score"].to_numpy().reshape(-1, seen.game.players))
    columns = {
        "rounds": rounds.groupby("game")["round"].max(),
        "decisions": seen.results.groupby("game")["decisions"].sum(),
        "margin": scores[:, -1] - scores[:, -2],
        "lead_changes": rounds.groupby("game")["lead_change"].sum(),
        "comeback": half_time["comeback"],
    }
    return pd.DataFrame(columns)


def _rounds(seen: Review, rounds: pd.DataFrame) -> Iterator[Round]:
    for number, rows in rounds.set_index("game").groupby("round"):
        lead_change = _game_mean(seen, rows["lead_change"])
        yield Round(number, len(rows), lead_change, _game_mean(seen, rows["comeback"]))


def _game_mean(seen: Review, values: pd.Series) -> Estimate:
    """`values` are by game, and leave out any game that has none."""
    games = len(seen.seating.deal)
    totals = sums_by(values.index, values, games)
    mean = mean_of(totals, np.bincount(values.index, minlength=games), seen.seating)
    return mean.share() if values.dtype == bool else mean.estimate()
