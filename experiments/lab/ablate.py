"""Does X matter? One seat may not use some actions, among otherwise equal agents."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from experiments.lab.analysis import Analysis, LabOptions, checked_tolerance
from experiments.lab.defaults import ABLATE_AGENT
from experiments.report import ablate as text
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.stats.estimate import bonferroni
from experiments.stats.means import Mean, sums_by
from experiments.stats.verdicts import verdict_on
from meeple_sim import Game
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.errors import quote, require
from meeple_sim.rules.schema import distinct

_VERDICTS = {"unfair": "matters", "fair": "negligible", "undecided": "undecided"}


def ablate(
    game: str | Game,
    bans: str | Sequence[str],
    agent: Spec = ABLATE_AGENT,
    games: int | None = None,
    seed: int = 0,
    *,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Unpack[LabOptions],
) -> Report:
    """Measure what each of `bans` costs. One is a pattern such as ``"build *"``; ``|`` joins them.

    `options` are `simulate`'s: players, rules, overrides, threads, out, resume, progress, cluster.
    `expert_games` sizes any training that the expert needs first.
    Table: ``bans``.
    """
    job, spec = Analysis("ablate", game, seed, options, [agent]), parse_spec(agent)
    patterns = [bans] if isinstance(bans, str) else bans
    valid = isinstance(patterns, Sequence) and all(isinstance(each, str) for each in patterns)
    wanted = f"bans must be a pattern or a list of them, not {quote(bans)}"
    require(valid and len(patterns) > 0, wanted)
    require(not spec.ban, "give the ban as a ban, not in the agent's spec")
    restricted = [spec.banning(pattern) for pattern in patterns]
    distinct("bans", ("|".join(each.ban) for each in restricted))
    tolerance, games = checked_tolerance(tolerance), job.games_for(games, precision, spec)
    others = [spec.label] * (job.game.players - 1)
    line_ups = ([each.label, *others] for each in restricted)
    plans = {f"ban-{number}": job.plan(agents, games) for number, agents in enumerate(line_ups)}
    with job.playing(plans, "Each win share") as runs:
        table = pd.DataFrame(_row(run, tolerance, bonferroni(len(runs))) for run in runs)
        return job.report(lambda: text.contents(job.game, spec.label, table, tolerance), Report)


def _row(run: Run, tolerance: float, confidence: float) -> dict[str, Any]:
    players, decisions = run.manifest.players, 0
    means = {name: Mean() for name in ("win", "score", "restricted", "lifted")}
    for rows in run.frames(["agent", "decisions", *means]):
        banned = rows["agent"].cat.codes == 0
        decisions += int(rows["decisions"][banned].sum())
        for name, mean in means.items():
            # The score is taken less the others' mean.
            weights = np.where(banned, 1, -1 / (players - 1) if name == "score" else 0)
            mean.add(sums_by(rows["deal"], rows[name] * weights), sums_by(rows["deal"], banned))
    return {
        "ban": "|".join(run.manifest.agents[0].ban),
        "games": run.games,
        **means["win"].share().columns("win"),
        **means["score"].estimate().columns("score_gap"),
        **means["restricted"].estimate().columns("restricted"),
        **means["lifted"].estimate().columns("lifted"),
        "lifts": int(means["lifted"].totals.item()),
        "decisions": decisions,
        "verdict": _VERDICTS[verdict_on([means["win"].share(confidence)], 1 / players, tolerance)],
    }
