"""Win shares by seat or dealt level, as the rows of a chart and as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from experiments.questions.shared.sentences import say
from experiments.report import wording
from experiments.report.contents import Section
from experiments.stats.estimate import Estimate
from experiments.stats.verdicts import Split

MANY_LEVELS = 8  # more are sorted, and their table is folded
_MEMBER_COLUMNS = 5
MEMBERS_METHOD = say("members_method")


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
    return say("reading_with_members" if has_members(split) else "reading")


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
    note = say("by_member", "change in games in 100" if change else "win share")
    return [Section("Each member's own result", table=table, note=note)]
