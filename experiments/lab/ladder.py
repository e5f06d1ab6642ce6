"""Luck or skill? What more search buys, and how much of a result the deal decides."""

import itertools
import math
from typing import Any, Unpack

import numpy as np
import pandas as pd

from experiments.lab.analysis import Lab, Options, games_for, promise, whole_deals
from experiments.report import wording
from experiments.report.plots import dots
from experiments.results.report import Contents, Report, Section
from experiments.results.run import BLOCK_DEALS, Run
from experiments.runner.plan import make_plan
from experiments.stats.means import CONFIDENCE, Mean, columns, corrected, t_score
from meeple_sim import Game
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.errors import checked_int, require

AGENT, RUNGS, GAMES, REPLAYS = "mcts:sims=8", 3, 200, 4
_SOURCES = ("seat", "deal", "play")

_METHOD = (
    "On each rung one seat has twice the simulations of all the others, and moves through every "
    "seat on each deal. A gain is clear if it holds after a Bonferroni correction for the rungs. "
    f"The top agent then plays every seat of each deal {REPLAYS} times, with the same chance and "
    "fresh luck of its own. The variance of a seat's result is split into what the seat explains, "
    "what replays of one deal share beyond that, and the rest, which is how the game was played."
)


def ladder(
    game: str | Game,
    agent: Spec = AGENT,
    games: int | None = None,
    seed: int = 0,
    *,
    rungs: int = RUNGS,
    precision: float | None = None,
    **options: Unpack[Options],
) -> Report:
    """Double the ``sims`` of `agent` `rungs` times, with `games` games on each rung.

    Tables: ``rungs`` and ``luck``.
    """
    lab, spec = Lab("ladder", game, seed, options), parse_spec(agent)
    lab.need_rivals()
    sims, players = getattr(spec.options, "sims", None), lab.game.players
    require(isinstance(sims, int), f"a ladder doubles an agent's sims, and {spec.label} has none")
    budgets = [int(sims or 0) << rung for rung in range(checked_int("rungs", rungs, 1, 20) + 1)]
    agents = [spec.changing(sims=budget).label for budget in budgets]
    games = games_for(games, precision, GAMES)
    plans = {
        f"rung-{number}": make_plan(
            lab.game, [above, *[below] * (players - 1)], whole_deals(games, players), lab.seed
        )
        for number, (below, above) in enumerate(itertools.pairwise(agents), 1)
    }
    replayed = whole_deals(games, REPLAYS)
    plans["replays"] = make_plan(lab.game, agents[-1:], replayed, lab.seed, repeats=REPLAYS)
    with lab.open(plans):
        lab.announce(list(plans.values()), promise("Each rung's win share", games))
        *runs, replays = (
            lab.play(name, plan, f"{name}, {plan.manifest.labels[0]}")
            for name, plan in plans.items()
        )
        return lab.report(lambda: _contents(budgets[1:], runs, replays), Report)


def sources_of_variance(run: Run, column: str) -> dict[str, tuple[float, float, float]]:
    """The parts of a result's variance that are due to the seat, the deal and the play.

    Two replays of one deal share the seat and the deal; two different deals share only the seat.
    """
    manifest, sources = run._manifest, {name: Mean() for name in _SOURCES}
    repeats, players = manifest.repeats, manifest.players

    def by_deal() -> Any:
        for rows in run._frames([column], BLOCK_DEALS):
            results = rows[column].to_numpy(float).reshape(-1, repeats, players)
            yield results - results.mean(axis=2, keepdims=True)  # only a lead matters

    deals, totals, products = run.games // repeats, np.zeros(players), np.zeros((players, players))
    for results in by_deal():
        means = results.mean(axis=1)
        totals, products = totals + means.sum(axis=0), products + means.T @ means
    pairs = max(deals * (deals - 1), 1)
    between = (totals @ totals - products.trace()) / pairs
    for results in by_deal():
        means, total = results.mean(axis=1), np.square(results).sum(axis=2).mean(axis=1)
        shared = (repeats * np.square(means).sum(axis=1) - total) / (repeats - 1)
        # Each deal enters the seats' part twice, so its pull on the estimate is doubled.
        seat = 2 * (means * (totals - means)).sum(axis=1) / max(deals - 1, 1) - between
        for name, part in zip(_SOURCES, (seat, shared - seat, total - shared), strict=True):
            sources[name].add(part, total)
    # That pull vanishes when the seats are level, and this error of second order is then all.
    scatter = products / deals - np.outer(totals, totals) / deals**2
    error = math.sqrt(2 * np.square(scatter).sum() / pairs) * deals
    return {name: _proportion(mean, error * (name != "play")) for name, mean in sources.items()}


