"""Why a seat or a dealt level has its edge, in words and plots."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from experiments.report import verdicts, wording
from experiments.report.contents import Section
from experiments.report.plots import Dots
from experiments.report.verdicts import named
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split
from meeple_sim import Game

SCORE, PART, ACTION, STATISTIC = "score", "score part", "action", "statistic"
_FACTS, _PARTS = 3, 2  # that a paragraph names
_LEAST_PART = 0.25  # of the largest part's gap, for another to be named
_NOTE = (
    "From {:,} games. Seats and deals are random, so they cause these gaps, but which gap wins the "
    "games is not proved: ban an action with `meeple ablate`, or change a rule with `meeple "
    "compare`. A gap is named only if it is clear after a correction for all that were tried. The "
    "table `gaps` holds every one."
)


def level_name(column: str, level: str) -> str:
    """Of the measure that is 1 where a statistic has this level."""
    return f"{column}: {level}"


def explained(splits: Iterable[Split]) -> dict[str, list[Any]]:
    """By factor, the worst first: every unfair level, and the worst undecided one with an edge."""
    wanted = {}
    for split in sorted(splits, key=verdicts.severity):
        if split.verdict == "unfair":
            wanted[split.by] = verdicts.beyond(split)
        elif split.verdict == "undecided" and split.side(level := verdicts.worst(split)):
            return wanted | {split.by: [level]}
    return wanted


def section(game: Game, splits: Mapping[str, Split], gaps: pd.DataFrame) -> Section:
    """Of each factor it tells the worst level, and any that gains most. The rest are folded."""
    phrases, said, folded, plots = phrases_of(game), list[str](), [], list[Dots]()
    for by, levels in explained(splits.values()).items():
        split = splits[by]
        leading = [levels[0], *[each for each in levels if split.side(each) > 0][:1]]
        for level in levels:
            rows, name = gaps[(gaps["by"] == by) & (gaps["level"] == level)], named(split, level)
            words, plot = [_account(split, level, rows, phrases)], _parts_plot(name, rows)
            if not said:
                plots, plot = plot, []
            if level in leading:
                said, words = said + words, []
            title = f"{wording.capital(name)}: its largest gaps"
            folded.append(Section(title, words, plot, _largest(rows)))
    return Section("Why?", said, plots, note=_NOTE.format(gaps["games"].max()), folded=folded)


def _parts_plot(name: str, rows: pd.DataFrame) -> list[Dots]:
    parts = rows[rows["kind"] == PART]
    parts = parts.assign(name=[wording.capital(wording.spoken(each)) for each in parts["name"]])
    label = f"{wording.capital(name)}: points, less the others'"
    return [Dots(f"why {name}", parts, "gap", label, line=0)] if len(parts) > 1 else []


def _account(split: Split, level: Any, rows: pd.DataFrame, phrases: Mapping[str, str]) -> str:
    facts = rows[rows["named"] > 0].sort_values("named")[:_FACTS].to_dict("records")
    said = [fact(row, phrases, first=row is facts[0]) for row in facts] + points_gap(rows)
    first = "It" if split.by == "seat" else "That player"
    told = [f"{'It' if number else first} {each}." for number, each in enumerate(said)]
    nothing = "No score part, action or statistic clearly differs; more games may show one."
    question = f"Why does {named(split, level)} win {'more' if split.side(level) > 0 else 'less'}?"
    return " ".join([question, *(told or [nothing])])


def fact(row: Mapping[str, Any], phrases: Mapping[str, str], first: bool) -> str:
    name, against = row["name"], "against {} for the others" if first else "against {}"
    phrase = f"plays {wording.quoted(name)} {{value}} times a game"
    if row["kind"] == STATISTIC:
        phrase = phrases[name]
    if "{value}" not in phrase:
        mean, others = (wording.percent(row[key]) for key in ("mean", "others"))
        return f"{phrase} in {mean} of games, {against.format(others)}"
    mean, others = (wording.fixed(row[key], _form(row["gap"])) for key in ("mean", "others"))
    return f"{phrase.replace('{value}', mean)}, {against.format(others)}"


def points_gap(rows: pd.DataFrame) -> list[str]:
    """Where its score differs: first the parts that go the way of the total."""
    clear = rows[rows["clear"]]
    parts = clear[clear["kind"] == PART].sort_values("gap", key=abs, ascending=False)
    parts = parts[parts["gap"].abs() >= _LEAST_PART * parts["gap"].abs().max()]
    total = clear.loc[clear["kind"] == SCORE, "gap"].sum()
    way = np.sign(total or parts["gap"][:1].sum())
    along, against = parts[parts["gap"] * way > 0][:_PARTS], parts[parts["gap"] * way < 0][:1]
    detail = ", but ".join(
        wording.joined(map(_part, each.to_dict("records")))
        for each in (along, against)
        if len(each)
    )
    if not total:
        return [f"differs in its points: {detail}"] if detail else []
    scores = f"scores {abs(total):{_form(total)}} points {'more' if total > 0 else 'fewer'}"
    several = (rows["kind"] == PART).sum() > 1
    return [f"{scores}: {detail}" if detail and several else scores]


def _part(row: Mapping[str, Any]) -> str:
    return (
        f"{wording.fixed(row['gap'], '+' + _form(row['gap']))} from {wording.spoken(row['name'])}"
    )


def _form(gap: float) -> str:
    """Enough decimals to show the gap."""
    return f",.{sum(abs(gap) < size for size in (30, 0.2, 0.02))}f"


def phrases_of(game: Game) -> dict[str, str]:
    """For each measure that is a statistic. One that has no ``{value}`` happens or does not."""
    phrases = {}
    for statistic in game.layout.statistics:
        for labels in itertools.product(*statistic.axes):
            column = "_".join((statistic.name, *labels))
            phrase = statistic.phrase.replace("{label}", " ".join(labels))
            phrases[column] = phrase or f"has {{value}} for {wording.quoted(column)}"
            for level in statistic.levels:
                plain = f"has {level} for {wording.quoted(column)}"
                phrases[level_name(column, level)] = phrase.replace("{level}", level) or plain
    return phrases


def _largest(rows: pd.DataFrame) -> dict[str, list[str]]:
    points = rows[rows["clear"] & rows["kind"].isin([SCORE, PART])]
    shown = pd.concat([rows[rows["named"] > 0].sort_values("named"), points]).to_dict("records")
    table = {
        "Measure": [
            each["name"] if each["kind"] == SCORE else f"{each['name']} ({each['kind']})"
            for each in shown
        ],
        "This": [wording.fixed(each["mean"], ",.2f") for each in shown],
        "Others": [wording.fixed(each["others"], ",.2f") for each in shown],
        "Gap": [wording.number(Estimate.read(each, "gap"), "+,.2f") for each in shown],
    }
    return table if shown else {}
