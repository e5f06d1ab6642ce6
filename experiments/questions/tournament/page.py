"""The report of a tournament."""

import itertools

from experiments.questions.tournament.result import Tournament
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots
from experiments.report.sentences import Sentences

say = Sentences(__package__)
_NAMED = 3  # rivals in the headline


def contents(result: Tournament) -> Contents:
    standings = result.standings
    pairs = {(pair.agent, pair.against): pair for pair in result.pairs}
    neighbours = itertools.pairwise(each.agent for each in standings)
    order = [say("pair", pairs[each]) for each in neighbours]
    tables = result.tables()
    rows = tables["standings"]
    plots = [
        Dots("win", rows, "win", "Win share", rows="agent", percent=True, line=1 / result.players),
        Dots("rating", rows, "rating", "Rating", rows="agent", line=0),
    ]
    table = {
        "Agent": [each.agent for each in standings],
        "Win share": [wording.share(each.win) for each in standings],
        "Rating": [wording.number(each.rating, ".0f") for each in standings],
        "Mean score": [wording.fixed(each.score.value, ",.1f") for each in standings],
    }
    return Contents(
        title="who is stronger?",
        context=say("context", result),
        findings=[_headline(result), *order],
        sections=[
            Section("Standings", [], plots, table, say("reading")),
            Section("Place by place", order),
        ],
        method=say("method"),
        caveats=[],
        tables=tables,
    )


def _headline(result: Tournament) -> str:
    best = result.standings[0]
    winner = max(result.standings, key=lambda each: each.win.value)
    own = (pair for pair in result.pairs if pair.agent == best.agent)
    rivals = [wording.agent(pair.against) for pair in own if not pair.clear]
    return say("headline", result, best, winner, rivals, _NAMED)
