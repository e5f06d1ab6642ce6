"""The report of a training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Lines
from experiments.stats.estimate import Estimate

_VAGUE = 0.15  # an interval so wide is told in place of its value
_CURVE = (
    "At each checkpoint the saved weights play one seat, in rotation, on deals that training never "
    "meets. No checkpoint is picked by its result: the last one counts. Intervals cover the luck "
    "of those games, not that of the training."
)


@dataclass(frozen=True)
class Words:
    """How a report speaks of one way to train."""

    subject: str
    unit: str  # what its steps are
    method: str
    findings: Sequence[str] = ()


POLICY = Words(
    "the policy",
    "steps",
    "Masked PPO by self-play, with past checkpoints in some seats. Unless 'imitation' is 0, the "
    "game's heuristic is also a teacher, for the first part only. A step is a decision of the "
    "learner with more than one choice.",
)


def expert(members: int, counts: Sequence[int], games_before: int | None) -> Words:
    """`counts` are the numbers of players, led by that of the curve."""
    start = "from nothing"
    if games_before is not None:
        start = f"onwards from a panel that had played {games_before:,} games a member"
    said = (
        f"Its {wording.counted(members, 'member')} learnt with {wording.players(counts)}, {start}."
    )
    if len(counts) > 1:
        said += f" Half of the games had {counts[0]}, and so does the curve."
    method = (
        "Each member learns the value of a position by TD(λ), from its own self-play and its own "
        "seed. If the game has a heuristic, that takes some seats, and plays the first games of a "
        "training from nothing. A member is drawn for each game of the curve."
    )
    return Words("the expert", "games a member", method, [said])


def latest(curve: pd.DataFrame, players: int) -> str:
    """How the last checkpoint fares."""
    rows = curve[curve["steps"] == curve["steps"].max()]
    if players == 1:
        return f"scores {wording.fixed(rows['score'].iloc[0], '.1f')}"
    results = zip(wording.column(rows, "win", wording.share), rows["against"], strict=True)
    return "wins " + wording.joined(f"{share} against {rival}" for share, rival in results)


def contents(
    words: Words, curve: pd.DataFrame, players: int, total: int, settings: dict[str, Any]
) -> Contents:
    steps = int(curve["steps"].max())
    named = curve.assign(against="Against " + curve["against"].map(wording.agent))
    named = named.astype({"score_low": float, "score_high": float})  # None, after one deal
    last = named[named["steps"] == steps]
    along = words.unit.capitalize()
    plots = [Lines("score", named, "score", "Mean score", "steps", along, by="against")]
    table = {"At the last checkpoint": list(last["against"] if players > 1 else ["Alone"])}
    if players > 1:
        wins = replace(plots[0], name="win", values="win", label="Win share")
        plots.insert(0, replace(wins, percent=True, line=1 / players))
        table["Win share"] = wording.column(last, "win", wording.share)
    table["Mean score"] = wording.column(last, "score", form=",.1f")
    headline = f"After {steps:,} {words.unit}, {words.subject} {_result(curve, players)}."
    if steps < total:
        headline += f" The training is not finished; it has {total:,} {words.unit}."
    return Contents(
        "how far has training come?",
        [headline, *words.findings],
        ["Ranges are 95% intervals."],
        {"curve": curve},
        [Section("Learning curve", plots=plots, table=table)],
        f"{words.method}\n\n{_CURVE}",
        {"steps": steps, "settings": settings},
        context=f"Each checkpoint played {wording.counted(settings['evaluation_games'], 'game')} "
        + (f"in one seat of {players}." if players > 1 else "alone."),
    )


def _result(curve: pd.DataFrame, players: int) -> str:
    """The hardest rival first."""
    rows = curve[curve["steps"] == curve["steps"].max()]
    if players == 1:
        return f"scores {wording.fixed(rows['score'].iloc[0], '.1f')} points"
    told = [
        f"{_wins(row)}{'' if number else ' of its games'} against {wording.agent(row['against'])}"
        for number, row in enumerate(rows.sort_values("win").to_dict("records"))
    ]
    return f"wins {wording.joined(told)}, where {wording.even(players)} is even"


def _wins(row: Any) -> str:
    value, low, high = map(wording.percent, Estimate.read(row, "win"))
    return f"between {low} and {high}" if row["win_high"] - row["win_low"] > _VAGUE else value
