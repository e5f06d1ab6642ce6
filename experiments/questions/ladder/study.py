"""Luck or skill? What more search buys, and how much of a result the deal decides."""

import itertools
from typing import Unpack

import pandas as pd

from experiments.questions.ladder import page as text
from experiments.questions.shared.analysis import Analysis, LabOptions
from experiments.questions.shared.defaults import LADDER_AGENT, LADDER_GAMES, LADDER_RUNGS
from experiments.results.report import Report
from experiments.results.run import Run
from experiments.stats.components import variance_components
from experiments.stats.estimate import Estimate, bonferroni
from meeple_sim import Game
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.errors import checked_int, require

REPLAYS = 4


def ladder(
    game: str | Game,
    agent: Spec = LADDER_AGENT,
    games: int | None = None,
    seed: int = 0,
    *,
    rungs: int = LADDER_RUNGS,
    precision: float | None = None,
    **options: Unpack[LabOptions],
) -> Report:
    """Double the ``sims`` of `agent` `rungs` times, with `games` games on each rung.

    `options` are `simulate`'s: players, rules, overrides, threads, out, resume, progress, cluster.
    `expert_games` and `expert_members` size any training that the expert needs first.
    Tables: ``rungs`` and ``luck``.
    """
    job = Analysis("ladder", game, seed, options, [agent])
    spec = parse_spec(agent)
    sims = getattr(spec.options, "sims", None)
    players = job.game.players
    require(
        isinstance(sims, int) and sims > 0,
        f"a ladder doubles an agent's sims, and {spec.label} has none",
    )
    budgets = [int(sims or 0) << rung for rung in range(checked_int("rungs", rungs, 1, 20) + 1)]
    agents = [spec.changing(sims=budget).label for budget in budgets]
    games = job.games_for(games, precision, LADDER_GAMES)
    plans = {
        f"rung-{number}": job.plan([above, *[below] * (players - 1)], games)
        for number, (below, above) in enumerate(itertools.pairwise(agents), 1)
    }
    plans["replays"] = job.plan(agents[-1:], games, REPLAYS)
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
