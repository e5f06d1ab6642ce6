"""The report of a training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Lines
from experiments.report.sentences import Sentences
from experiments.stats.estimate import Estimate

say = Sentences(__package__)


@dataclass(frozen=True)
class Words:
    """How a report speaks of one way to train."""

    subject: str
    unit: str  # what its steps are
    method: str
    advice: str = ""
    findings: Sequence[str] = ()


@dataclass(frozen=True)
class Match:
    """How a checkpoint fared against one kind of rival."""

    against: str
    win: Estimate
    score: Estimate


POLICY = Words("the policy", "steps", say("method_of_policy"), say("choose_the_expert"))


def expert(members: int, counts: Sequence[int], games_before: int | None) -> Words:
    """`counts` are the numbers of players, led by that of the curve."""
    said = say("members", members, counts, games_before)
    return Words("the expert", "games a member", say("method_of_expert"), findings=[said])


def latest(words: Words, curve: pd.DataFrame, players: int) -> str:
    """How the last checkpoint fares."""
    return say("result", words, int(curve["steps"].max()), _last_matches(curve), players)


def contents(
    words: Words, curve: pd.DataFrame, players: int, total: int, settings: Mapping[str, object]
) -> Contents:
    """`total` is the number of steps at which the training ends."""
    steps = int(curve["steps"].max())
    headline = [latest(words, curve, players)]
    if steps < total:
        headline.append(say("unfinished", words, total))
    return Contents(
        title="how far has training come?",
        context=say("context", settings["evaluation_games"], players),
        findings=[" ".join(headline), *words.findings],
        advice=words.advice,
        sections=[_learning_curve(words, curve, players)],
        method="\n\n".join([words.method, say("method_of_curve")]),
        caveats=[say("caveat")],
        tables={"curve": curve},
        summary={"steps": steps, "settings": settings},
    )


def _last_matches(curve: pd.DataFrame) -> list[Match]:
    """The hardest rival first."""
    last = curve[curve["steps"] == curve["steps"].max()].sort_values("win", kind="stable")
    return [
        Match(row["against"], Estimate.read(row, "win"), Estimate.read(row, "score"))
        for row in last.to_dict("records")
    ]


def _learning_curve(words: Words, curve: pd.DataFrame, players: int) -> Section:
    matches = _last_matches(curve)
    rows = curve.assign(against="Against " + curve["against"].map(wording.agent))
    along = words.unit.capitalize()
    plots = [Lines("score", rows, "score", "Mean score", "steps", along, by="against")]
    table = {"At the last checkpoint": ["Alone"]}
    if players > 1:
        wins = replace(plots[0], name="win", values="win", label="Win share")
        plots.insert(0, replace(wins, percent=True, line=1 / players))
        table = {
            "At the last checkpoint": [f"Against {wording.agent(it.against)}" for it in matches],
            "Win share": [wording.share(match.win) for match in matches],
        }
    table["Mean score"] = [wording.number(match.score, ",.1f") for match in matches]
    return Section("Learning curve", plots=plots, table=table)
