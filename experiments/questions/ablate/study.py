"""Does X matter? One seat may not use some actions, among otherwise equal agents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from experiments.options import taking
from experiments.questions.ablate import page as text
from experiments.questions.ablate.options import AblateOptions
from experiments.questions.shared.analysis import Analysis, agent_or_usual, checked_tolerance
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.stats.estimate import NON_NEGATIVE, bonferroni
from experiments.stats.means import Mean
from experiments.stats.tally import Tally
from experiments.stats.verdicts import Split, judge
from meeple_sim.errors import quote, require
from meeple_sim.rules.schema import distinct

_VERDICTS = {"unfair": "matters", "fair": "negligible", "undecided": "undecided"}


@taking(AblateOptions)
def ablate(options: AblateOptions) -> Report:
    """Measure what each ban costs the one player who has it.

    Tables: ``bans`` and ``members``.
    """
    job = Analysis("ablate", options, options.seed, [options.agent])
    spec = agent_or_usual(options.agent)
    bans = options.bans
    patterns = [bans] if isinstance(bans, str) else bans
    valid = isinstance(patterns, Sequence) and all(isinstance(each, str) for each in patterns)
    wanted = f"bans must be a pattern or a list of them, not {quote(bans)}"
    require(valid and len(patterns) > 0, wanted)
    require(not spec.ban, "give the ban as a ban, not in the agent's spec")
    restricted = [spec.banning(pattern) for pattern in patterns]
    distinct("bans", ("|".join(each.ban) for each in restricted))
    tolerance = checked_tolerance(options.tolerance)
    games = job.games_for(options.games, options.precision, spec)
    others = [spec.label] * (job.game.players - 1)
    line_ups = ([each.label, *others] for each in restricted)
    plans = {
        f"ban-{number}": job.plan_of_deals(agents, games) for number, agents in enumerate(line_ups)
    }
    with job.playing(plans, "Each win share") as runs:
        found = [_measure(run, tolerance, bonferroni(len(runs))) for run in runs]
        table = pd.DataFrame(row for row, _ in found)
        splits = [split for _, split in found]
        return job.report(lambda: text.contents(job.game, spec.title, table, splits), Report)


def _measure(run: Run, tolerance: float, confidence: float) -> tuple[dict[str, Any], Split]:
    """A row of ``bans``, and the verdict on that player's share."""
    players = run.manifest.players
    decisions = 0
    means = {name: Mean() for name in ("win", "score")}
    means |= {name: Mean(NON_NEGATIVE) for name in ("restricted", "lifted")}
    for rows, seating in run.seated_frames(["agent", "decisions", *means]):
        banned = rows["agent"].cat.codes.to_numpy() == 0
        decisions += int(rows["decisions"][banned].sum())
        for name, mean in means.items():
            # The score is taken less the others' mean.
            weights = np.where(banned, 1, -1 / (players - 1) if name == "score" else 0)
            totals = (rows[name].to_numpy() * weights).reshape(-1, players).sum(axis=1)
            mean.add(totals, banned.reshape(-1, players).sum(axis=1), seating)
    ban = "|".join(run.manifest.agents[0].ban)
    even = 1 / players
    tally = Tally.of(run.games, means["win"], means["score"], confidence)
    judgement = judge([tally], even, tolerance, confidence)
    row = {
        "ban": ban,
        "games": run.games,
        **tally.win.columns("win"),
        **tally.score.columns("score_gap"),
        **means["restricted"].estimate().columns("restricted"),
        **means["lifted"].estimate().columns("lifted"),
        "lifts": int(means["lifted"].totals.item()),
        "decisions": decisions,
        "verdict": _VERDICTS[judgement.verdict],
        **tally.corrected.bounds("corrected"),
    }
    return row, Split("ban", "ban", {ban: tally}, even, tolerance, confidence, judgement)
