"""Luck or skill? What more search buys, and how much of a result the deal decides."""

import itertools

import pandas as pd

from experiments.options import taking
from experiments.questions.ladder import page as text
from experiments.questions.ladder.options import USUAL_GAMES, LadderOptions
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
        tables = {"rungs": _rungs(budgets[1:], runs), "luck": _luck(replays)}
        return job.report(lambda: text.contents(tables, players, REPLAYS), Report)


def _rungs(budgets: list[int], runs: list[Run]) -> pd.DataFrame:
    rows = []
    for sims, run in zip(budgets, runs, strict=True):
        above, below = run.manifest.labels
        tally = run.tally("agent", bonferroni(len(runs)))[above]
        row = {"sims": sims, "agent": above, "against": below, **tally.to_row()}
        row |= tally.corrected.bounds("corrected")
        rows.append(row | {"clear": tally.corrected.low > 1 / run.manifest.players})
    return pd.DataFrame(rows)


def _luck(replays: Run) -> pd.DataFrame:
    return pd.DataFrame(
        {"result": result, "source": source, "games": replays.games, **part.columns("part")}
        for result in ("win", "score")
        for source, part in sources_of_variance(replays, result).items()
    )


def sources_of_variance(run: Run, column: str) -> dict[str, Estimate]:
    shape = (-1, run.manifest.repeats, run.manifest.players)
    return variance_components(
        lambda: (rows[column].to_numpy(float).reshape(shape) for rows in run.frames([column]))
    )
