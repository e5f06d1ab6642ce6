"""The report of `sweep` and `tune`."""

from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.compare import SPREAD, Contrast
from experiments.report.contents import Contents, Section, Tables
from experiments.report.plots import Dots
from experiments.report.verdicts import furthest

Ranking = dict[int, dict[str, Any]]  # each trial's setting by its number, the fairest first

_SHOWN = 16

_METHOD = (
    "Every setting plays the same deals, with one agent in every seat. The best has the smallest "
    "spread. Picking the best of many flatters it, so it is then compared with the starting rules "
    "on deals of another seed, and only that comparison gives the verdict. " + SPREAD
)


def contents(tried: Tables, ranking: Ranking, confirmed: list[Contrast], seed: int) -> Contents:
    """`confirmed` sets the best setting against the starting rules, on the deals of `seed`."""
    best, agent = next(iter(ranking.values())), confirmed[0].agent
    before, after = confirmed[0].splits
    said = [
        f"The fairest of {wording.counted(len(ranking), 'setting')} is {wording.settings(best)}. "
        f"On fresh deals with {agent} it is {after.verdict} by {after.noun}{furthest(after)}; "
        f"the starting rules are {before.verdict}{furthest(before)}."
    ]
    sections = [_settings(tried, ranking, agent, after.noun)]
    for each in confirmed:
        said += [each.headline(), *each.details()]
        sections.append(each.section(f"Fresh deals, {each.agent}", f"{each.agent}, "))
    said += filter(None, [after.note])
    shares = [each.shares.assign(agent=each.agent) for each in confirmed]
    tables = tried | {
        "confirmation": pd.DataFrame({"agent": each.agent, **each.spread} for each in confirmed),
        "confirmed_shares": pd.concat(shares, ignore_index=True),
    }
    caveat = (
        f"Ranges are 95% intervals. Only the rules differ between runs. {wording.AGENTS_CAVEAT}"
    )
    summary: dict[str, Any] = {"agent": agent, "by": after.by, "tolerance": after.tolerance}
    summary |= {"best": best, "verdict": after.verdict, "fresh_seed": seed}
    title = "which setting is fairest?"
    return Contents(title, said, [caveat], tables, sections, _METHOD, summary, after.verdict)


def _settings(tried: Tables, ranking: Ranking, agent: str, noun: str) -> Section:
    rows, keys, cut = tried["settings"], list(ranking[0]), len(ranking) > _SHOWN
    rows = rows.loc[list(ranking)[:_SHOWN]] if cut else rows
    names = [", ".join(map(wording.value, ranking[number].values())) for number in rows.index]
    table = {", ".join(keys): names}
    table["Spread, in points"] = wording.column(rows, "spread", wording.points, form=".1f")
    for level, found in tried["shares"].groupby("level", sort=False):
        wins = found.set_index("trial").loc[rows.index]
        table[f"{noun.capitalize()} {level}"] = wording.column(wins, "win", wording.share)
    text = f"The {_SHOWN} fairest. " * cut + f"Rows are values of {wording.joined(keys)}."
    label = f"Spread between {noun}s"
    plot = Dots("spread", rows.assign(name=names), "spread", label, percent=True, line=0)
    note = f"{rows['games'].iloc[0]:,} games each, by {agent}."
    return Section("Settings tried", [text], [plot], table, note)
