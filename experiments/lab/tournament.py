"""Who is stronger? Any number of agents, in every seat in turn, on shared deals."""

import itertools
import math
from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from experiments.lab.analysis import Lab, Options, games_for, promise, whole_deals
from experiments.report import wording
from experiments.report.plots import dots
from experiments.results.report import Contents, Report, Section
from experiments.results.run import Run
from experiments.runner.plan import listed, ring_plan
from experiments.stats.means import columns, corrected
from experiments.stats.ratings import Ratings, rate
from meeple_sim import Game
from meeple_sim.agent.specs import Spec, parse_spec
from meeple_sim.errors import require
from meeple_sim.rules.schema import distinct

GAMES = 1000

_METHOD = (
    "For each deal the agents are shuffled into a ring, repeated if there are fewer than seats, "
    "and the ring turns by one for each game. So on every deal all agents play every seat equally "
    "often. Ratings come from a Bradley-Terry fit to who finished ahead of whom, with a tie as a "
    "half and one imaginary tie for each pair. They average 0, and a gap of 400 is odds of 10 to "
    "1. All intervals take the deal as the independent unit. A gap is called clear if it holds "
    "after a Bonferroni correction for all pairs."
)


def tournament(
    game: str | Game,
    agents: Sequence[Spec],
    games: int | None = None,
    seed: int = 0,
    *,
    precision: float | None = None,
    **options: Unpack[Options],
) -> Report:
    """Rate two or more agents. `games` is rounded up to whole deals, which keeps exposure equal.

    Tables: ``standings`` and ``pairs``.
    """
    lab = Lab("tournament", game, seed, options)
    lab.need_rivals()
    labels, players = [parse_spec(agent).label for agent in listed(agents)], lab.game.players
    distinct("agents", labels)
    require(len(labels) > 1, "a tournament needs two agents or more")
    ring = labels * math.ceil(players / len(labels))
    cost = max(len(labels) / players, 1)
    games = whole_deals(games_for(games, precision, GAMES, cost), len(ring))
    plan = ring_plan(lab.game, ring, games, lab.seed)
    with lab.open({"games": plan}):
        lab.announce([plan], promise("Each win share", games, cost))
        run = lab.play("games", plan, "Tournament")
        return lab.report(lambda: _contents(run, players), Report)


def _contents(run: Run, players: int) -> Contents:
    ratings, labels = rate(run), run._manifest.labels
    standings = run.summary().reset_index()
    standings[["rating", "rating_low", "rating_high"]] = list(
        map(ratings.interval, np.eye(len(labels)))
    )
    standings = standings.sort_values("rating", ascending=False, kind="stable")
    pairs = _pairs(ratings, labels, list(standings.index))
    standings = standings.reset_index(drop=True)
    best = standings.iloc[0]
    neighbours = pairs.set_index(["agent", "against"]).loc[
        list(itertools.pairwise(standings.agent))
    ]
    unrivalled = pairs["clear"][pairs["agent"] == best.agent].all()
    findings = [
        f"{best.agent} is rated highest of {len(labels)} agents, "
        f"{'clearly' if unrivalled else 'though not clearly'} so: "
        f"it wins {wording.share(*wording.estimate(best, 'win'))} over "
        f"{wording.counted(int(best.games), 'game')}, where {1 / players:.1%} is even.",
        *(
            f"{agent} is {'clearly' if pair.clear else 'not clearly'} stronger than {against}: "
            f"the gap in rating is {wording.number(*wording.estimate(pair, 'gap'), '.0f')}."
            for (agent, against), pair in neighbours.iterrows()
        ),
    ]
    table = {
        "Agent": list(standings.agent),
        "Games": [f"{games:,}" for games in standings.games],
        "Win share": wording.column(standings, "win", wording.share),
        "Mean score": wording.column(standings, "score"),
        "Rating": wording.column(standings, "rating", form=".0f"),
    }
    plots = [
        dots("win", standings, "agent", "win", "Win share", percent=True, line=1 / players),
        dots("rating", standings, "agent", "rating", "Rating", line=0),
    ]
    caveat = (
        "Ranges are 95% intervals. A win share is that of one seat, in this field of agents. A "
        "rating counts every place, so the two orders can differ."
    )
    sections = [Section("Standings", plots=plots, table=table)]
    tables = {"standings": standings, "pairs": pairs}
    return Contents("who is stronger?", findings, [caveat], tables, sections, _METHOD)


def _pairs(ratings: Ratings, labels: list[str], order: list[int]) -> pd.DataFrame:
    unit, confidence, rows = np.eye(len(labels)), corrected(math.comb(len(labels), 2)), []
    for one, other in itertools.combinations(order, 2):
        gap = ratings.interval(unit[one] - unit[other])
        rows.append(
            {
                "agent": labels[one],
                "against": labels[other],
                "meetings": int(ratings.ahead[one, other] + ratings.ahead[other, one]),
                "ahead": ratings.ahead[one, other],
                **columns("gap", *gap),
                "clear": ratings.interval(unit[one] - unit[other], confidence)[1] > 0,
            }
        )
    return pd.DataFrame(rows)
