"""The report on what bans cost."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from experiments.questions.shared import shares, verdicts
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots
from experiments.stats.verdicts import Split
from meeple_sim import Game
from meeple_sim.agent.bans import banned_names

_LISTED = 12
_METHOD = (
    "One seat has the ban, in its play and inside its own search. The others have the same agent "
    "without it, and do not know of it. Each deal is played with the ban in every seat, so without "
    "the ban that player would win exactly an even share. Where only banned actions are legal, the "
    "ban is lifted for that decision.\n\n"
    "The intervals of the win shares are widened (Bonferroni) so that those of all bans hold "
    "together with 95% confidence. A ban matters if its interval lies wholly beyond your limit, "
    "which `--tolerance` sets, and is negligible if it lies wholly within it. Other ranges are "
    "plain 95% intervals."
)
_MEMBER_COLUMNS = ["ban", "member", "win", "win_low", "win_high"]


def contents(game: Game, agent: str, table: pd.DataFrame, splits: Sequence[Split]) -> Contents:
    """For each row of `table`, `splits` has the share of the player with that ban."""
    drawn = pd.concat(map(shares.rows, splits), ignore_index=True).filter(regex="^win_(corr|memb)")
    rows = table.join(drawn).assign(name=table["ban"], split=splits)
    rows = rows.loc[sorted(rows.index, key=lambda at: _severity(rows.loc[at]))]
    records = rows.to_dict("records")
    first = records[0]["split"]
    open_ = [row for row in records if row["verdict"] == "undecided" and not _idle(row)]
    settle = open_ and verdicts.what_would_settle(open_[0]["split"])
    if open_ and open_[0] is not records[0]:
        settle = f"The ban on {wording.quoted(open_[0]['ban'])} is undecided. {settle}"
    lifted = [_lifts(row) for row in records if row["lifts"]]
    members = [row for split in splits for row in split.member_rows("ban")]
    return Contents(
        "what does a ban cost?",
        [*map(_sentence, records), *lifted],
        [f"Every seat has the same agent, so the ban is the cause. {wording.AGENTS_CAVEAT}"],
        {"bans": table, "members": pd.DataFrame(members, columns=_MEMBER_COLUMNS)},
        [_costs(rows, first), _reach(game, rows, lifted)],
        _METHOD + f"\n\n{shares.MEMBERS_METHOD}" * shares.has_members(first),
        {"agent": agent, "tolerance": first.tolerance},
        advice=settle or "",
        context=f"From {wording.counted(records[0]['games'], 'game')} for each ban, with "
        f"{wording.counted(game.players, 'player')}, played by {wording.agent(agent)}.",
    )


def _idle(row: Any) -> bool:
    return not row["restricted"] and not row["lifts"]


def _severity(row: Any) -> tuple[bool, int, float]:
    split = row["split"]
    return _idle(row), verdicts.severity(split)[0], -abs(row["win"] - split.even)


def _sentence(row: Any) -> str:
    split = row["split"]
    ban = wording.quoted(row["ban"])
    low, high = (row[f"win_corrected_{end}"] - split.even for end in ("low", "high"))
    wins = f"{verdicts.wins(split, row['ban'])} of games, where {verdicts.even(split)} is even"
    bound = verdicts.at_most(max(-low, high))
    side = split.side(row["ban"])
    if _idle(row):
        return f"The ban on {ban} changes nothing: those actions never came up."
    if row["verdict"] == "matters" and side < 0:
        said = f"A player needs {ban}: without it, they win {wins}."
    elif row["verdict"] == "matters":
        said = f"A player does better without {ban}, and wins {wins}. So this agent misjudges it."
    elif row["verdict"] == "negligible":
        return (
            f"A player can do without {ban}: the ban moves their wins by no more than {bound}, "
            f"which is within {verdicts.limit(split)}."
        )
    elif side:
        said = (
            f"Doing without {ban} {'gains' if side > 0 else 'costs'} a player "
            f"{verdicts.between(low, high)}. That may or may not pass {verdicts.limit(split)}."
        )
    else:
        return (
            f"Doing without {ban} has no clear effect, and moves a player's wins by no more than "
            f"{bound}. That leaves it open whether it is within {verdicts.limit(split)}."
        )
    if row["score_gap_low"] > 0 or row["score_gap_high"] < 0:
        way = "ahead of" if row["score_gap"] > 0 else "behind"
        said += f" They finish {abs(row['score_gap']):.1f} points {way} the others."
    return said


def _lifts(row: Any) -> str:
    return (
        f"The ban on {wording.quoted(row['ban'])} was not whole: in {row['lifts']:,} of "
        f"{row['decisions']:,} decisions nothing else was legal, so it was lifted."
    )


def _costs(rows: pd.DataFrame, split: Split) -> Section:
    wins = Dots("win", rows, "win", "Win share with the ban", percent=True, line=split.even)
    plots = [
        replace(wins, band=split.tolerance, band_label="Negligible", corrected=True),
        Dots("score", rows, "score_gap", "Lead in points over the others", line=0),
    ]
    table = {
        "Ban": list(rows["ban"]),
        "Win share": wording.column(rows, "win_corrected", wording.share),
        "Lead in points": wording.column(rows, "score_gap", form="+.1f"),
        "Verdict": list(rows["verdict"]),
    }
    own = {
        ban: each.tallies[ban].members for ban, each in zip(rows["ban"], rows["split"], strict=True)
    }
    note = "The bars and ranges of win share are the intervals that the verdicts rest on."
    note += " Each tick is one member of the expert's panel." * shares.has_members(split)
    return Section("With each ban", [], plots, table, note, folded=shares.by_member(own))


def _reach(game: Game, rows: pd.DataFrame, lifted: list[str]) -> Section:
    table = {
        "Ban": list(rows["ban"]),
        "Decisions narrowed, a game": wording.column(rows, "restricted", form=".1f"),
        "Lifted, a game": wording.column(rows, "lifted"),
    }
    covered = Section("The actions that each covers", [_covered(game, ban) for ban in rows["ban"]])
    return Section("How often the bans bit", lifted, table=table, folded=[covered])


def _covered(game: Game, ban: str) -> str:
    names = banned_names(game, ban.split("|"))
    more = [f"{len(names) - _LISTED} more"] if len(names) > _LISTED else []
    return f"{wording.quoted(ban)} covers {wording.joined([*names[:_LISTED], *more])}."
