"""The tables and the page of a balance study."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from experiments.report import wording
from experiments.report.balance import findings, habits, tension
from experiments.report.balance.study import Level, Study
from experiments.report.contents import Contents, Section, Tables
from experiments.report.plots import Dots
from experiments.stats.verdicts import Split

_FACTOR_COLUMNS = ["agent", "factor", "level"]
_SOLO_METHOD = "The number of games was fixed beforehand. Scores have Student intervals."
_METHOD = (
    "Each agent played every seat of its own games, and their number was fixed beforehand. Tied "
    "players split the win. Win shares have Wilson intervals and scores have Student intervals. "
    "For the verdicts each interval is widened to {:.2%}, so that all seats at all levels hold "
    "together with 95% confidence{}. Unfair means that some interval lies wholly outside the "
    "tolerance; fair, that every interval lies wholly inside it; anything else is undecided. "
    "Seat 0 starts."
)


def seats_table(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        {"agent": each.agent, **row} for each in study.levels for row in each.seats.rows("seat")
    )


def factors_table(study: Study) -> pd.DataFrame:
    rows = [
        {"agent": level.agent, "factor": factor, **row}
        for level in study.levels
        for factor in study.factors
        for row in level.splits[factor].rows("level")
    ]
    return pd.DataFrame(rows, columns=None if rows else _FACTOR_COLUMNS)


def contents(study: Study, play: Mapping[str, Tables]) -> Contents:
    """`play` has each agent's tables of habits and tension, and its ``games`` one by one."""
    game, best = study.game, study.levels[0]
    said = [findings.headline(study), *findings.details(study)]
    tables = {"seats": seats_table(study), "factors": factors_table(study)}
    sections = [_fairness(study, level) for level in study.levels]
    title, method = "scores for one player", _SOLO_METHOD
    if game.players > 1:
        also = "; so do all levels of the dealt factors" if study.factors else ""
        title, method = "is it fair?", _METHOD.format(best.seats.confidence, also)
        agent, found = best.agent, play[best.agent]
        said += [*habits.findings(agent, found), *tension.findings(agent, found)]
        sections += [habits.section(game, agent, found), tension.section(agent, found)]
        for name in (name for name in found if name != "games"):
            stacked = pd.concat({agent: play[agent][name] for agent in play}, names=["agent"])
            tables[name] = stacked.reset_index(0).reset_index(drop=True)
    summary = {
        "tolerance": best.seats.tolerance,
        "verdict": best.seats.verdict,
        "levels": [level.to_dict() for level in study.levels],
        "matches": [match.to_dict() for match in study.matches],
    }
    unfair = any(each.verdict == "unfair" for each in best.splits.values())
    tone = "unfair" if unfair else best.seats.verdict
    return Contents(title, said, findings.caveats(study), tables, sections, method, summary, tone)


def _fairness(study: Study, level: Level) -> Section:
    several, shown = study.game.players > 1, []
    for by, split in level.splits.items():
        rows = _rows(split)
        plots = [Dots(f"score by {by}, {level.agent}", rows, "score", "Mean score")]
        table = {split.noun.capitalize(): list(split.tallies)}
        if several:
            reach = max(_reach(each.splits[by]) for each in study.levels)
            plots[:0] = [_shares_plot(f"win by {by}, {level.agent}", split, reach)]
            table["Win share"] = wording.column(rows, "win", wording.share)
        table["Mean score"] = wording.column(rows, "score")
        title = f"By {split.noun}" + (f": {split.verdict}" if several else "")
        shown.append(Section(title, [], plots if by == "seat" else plots[:1], table, split.note))
    note = f"{level.games:,} games; thick bars and ranges are 95% intervals."
    if several:
        note += " The shaded band is the tolerance. The verdict rests on the thin bars."
    badge = level.seats.verdict or ""
    return replace(shown[0], title=level.agent, note=note, badge=badge, folded=shown[1:])


def _rows(split: Split) -> pd.DataFrame:
    rows = pd.DataFrame(split.rows("level"))
    return rows.assign(name=[f"{split.noun.capitalize()} {level}" for level in split.tallies])


def _reach(split: Split) -> float:
    bounds = (bound for tally in split.tallies.values() for bound in tally.corrected)
    return 1.15 * max(split.tolerance, *(abs(bound - split.even) for bound in bounds))


def _shares_plot(name: str, split: Split, reach: float) -> Dots:
    """Each level's share against the band that counts as fair, out to `reach` on either side."""
    limits = (max(split.even - reach, 0), min(split.even + reach, 1))
    plot = Dots(name, _rows(split), "win", "Win share", percent=True, line=split.even)
    return replace(plot, band=split.tolerance, corrected=True, limits=limits)


def overview(studies: dict[str, Study], report: str | None) -> Contents:
    """Of studies at several player counts, by their folders. `report` is each one's page."""
    tables = {
        name: pd.concat([make(each).assign(players=each.game.players) for each in studies.values()])
        .set_index("players")
        .reset_index()
        for name, make in (("seats", seats_table), ("factors", factors_table))
    }
    tables["verdicts"] = verdicts = pd.DataFrame(
        {"players": study.game.players, "agent": level.agent, "games": level.games, "by": by}
        | split.verdict_fields()
        for study in studies.values()
        for level in study.levels
        for by, split in level.splits.items()
    )
    sections = []
    for name, study in studies.items():
        best, *others = (_fairness(study, level) for level in study.levels)
        title = f"{wording.counted(study.game.players, 'player')}, {best.title}"
        links = {f"{name}/{report}": "The full report"} if report else {}
        more = [replace(each, title=f"{each.title}: {each.badge}".rstrip(": ")) for each in others]
        section = replace(best, title=title, links=links, folded=[*best.folded, *more])
        sections.append(_renamed(section, name))
    judged = verdicts.dropna(subset="verdict")
    unfair = judged[judged["verdict"] == "unfair"].groupby("by", sort=False)["players"].unique()
    splits = {by: it for study in studies.values() for by, it in study.levels[0].splits.items()}
    where = [
        f"by {splits[by].noun} with {wording.joined(counts)} players"
        for by, counts in unfair.items()
    ]
    tone = "unfair" if where else "fair" if (judged["verdict"] == "fair").all() else "undecided"
    headline = (
        f"For some agent, the game is unfair {'; '.join(where)}."
        if where
        else "No player count is found to be unfair, with any agent."
    )
    said = [headline, *map(findings.headline, studies.values())]
    said += filter(None, (splits[by].note for by in unfair.index))
    method = (
        "Each player count is a study of its own. The verdicts are corrected so that the seats of "
        "all counts and agents hold together with 95% confidence, and so do the dealt factors."
    )
    caveats = [f"Ranges are 95% intervals. {wording.AGENTS_CAVEAT}"]
    title = "is it fair at each player count?"
    return Contents(title, said, caveats, tables, sections, method, verdict=tone)


def _renamed(section: Section, prefix: str) -> Section:
    plots = [replace(plot, name=f"{prefix}, {plot.name}") for plot in section.plots]
    return replace(section, plots=plots, folded=[_renamed(each, prefix) for each in section.folded])
