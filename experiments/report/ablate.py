"""The report on what bans cost."""

from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate
from meeple_sim import Game
from meeple_sim.agent.bans import banned_names

_LISTED = 12

_METHOD = (
    "One seat has the ban, in its play and inside its own search. The others have the same agent "
    "without it, and do not know of it. Each deal is played with the ban in every seat, so without "
    "the ban that player would win exactly an even share. Where only banned actions are legal, the "
    "ban is lifted for that decision. A ban matters if its interval, corrected for the number of "
    "bans, lies wholly beyond the tolerance, and is negligible if it lies wholly inside."
)


def _sentence(row: Any, even: float) -> str:
    helps = "helps, so the agent misjudges those actions"
    outcome = {
        "matters": "matters" if row["win"] < even else helps,
        "negligible": "makes little difference",
        "undecided": "has an effect that these games cannot size",
    }[row["verdict"]]
    if not row["restricted"] and not row["lifts"]:
        outcome = "never came into play"
    gap = wording.number(Estimate.read(row, "score_gap"), "+.1f")
    return (
        f"Banning {row['ban']!r} {outcome}: that player wins "
        f"{wording.share(Estimate.read(row, 'win'))} of {row['games']:,} games, where "
        f"{even:.1%} is even, and scores {gap} points against the others."
    )


def _lifts(row: Any) -> str:
    lifted = (
        f"had to be lifted in {row['lifts']:,} of {row['decisions']:,} decisions "
        f"({row['lifted']:.2f} a game), so it was not whole"
        if row["lifts"]
        else "never had to be lifted"
    )
    narrowed = f"narrowed {row['restricted']:.1f} decisions a game"
    return f"The ban on {row['ban']!r} {narrowed}, and {lifted}."


def _covered(game: Game, ban: str) -> str:
    names = banned_names(game, ban.split("|"))
    more = [f"{len(names) - _LISTED} more"] if len(names) > _LISTED else []
    return f"{ban!r} covers {wording.joined([*names[:_LISTED], *more])}."


def contents(game: Game, agent: str, table: pd.DataFrame, tolerance: float) -> Contents:
    worst_first, even = table.sort_values("win", kind="stable").to_dict("records"), 1 / game.players
    findings = [*(_sentence(row, even) for row in worst_first), *map(_lifts, worst_first)]
    caveat = (
        f"Ranges are 95% intervals. Every seat is played by {agent}, so the ban causes the "
        f"difference. {wording.AGENTS_CAVEAT}"
    )
    rows = table.assign(name=table["ban"])
    plots = [
        Dots("win", rows, "win", "Win share with the ban", percent=True, line=even, band=tolerance),
        Dots("score", rows, "score_gap", "Score, less the others' mean", line=0),
    ]
    shown = {
        "Ban": list(table["ban"]),
        "Win share": wording.column(table, "win", wording.share),
        "Points": wording.column(table, "score_gap", form="+.1f"),
        "Lifted, a game": wording.column(table, "lifted"),
    }
    note = " ".join(_covered(game, ban) for ban in table["ban"])
    sections = [Section("Restricted play", plots=plots, table=shown, note=note)]
    summary = {"agent": agent, "tolerance": tolerance}
    return Contents(
        "what does a ban cost?", findings, [caveat], {"bans": table}, sections, _METHOD, summary
    )
