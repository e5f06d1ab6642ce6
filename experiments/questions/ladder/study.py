"""Luck or skill? What more search buys, and how much of a result the deal decides."""

import itertools

from experiments.options import taking
from experiments.questions.ladder import page
from experiments.questions.ladder.options import USUAL_GAMES, LadderOptions
from experiments.questions.ladder.result import Component, Ladder, Rung
from experiments.questions.shared.analysis import Analysis
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.stats.components import variance_components
from experiments.stats.estimate import Estimate, bonferroni
from meeple_sim.agent.specs import parse_spec
from meeple_sim.errors import checked_int, require

REPLAYS = 4


@taking(LadderOptions)
def ladder(options: LadderOptions) -> Report:
    """Double an agent's ``sims`` again and again, and set each rung against the one below.

    Tables: ``rungs`` and ``luck``.
    """
    job = Analysis("ladder", options, options.seed, [options.agent])
    spec = parse_spec(options.agent)
    rungs = checked_int("rungs", options.rungs, 1, 20)
    sims = getattr(spec.options, "sims", None)
    players = job.game.players
    require(
        isinstance(sims, int) and sims > 0,
        f"a ladder doubles an agent's sims, and {spec.label} has none",
    )
    budgets = [int(sims or 0) << rung for rung in range(rungs + 1)]
    agents = [spec.changing(sims=budget).label for budget in budgets]
    games = job.games_for(options.games, options.precision, USUAL_GAMES)
    plans = {
        f"rung-{number}": job.plan_of_deals([above, *[below] * (players - 1)], games)
        for number, (below, above) in enumerate(itertools.pairwise(agents), 1)
    }
    plans["replays"] = job.plan_of_deals(agents[-1:], games, REPLAYS)
    with job.playing(plans, "Each rung's win share") as (*runs, replays):
        found = [_rung(run, sims, rungs) for run, sims in zip(runs, budgets[1:], strict=True)]
        components = [
            Component(column, source, replays.games, part)
            for column in ("win", "score")
            for source, part in sources_of_variance(replays, column).items()
        ]
        repeated = any(run is not run.whole for run in runs)
        result = Ladder(players, REPLAYS, found, components, repeated)
        return job.report(lambda: page.contents(result), Report)


def _rung(run: Run, sims: int, rungs: int) -> Rung:
    above, below = run.manifest.labels
    tally = run.tally("agent", bonferroni(rungs))[above]
    clear = tally.corrected.low > 1 / run.manifest.players
    return Rung(sims, above, below, tally.games, tally.win, tally.score, tally.corrected, clear)


def sources_of_variance(run: Run, column: str) -> dict[str, Estimate]:
    shape = (-1, run.manifest.repeats, run.manifest.players)
    return variance_components(
        lambda: (rows[column].to_numpy(float).reshape(shape) for rows in run.frames([column]))
    )
