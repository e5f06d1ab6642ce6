"""What a report holds, before it becomes a page, files or lines on a terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from experiments.report.plots import Plot

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Section:
    """A part of the page, below the findings."""

    title: str
    text: Sequence[str] = ()
    plots: Sequence[Plot] = ()
    table: Mapping[str, Sequence[object]] = field(default_factory=dict)  # by column, as shown
    note: str = ""
    badge: str = ""  # a verdict
    links: Mapping[str, str] = field(default_factory=dict)  # text, by file name
    folded: Sequence["Section"] = ()  # shown only when opened

    def all_plots(self) -> list[Plot]:
        return [*self.plots, *(plot for each in self.folded for plot in each.all_plots())]


@dataclass(frozen=True)
class Contents:
    title: str
    findings: Sequence[str]  # the headline first
    caveats: Sequence[str]
    tables: Tables
    sections: Sequence[Section]
    method: str
    summary: Mapping[str, Any] = field(default_factory=dict)  # more keys for summary.json
    verdict: str | None = None
