"""The report of a tournament."""

import itertools

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section, Tables
from experiments.report.plots import Dots

_NAMED = 3
_METHOD = (
    "For each deal the agents are shuffled into a ring, repeated if there are fewer than seats, "
    "and the ring turns by one for each game. So on every deal all agents play every seat equally "
    "often. Ratings come from a Bradley-Terry fit to who finished ahead of whom, with a tie as a "
    "half and one imaginary tie for each agent. They average 0, and a gap of 400 is odds of 10 "
    "to 1. Ranges are 95% intervals, and take the deal as the independent unit. A gap is called "
    "clear if it holds after a Bonferroni correction for all pairs."
)


def contents(tables: Tables, players: int) -> Contents:
    standings = tables["standings"]
    pairs = tables["pairs"]
    by_pair = pairs.set_index(["agent", "against"])
    neighbours = by_pair.loc[list(itertools.pairwise(standings.agent))]
    order = [
        f"{wording.subject(agent)} is {'clearly' if pair.clear else 'not clearly'} stronger than "
        f"{wording.agent(against)}; it is rated {wording.fixed(pair.gap, ',.0f')} higher."
        for (agent, against), pair in neighbours.iterrows()
    ]
    table = {
        "Agent": list(standings.agent),
        "Win share": wording.column(standings, "win", wording.share),
        "Rating": wording.column(standings, "rating", form=".0f"),
        "Mean score": [wording.fixed(score, ",.1f") for score in standings.score],
    }
    plots = [
        Dots("win", standings, "win", "Win share", rows="agent", percent=True, line=1 / players),
        Dots("rating", standings, "rating", "Rating", rows="agent", line=0),
    ]
    note = (
        "A win share is that of one seat, in this field of agents. A rating counts every place, so "
        "the two orders can differ."
    )
    games = int(standings.games.min())
    seated = wording.counted(players, "player")
    return Contents(
        "who is stronger?",
        [_headline(standings, pairs, players), *order],
        [],
        tables,
        [Section("Standings", [], plots, table, note), Section("Place by place", order)],
        _METHOD,
        context=f"Each agent played {wording.counted(games, 'game')}, with {seated}.",
    )


def _headline(standings: pd.DataFrame, pairs: pd.DataFrame, players: int) -> str:
    best = standings.iloc[0]
    field = len(standings)
    rivals = pairs["against"][(pairs["agent"] == best.agent) & ~pairs["clear"]]
    wins = f"wins {wording.percent(best.win)} of its games, where {wording.even(players)} is even"
    if rivals.empty:
        place = "the stronger of the two" if field == 2 else f"the strongest of the {field} agents"
        return f"{wording.subject(best.agent)} is {place}: it {wins}."
    names = list(map(wording.agent, rivals))
    names = names if len(names) <= _NAMED else [f"{len(names)} others"]
    return (
        f"{wording.subject(best.agent)} is rated highest, but these games cannot tell it from "
        f"{wording.joined(names)}. It {wins}."
    )
