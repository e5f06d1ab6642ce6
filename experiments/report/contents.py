"""What a report holds, before it becomes a page, files or lines on a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from experiments.report import wording
from experiments.report.plots import Plot
from experiments.stats.estimate import Estimate

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Tables = dict[str, pd.DataFrame]
Row = TypeVar("Row", bound="DataclassInstance")


def table_of(kind: type[Row], rows: Sequence[Row]) -> pd.DataFrame:
    """A column for each field of a dataclass, and three for an `Estimate`, even with no rows."""
    columns = {}
    for each in fields(kind):
        cells = [getattr(row, each.name) for row in rows]
        if each.type is Estimate:
            for index, name in enumerate(Estimate().columns(each.name)):
                columns[name] = pd.Series([cell[index] for cell in cells], dtype=float)
        else:
            dtype = each.type if each.type in (bool, int, float, str) else object
            columns[each.name] = pd.Series(cells, dtype=dtype)
    return pd.DataFrame(columns)


def _is_blank(cell: object) -> bool:
    return cell is None or str(cell) in ("", wording.NO_ESTIMATE)


@dataclass(frozen=True)
class Picture:
    """A drawing by the game, such as its board."""

    svg: str
    caption: str


@dataclass(frozen=True)
class Section:
    """A part of the page."""

    title: str
    text: Sequence[str] = ()  # paragraphs
    plots: Sequence[Plot] = ()
    table: Mapping[str, Sequence[object]] = field(default_factory=dict)  # by column, as shown
    note: str = ""
    badge: str = ""  # a verdict
    links: Mapping[str, str] = field(default_factory=dict)  # text, by file name
    folded: Sequence["Section"] = ()  # shown only when opened
    pictures: Sequence[Picture] = ()

    def __post_init__(self) -> None:
        """A column with nothing in it is left out, of the page and the terminal alike."""
        kept = {
            heading: cells
            for place, (heading, cells) in enumerate(self.table.items())
            if place == 0 or not len(cells) or not all(map(_is_blank, cells))
        }
        object.__setattr__(self, "table", kept)

    def walk(self) -> Iterator["Section"]:
        """Itself, and all that is folded into it."""
        yield self
        for inner in self.folded:
            yield from inner.walk()

    def all_plots(self) -> list[Plot]:
        return [plot for each in self.walk() for plot in each.plots]

    def prefixed(self, prefix: str) -> "Section":
        """With `prefix` before its plots' names, so that a report can hold several such."""
        plots = [replace(plot, name=prefix + plot.name) for plot in self.plots]
        return replace(self, plots=plots, folded=[each.prefixed(prefix) for each in self.folded])


@dataclass(frozen=True)
class Contents:
    """A page gives the headline, the sections, the board, and last the method and the caveats.

    The first section is the answer's picture. It also takes every other finding that no section
    has as a paragraph. A terminal gets the headline, the advice and the first table.
    """

    title: str
    findings: Sequence[str]  # the headline first; its first sentence is the answer
    caveats: Sequence[str]
    tables: Tables
    sections: Sequence[Section]
    method: str  # a blank line parts paragraphs
    summary: Mapping[str, Any] = field(default_factory=dict)  # more keys for summary.json
    verdict: str | None = None
    advice: str = ""  # what to do next
    context: str = ""  # what was played, and by whom: a line above the headline
    boards: Sequence[Picture] | None = None  # by default, the game's as it starts

    def shown_sections(self) -> list[Section]:
        placed = {text for each in self.sections for inner in each.walk() for text in inner.text}
        loose = [each for each in self.findings[1:] if each not in placed]
        first, *rest = self.sections or [Section("Findings")]
        return [replace(first, text=[*loose, *first.text]), *rest]
