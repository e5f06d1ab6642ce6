"""The report of a tournament."""

import itertools

from experiments.report import wording
from experiments.report.contents import Contents, Section, Tables
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate

_METHOD = (
    "For each deal the agents are shuffled into a ring, repeated if there are fewer than seats, "
    "and the ring turns by one for each game. So on every deal all agents play every seat equally "
    "often. Ratings come from a Bradley-Terry fit to who finished ahead of whom, with a tie as a "
    "half and one imaginary tie for each agent. They average 0, and a gap of 400 is odds of 10 "
    "to 1. All intervals take the deal as the independent unit. A gap is called clear if it holds "
    "after a Bonferroni correction for all pairs."
)


def contents(tables: Tables, players: int) -> Contents:
    standings, pairs = tables["standings"], tables["pairs"]
    best = standings.iloc[0]
    by_pair = pairs.set_index(["agent", "against"])
    neighbours = by_pair.loc[list(itertools.pairwise(standings.agent))]
    unrivalled = pairs["clear"][pairs["agent"] == best.agent].all()
    findings = [
        f"{best.agent} is rated highest of {len(standings)} agents, "
        f"{'clearly' if unrivalled else 'though not clearly'} so: "
        f"it wins {wording.share(Estimate.read(best, 'win'))} over "
        f"{wording.counted(int(best.games), 'game')}, where {1 / players:.1%} is even.",
        *(
            f"{agent} is {'clearly' if pair.clear else 'not clearly'} stronger than {against}: "
            f"the gap in rating is {wording.number(Estimate.read(pair, 'gap'), '.0f')}."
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
        Dots("win", standings, "win", "Win share", rows="agent", percent=True, line=1 / players),
        Dots("rating", standings, "rating", "Rating", rows="agent", line=0),
    ]
    caveat = (
        "Ranges are 95% intervals. A win share is that of one seat, in this field of agents. A "
        "rating counts every place, so the two orders can differ."
    )
    sections = [Section("Standings", plots=plots, table=table)]
    return Contents("who is stronger?", findings, [caveat], tables, sections, _METHOD)
