"""Why a seat or a dealt level has its edge, in words and plots."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from experiments.questions.balance.page.study import Level, Study
from experiments.questions.shared import verdicts
from experiments.questions.shared.verdicts import named
from experiments.report import wording
from experiments.report.contents import Section, Tables
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split
from meeple_sim import Game

SCORE = "score"
PART = "score part"
ACTION = "action"
STATISTIC = "statistic"
# That a paragraph names.
_FACTS = 3
_PARTS = 2
_FOLDS = 3  # beyond which all but the first go into one
_LEAST_PART = 0.25  # of the largest part's gap, for another to be named
_NOTE = (
    "The seat or the deal causes these gaps, but which of them wins the games is not proved: ban "
    "an action with `meeple ablate` or change a rule with `meeple compare`. A gap is named only "
    "if it is clear after a correction for all that were tried. The table `gaps` holds every one."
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


class _Case(NamedTuple):
    """A level to explain."""

    agent: str  # empty for the strongest
    split: Split
    level: Any
    rows: pd.DataFrame  # of `gaps`
    told: bool  # on the open page

    @property
    def name(self) -> str:
        name = named(self.split, self.level)
        return f"{name} with {wording.agent(self.agent)}" if self.agent else name


def sections(study: Study, play: Mapping[str, Tables]) -> list[Section]:
    """One, or none if there is nothing to explain."""
    phrases = phrases_of(study.game)
    said = list[str]()
    folded = []
    plots = list[Dots]()
    for case in _cases(study, play):
        words = [_account(case, phrases)]
        plot = _parts_plot(case)
        if not said:
            plots = plot
            plot = []
        if case.told:
            said = said + words
            words = []
        title = f"{wording.capital(case.name)}: its largest gaps"
        folded.append(Section(title, words, plot, _largest(case.rows)))
    if len(folded) > _FOLDS:
        folded[1:] = [Section("The gaps of the others", folded=folded[1:])]
    return [Section("Why?", said, plots, note=_NOTE, folded=folded)] if folded else []


def _cases(study: Study, play: Mapping[str, Tables]) -> Iterator[_Case]:
    """The strongest agent's, and then any other's worst, if it is unfair and not yet explained.

    It tells each factor's worst level, and the first one's greatest gainer. The rest are folded.
    """

    def case(each: Level, by: str, level: Any, told: bool) -> _Case:
        gaps = play[each.agent]["gaps"]
        rows = gaps[(gaps["by"] == by) & (gaps["level"] == level)]
        return _Case("" if each is lead else each.agent, each.splits[by], level, rows, told)

    lead, *others = study.levels
    wanted = explained(lead.splits.values())
    for number, (by, levels) in enumerate(wanted.items()):
        gainers = [each for each in levels if number == 0 and lead.splits[by].side(each) > 0]
        yield from (case(lead, by, each, each in (levels[0], *gainers[:1])) for each in levels)
    for other in others:
        split = min(other.splits.values(), key=verdicts.severity)
        if split.verdict == "unfair" and verdicts.worst(split) not in wanted.get(split.by, ()):
            yield case(other, split.by, verdicts.worst(split), True)


def _parts_plot(case: _Case) -> list[Dots]:
    parts = case.rows[case.rows["kind"] == PART]
    parts = parts.assign(name=[wording.capital(wording.spoken(each)) for each in parts["name"]])
    label = f"{wording.capital(case.name)}: points, less the others'"
    return [Dots(f"why {case.name}", parts, "gap", label, line=0)] if len(parts) > 1 else []


def _account(case: _Case, phrases: Mapping[str, str]) -> str:
    agent, split, level, rows, _ = case
    top = rows[rows["named"] > 0].sort_values("named")[:_FACTS].to_dict("records")
    facts = [fact(row, phrases, first=row is top[0]) for row in top]
    points = points_gap(rows)
    who = "It"
    sizes = rows.loc[rows["clear"] & (rows["kind"] == PART), "effect"].abs()
    if split.by != "seat":
        who = "That player"
        facts = ["; ".join(facts)] if facts else []
    points_lead = top and sizes.max() > abs(top[0]["effect"])
    told = [f"{who} {each}." for each in (points + facts if points_lead else facts + points)]
    more = "more" if split.side(level) > 0 else "less"
    whose = f" with {wording.agent(agent)}" if agent else ""
    nothing = "No score part, action or statistic clearly differs; more games may show one."
    return " ".join([f"Why does {named(split, level)} win {more}{whose}?", *(told or [nothing])])


def fact(row: Mapping[str, Any], phrases: Mapping[str, str], first: bool) -> str:
    name = row["name"]
    against = "against {} for the others" if first else "against {}"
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
    along = parts[parts["gap"] * way > 0][:_PARTS]
    against = parts[parts["gap"] * way < 0][:1]
    detail = ", but ".join(
        wording.joined(map(_part, each.to_dict("records")))
        for each in (along, against)
        if len(each)
    )
    if not total:
        return [f"differs in its points: {detail}"] if detail else []
    scores = f"scores {abs(total):{_form(total)}} points {'more' if total > 0 else 'fewer'}"
    several = (rows["kind"] == PART).sum() > 1
    # A small part that happens to be clear would pass for the reason.
    explains = abs(along["gap"].sum()) >= abs(total) / 2
    return [f"{scores}: {detail}" if explains and several else scores]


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
        "In a game": [heading(each["kind"], each["name"]) for each in shown],
        "This": [wording.fixed(each["mean"], ",.2f") for each in shown],
        "Others": [wording.fixed(each["others"], ",.2f") for each in shown],
        "Gap": [wording.number(Estimate.read(each, "gap"), "+,.2f") for each in shown],
    }
    return table if shown else {}


def heading(kind: str, name: str) -> str:
    if kind == ACTION:
        return f"Plays {wording.quoted(name)}"
    if kind == STATISTIC:
        return wording.capital(wording.spoken(name))
    return "Points" if kind == SCORE else f"Points from {wording.spoken(name)}"
