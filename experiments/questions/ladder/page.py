"""The report on luck and skill."""

import pandas as pd

from experiments.questions.ladder.result import Ladder, Rung
from experiments.report import wording
from experiments.report.contents import Contents, Section, table_of
from experiments.report.plots import Dots
from experiments.report.sentences import Sentences

say = Sentences(__package__)
_WHOLE = (-0.03, 1.03)  # an axis from none to all, with room for the dots
_RESULTS = {"Who wins": "win", "The score": "score"}


def contents(result: Ladder) -> Contents:
    gains = [rung for rung in result.rungs if rung.clear]
    losses = [rung for rung in result.rungs if rung.corrected.high < 1 / result.players]
    undecided = [rung for rung in result.rungs if rung not in gains + losses]
    headline = [say("skill", result, gains, losses), say("luck", result.parts("win"))]
    return Contents(
        title="luck or skill?",
        context=say("context", result),
        findings=[" ".join(headline)],
        advice=say("advice", undecided) if undecided and not result.repeated else "",
        sections=[_rungs(result), _components(result)],
        method="\n\n".join([say("method_of_rungs"), say("method_of_replays", result)]),
        caveats=[say("caveat")],
        tables=result.tables(),
    )


def _rungs(result: Ladder) -> Section:
    names = [f"{rung.sims:,} against {rung.sims // 2:,}" for rung in result.rungs]
    table = {
        "Simulations": names,
        "Win share": [wording.share(rung.corrected) for rung in result.rungs],
        "A clear gain": ["yes" if rung.clear else "no" for rung in result.rungs],
    }
    rows = table_of(Rung, result.rungs).assign(name=names)
    even = 1 / result.players
    plot = Dots("rungs", rows, "win", "Win share", percent=True, line=even, corrected=True)
    return Section("Twice the search", plots=[plot], table=table, note=say("reading"))


def _components(result: Ladder) -> Section:
    wins = result.parts("win")
    scores = result.parts("score")
    rows = pd.DataFrame(
        {"name": f"The {source}", **wins[source].columns("win"), **scores[source].columns("score")}
        for source in wins
    )
    table = {"Variance from": list(rows["name"])}
    for heading, name in _RESULTS.items():
        table[heading] = wording.column(rows, name, wording.share)
    plot = Dots("luck", rows, _RESULTS, "Part of the variance", percent=True, limits=_WHOLE)
    return Section("What decides a game", plots=[plot], table=table, note=say("replayed", result))
