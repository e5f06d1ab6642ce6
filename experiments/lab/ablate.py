"""Does X matter? One seat may not use some actions, among otherwise equal agents."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from experiments.lab.analysis import (
    Lab,
    Options,
    checked_tolerance,
    games_for,
    promise,
    whole_deals,
)
from experiments.report import wording
from experiments.report.plots import dots
from experiments.results.report import Contents, Report, Section
from experiments.results.run import BLOCK_DEALS, Run
from experiments.runner.plan import make_plan
from experiments.stats.means import Mean, corrected, sums_by
from meeple_sim import Game
from meeple_sim.agent.bans import banned_names
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.errors import quote, require
from meeple_sim.rules.schema import distinct

AGENT = "mcts:sims=32"
_LISTED = 12

_METHOD = (
    "One seat has the ban, in its play and inside its own search. The others have the same agent "
    "without it, and do not know of it. Each deal is played with the ban in every seat, so without "
    "the ban that player would win exactly an even share. Where only banned actions are legal, the "
    "ban is lifted for that decision. A ban matters if its interval, corrected for the number of "
    "bans, lies wholly beyond the tolerance, and is negligible if it lies wholly inside."
)


def ablate(
    game: str | Game,
    bans: str | Sequence[str],
    agent: Spec = AGENT,
    games: int | None = None,
    seed: int = 0,
    *,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Unpack[Options],
) -> Report:
    """Measure what each of `bans` costs. One is a pattern such as ``"build *"``; ``|`` joins them.

    Table: ``bans``.
    """
    lab, spec = Lab("ablate", game, seed, options), parse_spec(agent)
    lab.need_rivals()
    patterns = [bans] if isinstance(bans, str) else bans
    valid = isinstance(patterns, Sequence) and all(isinstance(each, str) for each in patterns)
    require(
        valid and len(patterns) > 0, f"bans must be a pattern or a list of them, not {quote(bans)}"
    )
    require(not spec.ban, "give the ban as a ban, not in the agent's spec")
    restricted = [spec.banning(pattern) for pattern in patterns]
    distinct("bans", ("|".join(each.ban) for each in restricted))
    players, tolerance = lab.game.players, checked_tolerance(tolerance)
    games = whole_deals(games_for(games, precision, lab.usual_games([spec])), players)
    plans = {
        f"ban-{number}": make_plan(
            lab.game, [each.label, *[spec.label] * (players - 1)], games, lab.seed
        )
        for number, each in enumerate(restricted)
    }
    with lab.open(plans):
        lab.announce(list(plans.values()), promise("Each win share", games))
        runs = [lab.play(name, plan, plan.manifest.labels[0]) for name, plan in plans.items()]
        return lab.report(lambda: _contents(lab.game, spec.label, runs, tolerance), Report)


def _row(run: Run, tolerance: float, confidence: float) -> dict[str, Any]:
    manifest = run._manifest
    players, means = (
        manifest.players,
        {name: Mean() for name in ("win", "score", "restricted", "lifted")},
    )
    decisions = 0
    for rows in run._frames(["deal", "agent", "decisions", *means], BLOCK_DEALS):
        deal, banned = rows["deal"] - rows["deal"].iloc[0], rows["agent"].cat.codes == 0
        decisions += int(rows["decisions"][banned].sum())
        for name, mean in means.items():
            weights = np.where(banned, 1, -1 / (players - 1) if name == "score" else 0)
            mean.add(sums_by(deal, rows[name] * weights), sums_by(deal, banned))
    (low, high), even = means["win"].share_interval(confidence), 1 / players
    beyond, inside = (
        (low > even + tolerance or high < even - tolerance),
        max(even - low, high - even) <= tolerance,
    )
    return {
        "ban": "|".join(manifest.agents[0].ban),
        "games": run.games,
        **means["win"].row("win", share=True),
        **means["score"].row("score_gap"),
        **means["restricted"].row("restricted"),
        **means["lifted"].row("lifted"),
        "lifts": int(means["lifted"].total),
        "decisions": decisions,
        "verdict": "matters" if beyond else "negligible" if inside else "undecided",
    }


def _sentence(row: Any, even: float) -> str:
    outcome = {
        "matters": "matters"
        if row["win"] < even
        else "helps, so the agent misjudges those actions",
        "negligible": "makes little difference",
        "undecided": "has an effect that these games cannot size",
    }[row["verdict"]]
    if not row["restricted"] and not row["lifts"]:
        outcome = "never came into play"
    gap = wording.number(*wording.estimate(row, "score_gap"), "+.1f")
    return (
        f"Banning {row['ban']!r} {outcome}: that player wins "
        f"{wording.share(*wording.estimate(row, 'win'))} of {row['games']:,} games, where "
        f"{even:.1%} is even, and scores {gap} points"
        " against the others."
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


def _contents(game: Game, agent: str, runs: list[Run], tolerance: float) -> Contents:
    rows, even = [_row(run, tolerance, corrected(len(runs))) for run in runs], 1 / game.players
    table, worst_first = pd.DataFrame(rows), sorted(rows, key=lambda row: row["win"])
    findings = [*(_sentence(row, even) for row in worst_first), *map(_lifts, worst_first)]
    caveat = (
        f"Ranges are 95% intervals. Every seat is played by {agent}, so the ban causes the "
        f"difference. {wording.AGENTS_CAVEAT}"
    )
    plots = [
        dots(
            "win",
            table,
            "ban",
            "win",
            "Win share with the ban",
            percent=True,
            line=even,
            band=tolerance,
        ),
        dots("score", table, "ban", "score_gap", "Score, less the others' mean", line=0),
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
