"""Win shares by seat or dealt level, as the rows of a chart and as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from experiments.report import wording
from experiments.report.contents import Section
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split

MANY_LEVELS = 8  # more are sorted, and their table is folded
_MEMBER_COLUMNS = 5
MEMBERS_METHOD = (
    "The expert is a panel of separately trained members, which are drawn to the seats at random. "
    "Its intervals count the members' disagreement as well as the luck of the games, and more "
    "games cannot shrink that part."
)


def has_members(*splits: Split) -> bool:
    return any(tally.members for split in splits for tally in split.tallies.values())


def label(split: Split, level: Any) -> str:
    """For a row whose heading is the split's noun."""
    words = wording.spoken(str(level))
    return wording.capital(f"{split.noun} {words}" if words.isdecimal() else words)


def rows(split: Split, name: str = "win") -> pd.DataFrame:
    """For each level: its label, and under `name` its share, corrected share and members'."""
    return pd.DataFrame(
        {"level": level, "name": label(split, level), **tally.score.columns("score")}
        | tally.win.columns(name)
        | tally.corrected.columns(f"{name}_corrected")
        | {f"{name}_members": [each.value for each in tally.members]}
        for level, tally in split.tallies.items()
    )


def reading(split: Split) -> str:
    """How to read a chart of it."""
    return (
        "The bars and ranges are the intervals that the verdict rests on. It is unfair if a bar "
        "lies wholly outside the band, and fair if all lie inside."
        + " Each tick is one member of the expert's panel."
        * has_members(split)
    )


def by_member(found: Mapping[str, Sequence[Estimate]], change: bool = False) -> list[Section]:
    """A table to fold away, or none without a panel. It takes the first few of `found`."""
    columns = {heading: own for heading, own in list(found.items())[:_MEMBER_COLUMNS] if own}
    if not columns:
        return []
    table: dict[str, Sequence[object]] = {"Member": range(max(map(len, columns.values())))}
    for heading, own in columns.items():
        table[heading] = [
            wording.fixed(100 * each.value, "+.1f") if change else wording.fixed(each.value, ".1%")
            for each in own
        ]
    note = (
        f"The {'change in games in 100' if change else 'win share'} that each member would give "
        "alone. Each rests on fewer games than the whole, so luck scatters them too. The table "
        "`members` has their intervals."
    )
    return [Section("Each member's own result", table=table, note=note)]