def _proportion(mean: Mean, error: float) -> tuple[float, float, float]:
    """`error` is one more, of the total. With no variance to split, a part is unknown."""
    if not mean.rows:
        return math.nan, math.nan, math.nan
    margin = math.inf
    if mean.deals > 1:
        margin = t_score(CONFIDENCE, mean.deals) * math.sqrt(
            mean.variance + (error / mean.rows) ** 2
        )
    value = min(max(mean.value, 0.0), 1.0)
    return value, max(value - margin, 0.0), min(value + margin, 1.0)


def _contents(budgets: list[int], runs: list[Run], replays: Run) -> Contents:
    even, rows = 1 / replays._manifest.players, []
    for sims, run in zip(budgets, runs, strict=True):
        above, below = run._manifest.labels
        tally = run._tally("agent")[above]
        clear = tally.win.share_interval(corrected(len(runs)))[0] > even
        rows.append(
            {"sims": sims, "agent": above, "against": below, **tally.to_row(), "clear": clear}
        )
    rungs = pd.DataFrame(rows)
    luck = pd.DataFrame(
        {"result": result, "source": source, "games": replays.games, **columns("part", *part)}
        for result in ("win", "score")
        for source, part in sources_of_variance(replays, result).items()
    )
    of_win = luck[luck["result"] == "win"]
    said = dict(zip(_SOURCES, wording.column(of_win, "part", wording.share), strict=True))
    findings = [
        f"Doubling the search clearly pays on {rungs['clear'].sum()} of "
        f"{wording.counted(len(rungs), 'rung')}. Between equal players the deal decides "
        f"{said['deal']} of who wins.",
        *(
            f"{row['agent']} wins {wording.share(*wording.estimate(row, 'win'))} of "
            f"{row['games']:,} games against {row['against']}, where {even:.1%} is even."
            for row in rows
        ),
        f"Over {replays.games:,} games of {rows[-1]['agent']}, the seat decides {said['seat']} of "
        f"the variance in winning, the deal {said['deal']}, and the play {said['play']}.",
    ]
    caveat = (
        "Ranges are 95% intervals. The deal is all of a game's chance, not only its set-up. Agents "
        f"that vary their play less leave more to it. {wording.AGENTS_CAVEAT}"
    )
    named = rungs.assign(name=[f"{sims:,} against {sims // 2:,}" for sims in budgets])
    parts = luck.assign(
        name=[f"{result}: {source}" for result, source in luck[["result", "source"]].to_numpy()]
    )
    sections = [
        Section(
            "Twice the search",
            plots=[dots("rungs", named, "name", "win", "Win share", percent=True, line=even)],
            table={
                "Simulations": list(named["name"]),
                "Win share": wording.column(rungs, "win", wording.share),
            },
        ),
        Section(
            "What decides a game",
            plots=[
                dots(
                    "luck",
                    parts,
                    "name",
                    "part",
                    "Part of the variance",
                    percent=True,
                    limits=(-0.03, 1.03),
                )
            ],
            table={
                "Result and source": list(parts["name"]),
                "Part": wording.column(luck, "part", wording.share),
            },
        ),
    ]
    return Contents(
        "luck or skill?", findings, [caveat], {"rungs": rungs, "luck": luck}, sections, _METHOD
    )
