"""What wins? How winners differ from the rest, in their scores, actions and statistics."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.report import wording
from experiments.report.plots import dots, lines
from experiments.results.report import Section
from experiments.results.review import Review
from experiments.stats.means import (
    CONFIDENCE,
    FEWEST_DEALS,
    columns,
    corrected,
    mean_of,
    sums_by,
    t_score,
)
from meeple_sim import Game
from meeple_sim.engine.contract import Statistic
from meeple_sim.engine.features import statistic_columns

_PLOTTED = 12
_NAMED = 3
_MIN_CELL_GAMES = 5  # for a mean to be drawn
_CONTRAST = ["name", "games", "mean", "winners", "rest", "gap", "gap_low", "gap_high", "z", "clear"]


def tables(game: Game, review: Review) -> dict[str, pd.DataFrame]:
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


def _contrasts(values: dict[str, Any], win: NDArray[np.float64]) -> pd.DataFrame:
    """Winners against the rest, where a tied winner counts partly as each."""
    rows, confidence = [], corrected(max(len(values), 1))
    for name, column in values.items():
        cells = np.asarray(column, float).reshape(win.shape)
        known, cells = ~np.isnan(cells), np.nan_to_num(cells)
        sides = [(cells * weight).sum(axis=1) for weight in (win, 1 - win)]
        sizes = [(known * weight).sum(axis=1) for weight in (win, 1 - win)]
        if not (cells.any() and all(size.any() for size in sizes)):
            continue
        winners, rest = (side.sum() / size.sum() for side, size in zip(sides, sizes, strict=True))
        errors = (sides[0] - winners * sizes[0]) / sizes[0].sum()
        errors -= (sides[1] - rest * sizes[1]) / sizes[1].sum()
        games, gap = int(known.any(axis=1).sum()), winners - rest
        error = math.sqrt(np.square(errors).sum() * games / (games - 1)) if games > 1 else math.inf
        margin = t_score(CONFIDENCE, max(games, 2)) * error
        z = gap / error if error > 1e-12 else 0.0
        # Rare things have skewed errors, so both sides must have seen them often enough.
        seen = min(*map(np.count_nonzero, sizes), np.count_nonzero(cells.any(axis=1)))
        clear = seen >= FEWEST_DEALS and abs(z) > t_score(confidence, games)
        mean = cells.sum() / known.sum()
        rows.append((name, games, mean, winners, rest, gap, gap - margin, gap + margin, z, clear))
    return pd.DataFrame(rows, columns=_CONTRAST).astype({"z": float, "clear": bool})


def _by_game(results: pd.DataFrame, values: Any) -> NDArray[np.float64]:
    return sums_by(results["game"], values)


def _outcomes(game: Game, results: pd.DataFrame) -> pd.DataFrame:
    """For each level of a statistic that play decides: how often it comes, and how it fares."""
    rows = []
    played = [each for each in game.layout.statistics if each.levels and not each.dealt]
    for name, levels in statistic_columns(played).items():
        for level in levels if name in results else ():
            if (had := (results[name] == level).to_numpy()).any():
                counts = _by_game(results, had)
                wins = mean_of(_by_game(results, had * results["win"]), counts)
                rows.append(
                    {"name": name, "level": level, "games": wins.deals}
                    | mean_of(counts, game.players).row("share", share=True)
                    | wins.row("win", share=True)
                )
    names = ["name", "level", "games", *columns("share", 0, 0, 0), *columns("win", 0, 0, 0)]
    return pd.DataFrame(rows, columns=names)


def _breakdowns(game: Game, results: pd.DataFrame) -> pd.DataFrame:
    """The mean of a statistic for each level of the one that it is `per`."""
    rows = []
    for statistic in (each for each in game.layout.statistics if each.per):
        for labels in itertools.product(*statistic.axes):
            name, per = ("_".join((each, *labels)) for each in (statistic.name, statistic.per))
            for level in game.statistic_columns[per]:
                had = ((results[per] == level) & results[name].notna()).to_numpy()
                mean = mean_of(
                    _by_game(results, had * results[name].fillna(0)), _by_game(results, had)
                )
                row = {"name": statistic.name, "at": " ".join(labels), "level": level}
                rows.append(row | {"games": mean.deals} | mean.row("mean"))
    return pd.DataFrame(rows, columns=["name", "at", "level", "games", *columns("mean", 0, 0, 0)])


def findings(agent: str, found: dict[str, pd.DataFrame]) -> list[str]:
    parts, actions = found["score_parts"], _most_telling(found["actions"]).query("clear")
    if not (parts["gap"] > 0).any():
        return []
    part = parts.loc[parts["gap"].idxmax()]
    text = (
        f"With {agent}, winners gain most in {wording.spoken(part['name'])}, by "
        f"{wording.number(*wording.estimate(part, 'gap'), '.1f')} points over {part.games:,} games"
    )
    for word, rows in (("more", actions.query("gap > 0")), ("less", actions.query("gap < 0"))):
        if len(rows):
            text += f"; they use {wording.joined(map(repr, rows['name'][:_NAMED]))} {word}"
    return [f"{text}. That is correlation, not cause."]


def _most_telling(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("z", key=abs, ascending=False, kind="stable")


def section(game: Game, agent: str, found: dict[str, pd.DataFrame]) -> Section:
    parts, actions = found["score_parts"], _most_telling(found["actions"])[:_PLOTTED]
    plots = [
        dots(name, table, "name", "gap", f"{label}: winners less the rest", line=0)
        for name, table, label in (
            ("score_parts", parts, "Points"),
            ("actions", actions, "Uses a game"),
        )
        if len(table)
    ]
    folded = [Section("Actions that differ most", table=_shown(actions, "Action"))]
    plain = [each.name for each in game.layout.statistics if not each.axes]
    numbers = found["statistics"]
    folded.append(
        Section(
            "The game's own figures", table=_shown(numbers[numbers["name"].isin(plain)], "Figure")
        )
    )
    for statistic in game.layout.statistics:
        folded += _detail(statistic, found)
    return Section(
        "What wins?",
        [f"How winners differ from the rest when {agent} plays every seat."],
        plots,
        _shown(parts, "Score part"),
        "All of this is correlation: a habit of winners may follow from leading. To test one, ban "
        "it with 'meeple ablate'. The report's tables hold every figure, for every agent.",
        folded=[each for each in folded if any(each.table.values())],
    )


def _shown(table: pd.DataFrame, heading: str) -> dict[str, list[str]]:
    return {
        heading: list(table["name"]),
        "Winners": [f"{value:,.2f}" for value in table["winners"]],
        "The rest": [f"{value:,.2f}" for value in table["rest"]],
        "Difference": wording.column(table, "gap", form="+,.2f"),
    }


def _detail(statistic: Statistic, found: dict[str, pd.DataFrame]) -> list[Section]:
    title, names = wording.spoken(statistic.name).capitalize(), list(statistic_columns([statistic]))
    if statistic.per:
        return [_breakdown(statistic, title, found["breakdowns"].query("name == @statistic.name"))]
    if statistic.levels:
        rows = found["outcomes"][found["outcomes"]["name"].isin(names)]
        table = {
            title: [
                f"{name}: {level}" if statistic.axes else level
                for name, level in zip(rows["name"], rows["level"], strict=True)
            ],
            "Share of players": wording.column(rows, "share", wording.share),
            "Their win share": wording.column(rows, "win", wording.share),
        }
        return [Section(title, table=table)]
    rows = found["statistics"][found["statistics"]["name"].isin(names)]
    return [Section(f"{title}, one by one", table=_shown(rows, title))] if statistic.axes else []


def _breakdown(statistic: Statistic, title: str, rows: pd.DataFrame) -> Section:
    places = list(dict.fromkeys(rows["at"]))
    table: dict[str, list[str]] = {statistic.per.capitalize(): list(dict.fromkeys(rows["level"]))}
    for at in places:
        table[at] = wording.column(rows[rows["at"] == at], "mean", form=",.0f")
    plots = []
    if all(at.isdecimal() for at in places):  # such as rounds
        drawn = rows[rows["games"] >= _MIN_CELL_GAMES].astype({"at": int})
        labels = (statistic.along.capitalize(), f"Mean {title.lower()}")
        plots = [lines(statistic.name, drawn, "at", "mean", labels, "level")] if len(drawn) else []
    return Section(f"{title} by {statistic.per} and {statistic.along}", plots=plots, table=table)
