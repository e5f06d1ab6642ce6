"""The report of a rating."""

from experiments.questions.rate.result import Rating
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots
from experiments.report.sentences import Sentences

say = Sentences(__package__)
_WHOLE = (-0.03, 1.03)  # an axis from none to all, with room for the dots


def contents(result: Rating) -> Contents:
    protocol = result.protocol
    matches = result.matches
    strongest, *weaker = reversed(matches)
    tables = result.tables()
    rows = tables["rating"].rename(columns={"opponent": "name"})
    even = 1 / protocol.players
    plots = [
        Dots("win", rows, "win", "Win share", percent=True, line=even, limits=_WHOLE),
        Dots("lead", rows, "lead", "Lead in points", line=0),
    ]
    table = {
        "Against": [match.opponent for match in matches],
        "Games": [f"{match.games:,}" for match in matches],
        "Win share": [wording.share(match.win) for match in matches],
        "Lead in points": [wording.number(match.lead, "+.1f") for match in matches],
    }
    return Contents(
        title="how strong is this agent?",
        context=say("context", protocol),
        findings=[say("headline", result, strongest), *(say("match", each) for each in weaker)],
        sections=[Section("Rating", plots=plots, table=table)],
        method="\n\n".join([say("method"), say("terms", protocol)]),
        caveats=[say("caveat", protocol)],
        tables=tables,
        summary={"agent": result.agent.model_dump(), "protocol": protocol.model_dump()},
    )
