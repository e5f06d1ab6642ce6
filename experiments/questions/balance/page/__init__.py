"""The report of a balance study."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from experiments.questions.balance.page import (
    advice,
    components,
    fairness,
    findings,
    habits,
    tables,
    tension,
    why,
)
from experiments.questions.balance.page.study import Study
from experiments.questions.shared import shares, verdicts
from experiments.report.contents import Contents, Section, Tables
from meeple_sim.engine.canvas import Canvas

_SOLO_METHOD = "The number of games was fixed beforehand. Ranges are 95% Student intervals."
_METHOD = (
    "One agent played every seat, and the number of games was fixed beforehand. Seat 0 starts, and "
    "tied players split the win.\n\n"
    "A result is unfair if some interval lies wholly beyond your limit, which `--tolerance` sets; "
    "fair if every interval lies wholly within it; and otherwise undecided. These are Wilson "
    "intervals, each widened to {:.2%} so that those of all seats, for all agents, hold together "
    "with 95% confidence{}. Other ranges are plain 95% intervals."
)


def contents(study: Study, play: Mapping[str, Tables], traffic: Canvas | None = None) -> Contents:
    """`play` has each agent's tables from a review of its games. `traffic` is the strongest's."""
    game = study.game
    lead = study.levels[0]
    first, *others = findings.worst_first(lead)
    said = [findings.headline(study), *findings.on_members(first), *findings.second_opinions(study)]
    sections = [fairness.section(lead, first, said[1:])]
    said += filter(None, [first.note])
    tidy = tables.of(study)
    title = "scores for one player"
    method = _SOLO_METHOD
    if game.players == 1:
        sections += [fairness.told(lead, split) for split in others]
    else:
        also = "; so do those of the dealt factors" if study.factors else ""
        title = "is it fair?"
        method = _METHOD.format(lead.seats.confidence, also)
        found = play[lead.agent]
        sections += [*why.sections(study, play), *_other_splits(study), habits.section(game, found)]
        sections += [components.section(lead.agent, found["components"], traffic)]
        sections += [tension.section(found)]
        for name in (name for name in found if name != "games"):
            stacked = pd.concat({agent: play[agent][name] for agent in play}, names=["agent"])
            tidy[name] = stacked.reset_index(0).reset_index(drop=True)
    sections += fairness.second_opinion(study)
    said += [text for section in sections[1:] for text in section.text]
    if shares.has_members(first):
        method += f"\n\n{shares.MEMBERS_METHOD}"
    summary = {
        "tolerance": lead.seats.tolerance,
        "verdict": lead.seats.verdict,
        "levels": [level.to_dict() for level in study.levels],
        "matches": [match.to_dict() for match in study.matches],
    }
    return Contents(
        title,
        said,
        findings.caveats(study),
        tidy,
        sections,
        method,
        summary,
        verdict=verdicts.overall([first, *others]),
        advice=advice.next_step(game, first),
        context=findings.context(study),
    )


def _other_splits(study: Study) -> list[Section]:
    """All but the worst. An unfair one is charted, and the others' charts are folded away."""
    lead = study.levels[0]
    charted = []
    text = []
    folded = []
    for split in findings.worst_first(lead)[1:]:
        if split.verdict == "unfair":
            charted.append(replace(fairness.told(lead, split), note=""))
            continue
        said = [verdicts.judged(split), split.note]
        if split.verdict == "undecided":
            said.insert(1, verdicts.what_would_settle(split))
        text.append(" ".join(filter(None, said)))
        folded.append(replace(fairness.section(lead, split, []), text=()))
    return charted + [Section("What else was checked", text, folded=folded)] * bool(folded)
