"""One report over balance studies at several player counts."""

from dataclasses import replace

import pandas as pd

from experiments.questions.balance.page import advice, fairness, findings, tables
from experiments.questions.balance.page.study import Study
from experiments.questions.shared import shares, verdicts
from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split

_METHOD = (
    "Each player count is a study of its own, in which one agent fills every seat. The intervals "
    "are widened so that those of the seats, at all counts and for all agents, hold together with "
    "95% confidence; and so do those of the dealt factors."
)


def contents(studies: dict[str, Study], report: str | None) -> Contents:
    """`studies` are by their folders, and `report` is each one's page."""
    names = sorted(studies, key=lambda name: _severity(studies[name]))
    ranked = [studies[name] for name in names]
    judged = [study for study in studies.values() if study.game.players > 1]
    sections = [_count(studies[name], name, report) for name in names]
    method = _METHOD
    step = ""
    if judged:
        sections.insert(0, _every_count(judged))
        step = advice.next_step(ranked[0].game, _worst(ranked[0]))
    splits = [each for study in judged for each in study.levels[0].splits.values()]
    if shares.has_members(*splits):
        method += f"\n\n{shares.MEMBERS_METHOD}"
    agents = dict.fromkeys(wording.agent(study.levels[0].agent) for study in ranked)
    counts = wording.players(study.game.players for study in ranked)
    return Contents(
        "is it fair at each player count?",
        [_headline(ranked), *(text for study in ranked for text in _said(study))],
        [wording.AGENTS_CAVEAT],
        tables.by_players(list(studies.values())),
        sections,
        method,
        verdict=verdicts.overall(splits),
        advice=step,
        context=f"With {counts}, played by {wording.joined(agents)}.",
    )


def _worst(study: Study) -> Split:
    return findings.worst_first(study.levels[0])[0]


def _severity(study: Study) -> tuple[bool, tuple[int, float], bool]:
    worst = _worst(study)
    return study.game.players == 1, verdicts.severity(worst), worst.verdict == "fair"


def _with(study: Study, text: str) -> str:
    return wording.led(f"With {wording.counted(study.game.players, 'player')}", text)


def _said(study: Study) -> list[str]:
    if study.game.players == 1:
        return [findings.headline(study), *findings.second_opinions(study)]
    return [_with(study, findings.headline(study)), *findings.second_opinions(study)]


def _headline(ranked: list[Study]) -> str:
    first, *others = ranked
    if first.game.players == 1:
        return findings.headline(first)
    counts: dict[str | None, list[int]] = {}
    for study in others:
        verdict = verdicts.overall(list(study.levels[0].splits.values()))
        counts.setdefault(verdict, []).append(study.game.players)
    rest = [f"{each} with {wording.players(counts[each])}" for each in counts if each]
    also = "also " * (next(iter(counts), None) == _worst(first).verdict)
    said = _with(first, verdicts.judged(_worst(first)))
    return f"{said} The game is {also}{', and '.join(rest)}." if rest else said


def _every_count(studies: list[Study]) -> Section:
    nouns = {by: it.noun for study in studies for by, it in study.levels[0].splits.items()}
    table = {"": [f"{wording.capital(noun)}s" for noun in nouns.values()]}
    for study in studies:
        splits = map(study.levels[0].splits.get, nouns)
        table[f"{study.game.players} players"] = [(each and each.verdict) or "" for each in splits]
    rows = []
    for study in studies:
        split = _worst(study)
        level = verdicts.worst(split)
        gap = Estimate(*(each - split.even for each in split.tallies[level].corrected))
        name = f"{study.game.players} players: {verdicts.named(split, level)}"
        rows.append({"name": name, **gap.columns("gap")})
    plot = Dots("worst", pd.DataFrame(rows), "gap", "Games in 100 from even", per_100=True, line=0)
    note = "The chart has each count's worst finding, with the interval that its verdict rests on."
    plots = [replace(plot, band=_worst(studies[0]).tolerance)]
    return Section("Each player count", plots=plots, table=table, note=note)


def _count(study: Study, folder: str, report: str | None) -> Section:
    lead = study.levels[0]
    first, *others = findings.worst_first(lead)
    shown = fairness.section(lead, first, _said(study))
    more = [*(fairness.told(lead, split) for split in others), *fairness.second_opinion(study)]
    return replace(
        shown,
        title=wording.counted(study.game.players, "player"),
        badge=verdicts.overall([first, *others]) or "",
        note=findings.context(study),
        links={f"{folder}/{report}": "The full report, which says why"} if report else {},
        folded=[*shown.folded, *more],
    ).prefixed(f"{folder}, ")
