"""The report on what bans cost."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

from experiments.questions.ablate.result import Ablation, Ban
from experiments.questions.shared import shares, verdicts
from experiments.report import wording
from experiments.report.contents import Contents, Section, table_of
from experiments.report.plots import Dots
from experiments.report.sentences import Sentences
from meeple_sim.agent.bans import banned_names

say = Sentences(__package__)
_LISTED = 12  # actions, of those that a ban covers


def contents(result: Ablation, again: Callable[..., str | None]) -> Contents:
    """`again` gives the command that asks the same on a new seed, with further flags."""
    bans = sorted(result.bans, key=_worst_first)
    method = [say("method"), say("method_of_verdicts")]
    if bans[0].members:
        method.append(shares.MEMBERS_METHOD)
    return Contents(
        title="what does a ban cost?",
        context=say("context", result),
        findings=[say("finding", ban, result.game.players) for ban in bans],
        advice="" if result.repeated else _advice(bans, again),
        sections=[_costs(bans), _reach(result, bans)],
        method="\n\n".join(method),
        caveats=[say("caveat")],
        tables=result.tables(),
        summary={"agent": result.agent, "tolerance": result.tolerance},
    )


def _worst_first(ban: Ban) -> tuple[bool, int, float]:
    return not ban.tested, verdicts.severity(ban.split)[0], -abs(ban.win.value - ban.split.even)


def _advice(bans: Sequence[Ban], again: Callable[..., str | None]) -> str:
    ban = next((each for each in bans if each.tested and each.verdict == "undecided"), None)
    if ban is None:
        return ""
    how = verdicts.what_would_settle(ban.split, functools.partial(again, ban=ban.ban))
    return how if ban is bans[0] else f"{say('undecided', ban)} {how}"


def _costs(bans: Sequence[Ban]) -> Section:
    ticks = [[member.value for member in ban.members] for ban in bans]
    rows = table_of(Ban, bans).assign(win_members=ticks)
    split = bans[0].split
    wins = Dots("win", rows, "win", "Win share with the ban", rows="ban", percent=True)
    plots = [
        replace(
            wins, line=split.even, band=split.tolerance, band_label="Negligible", corrected=True
        ),
        Dots("score", rows, "score_gap", "Lead in points over the others", rows="ban", line=0),
    ]
    table = {
        "Ban": [ban.ban for ban in bans],
        "Win share": [wording.share(ban.corrected) for ban in bans],
        "Lead in points": [wording.number(ban.score_gap, "+.1f") for ban in bans],
        "Verdict": [ban.verdict if ban.tested else "not tested" for ban in bans],
    }
    by_member = shares.by_member({ban.ban: ban.members for ban in bans})
    return Section("With each ban", [], plots, table, say("reading", bans[0]), folded=by_member)


def _reach(result: Ablation, bans: Sequence[Ban]) -> Section:
    table = {
        "Ban": [ban.ban for ban in bans],
        "Decisions narrowed, a game": [wording.number(ban.restricted, ".1f") for ban in bans],
        "Lifted, a game": [wording.number(ban.lifted) for ban in bans],
    }
    covered = [
        say("covers", ban, banned_names(result.game, ban.ban.split("|")), _LISTED) for ban in bans
    ]
    folded = [Section("The actions that each covers", covered)]
    return Section("How often the bans bit", table=table, folded=folded)
