"""The report of a rating."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate

_HASH_DIGITS = 12
_WHOLE = (-0.03, 1.03)  # an axis from none to all, with room for the dots
_METHOD = (
    "The agent plays one seat, and one kind of opponent all the others. It takes every seat of "
    "every deal once. Ties split the win. The lead is its score less the mean of its opponents'. "
    "Intervals take the deal as the independent unit. The opponents are fixed, so they count only "
    "the luck of the games, and not how another training of the agent would fare."
)


def contents(
    agent: str, record: Mapping[str, Any], protocol: Mapping[str, Any], table: pd.DataFrame
) -> Contents:
    """`record` is the agent as its runs stored it."""
    players = protocol["players"]
    number = protocol["protocol"]
    *weaker, strongest = table.to_dict("records")
    under = f"protocol {number} of {protocol['game']}" if number else "no pinned protocol"
    findings = [
        f"{wording.subject(agent)} {_result(strongest)}, where {wording.even(players)} is even.",
        *(f"It {_result(row)}." for row in reversed(weaker)),
    ]
    caveats = ["Ranges are 95% intervals."]
    if not number:
        caveats.append(
            "This game pins no protocol, so the figures compare only with those from the same "
            "version of its package."
        )
    named = table.assign(name=table["opponent"])
    plots = [
        Dots("win", named, "win", "Win share", percent=True, line=1 / players, limits=_WHOLE),
        Dots("lead", named, "lead", "Lead in points", line=0),
    ]
    shown = {
        "Against": list(table["opponent"]),
        "Games": [f"{games:,}" for games in table["games"]],
        "Win share": wording.column(table, "win", wording.share),
        "Lead in points": wording.column(table, "lead", form="+.1f"),
    }
    return Contents(
        "how strong is this agent?",
        findings,
        caveats,
        {"rating": table},
        [Section("Rating", plots=plots, table=shown)],
        f"{_METHOD}\n\n{_terms(protocol)}",
        {"agent": dict(record), "protocol": dict(protocol)},
        context=f"Under {under}, with {wording.counted(players, 'player')}.",
    )


def _result(row: Any) -> str:
    return (
        f"wins {wording.share(Estimate.read(row, 'win'))} of {row['games']:,} games against "
        f"{wording.agent(row['opponent'])}"
    )


def _terms(protocol: Mapping[str, Any]) -> str:
    opponents = [
        f"`{name}` (version {each['version']}"
        + (f", panel {each['panel'][:_HASH_DIGITS]}" if each["panel"] else "")
        + f") on {wording.counted(each['deals'], 'deal')}"
        for name, each in protocol["opponents"].items()
    ]
    return (
        f"The rules are edition {protocol['edition']}, for {protocol['players']} players, and the "
        f"seed is {protocol['seed']}. The opponents are {wording.joined(opponents)}."
    )
