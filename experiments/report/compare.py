"""The report on a rule change."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Contents, Section
from experiments.report.plots import Dots
from experiments.report.verdicts import furthest, judged
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split

SIDES = BEFORE, AFTER = "before", "after"
_EFFECTS = {-1: "become more even", 1: "become less even", 0: "show no clear change in evenness"}
SPREAD = (
    "The spread is the standard deviation of the win shares, less what chance alone would give; 0 "
    "is level. Its intervals are found by simulating the error of the shares."
)
_METHOD = (
    "Both rule sets play the same deals with the same agent in every seat, so differences are "
    "paired by deal. A change is called clear if it holds after a Bonferroni correction for all "
    f"the shares. {SPREAD}"
)


@dataclass(frozen=True)
class Contrast:
    """Two runs on the same deals."""

    agent: str
    games: int
    changes: dict[str, Any]
    splits: list[Split]  # before, and after
    shares: pd.DataFrame
    spread: dict[str, Any]
    members: pd.DataFrame  # `shares` by each member of a panel alone; empty without one

    def headline(self) -> str:
        spread, noun = self.spread, self.splits[0].noun
        if not self.shares["change"].any():
            return f"With {self.agent}, no {noun}'s win share changes at all."
        change = Estimate.read(spread, "change")
        return (
            f"With {self.agent}, the {noun}s {_EFFECTS[change.side()]}: their spread goes from "
            f"{100 * spread[BEFORE]:.1f} to {100 * spread[AFTER]:.1f} points, a change of "
            f"{wording.points(change)} over "
            f"{wording.counted(self.games, 'deal')}."
        )

    def details(self) -> list[str]:
        noun = self.splits[0].noun
        moved = [
            f"{noun} {row['level']} by {wording.points(Estimate.read(row, 'change'))} points"
            for row in self.shares[self.shares["clear"]].to_dict("records")
        ]
        return [
            f"It moves {wording.joined(moved)}." if moved else f"No {noun}'s share clearly moves.",
            f"Before, it is {self.splits[0].verdict}{furthest(self.splits[0])}.",
            f"After, it is {judged(self.splits[1])} {self.splits[1].note}".rstrip(),
        ]

    def section(self, title: str, prefix: str = "") -> Section:
        first, sides = self.splits[0], {side.capitalize(): side for side in SIDES}
        noun = first.noun.capitalize()
        rows = self.shares.assign(name=[f"{noun} {level}" for level in self.shares["level"]])
        shares = Dots(f"{prefix}shares", rows, sides, "Win share", percent=True, line=first.even)
        plots = [
            replace(shares, band=first.tolerance),
            Dots(f"{prefix}change", rows, "change", "Change in win share", percent=True, line=0),
        ]
        table = {noun: [*rows["level"], "Spread"]}
        for heading, side in sides.items():
            spread = wording.points(Estimate.read(self.spread, side), ".1f")
            table[heading] = [*wording.column(rows, side, wording.share), spread]
        change = wording.points(Estimate.read(self.spread, "change"))
        table["Change, in points"] = [*wording.column(rows, "change", wording.points), change]
        note = f"{self.games:,} games of {self.agent} on each side. The band is the tolerance."
        return Section(title, [], plots, table, note, badge=self.splits[1].verdict or "")


def contents(found: Contrast, averages: pd.DataFrame) -> Contents:
    change = wording.settings(found.changes) or "none; the two rule sets are the same"
    changes = wording.column(averages, "change", wording.change)
    moved = [
        f"{wording.spoken(name)} by {text}"
        for name, text, clear in zip(averages["name"], changes, averages["clear"], strict=True)
        if clear
    ]
    said = [found.headline(), f"The change: {change}.", *found.details()]
    said.append(
        f"For an average player it moves {wording.joined(moved)}."
        if moved
        else "An average player's score and play show no clear change."
    )
    caveat = (
        "Ranges are 95% intervals. Only the rules differ between the two runs, so they cause the "
        f"difference. {wording.AGENTS_CAVEAT}"
    )
    tables = {"shares": found.shares, "spread": pd.DataFrame([found.spread]), "averages": averages}
    by, tolerance = found.splits[0].by, found.splits[0].tolerance
    summary = {"agent": found.agent, "by": by, "tolerance": tolerance, "changes": found.changes}
    shown = {
        "Figure": list(map(wording.spoken, averages["name"])),
        **{side.capitalize(): [f"{value:,.2f}" for value in averages[side]] for side in SIDES},
        "Change": changes,
    }
    sections = [found.section("Before and after"), Section("An average player", table=shown)]
    return Contents("what does the change do?", said, [caveat], tables, sections, _METHOD, summary)
