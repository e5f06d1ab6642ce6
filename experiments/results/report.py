"""What an analysis gives back: findings, tidy tables and plots, and the files made of them."""

import html
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import meeple_sim
from experiments.report.pages import render_page
from experiments.report.wording import provisos
from experiments.results.run import Run
from experiments.stats.means import CONFIDENCE
from meeple_sim import Game
from meeple_sim.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUMMARY_FORMAT = 1
SUMMARY, REPORT, TABLES = "summary.json", "report.html", "tables"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Plot:
    name: str
    alt: str
    draw: Callable[[], "Figure"]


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


@dataclass(frozen=True)
class Contents:
    title: str
    findings: Sequence[str]  # the headline first
    caveats: Sequence[str]
    tables: Mapping[str, pd.DataFrame]
    sections: Sequence[Section]
    method: str
    summary: Mapping[str, Any] = field(default_factory=dict)  # more keys for summary.json
    verdict: str | None = None


class Report:
    """The outcome of an analysis. In a notebook it shows as its page."""

    def __init__(
        self,
        analysis: str,
        game: Game,
        seed: int,
        runs: Mapping[str, Run],
        path: Path | None,
        contents: Callable[[], Contents],
    ) -> None:
        self._analysis, self._game, self._seed, self._make = analysis, game, seed, contents
        self.runs, self.path = dict(runs), path

    @cached_property
    def _contents(self) -> Contents:
        return self._make()

    @property
    def findings(self) -> list[str]:
        """What was found, in plain sentences."""
        return [*self._contents.findings, *self._caveats()]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table.copy() for name, table in self._contents.tables.items()}

    @cached_property
    def plots(self) -> dict[str, "Figure"]:
        """The page's Matplotlib figures, by name."""
        return {plot.name: plot.draw() for plot in _plots_in(self._contents.sections)}

    def to_dict(self) -> dict[str, Any]:
        """The contents of ``summary.json``."""
        game, contents = self._game, self._contents
        summary: dict[str, Any] = _finite(
            {
                "format": SUMMARY_FORMAT,
                "analysis": self._analysis,
                "package_version": meeple_sim.__version__,
                "game": game.name,
                "rules_version": game.version,
                "players": game.players,
                "seed": self._seed,
                "confidence": CONFIDENCE,
                "findings": self.findings,
                **contents.summary,
                "rule_changes": game.rule_changes,
                "stand_ins": game.stand_ins,
                "tables": {name: each.to_dict("records") for name, each in contents.tables.items()},
            }
        )
        return summary

    def to_html(self) -> str:
        """The report, as one page that needs no other file."""
        return self._page([])

    def _caveats(self) -> list[str]:
        return [*self._contents.caveats, *provisos(self._game)]

    def _page(self, more: Sequence[Section]) -> str:
        from experiments.report.figures import data_uri  # matplotlib is slow to import

        return render_page(
            "report.html",
            contents=self._contents,
            caveats=self._caveats(),
            sections=[*self._contents.sections, *more],
            game=self._game,
            seed=self._seed,
            source=lambda plot: data_uri(plot.draw()),
        )

    def _write(self, folder: Path, more: Sequence[Section] = ()) -> None:
        summary = json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
        write_atomically(folder / SUMMARY, f"{summary}\n".encode())
        (folder / TABLES).mkdir(exist_ok=True)
        for name, table in self._contents.tables.items():
            write_atomically(folder / TABLES / f"{name}.csv", to_csv(table))
        write_atomically(folder / REPORT, self._page(more).encode())

    def _repr_html_(self) -> str:
        # In a frame, so that the page's style stays out of the notebook's.
        style = "width: 100%; height: 40rem; border: 0; background: #fff"
        page = html.escape(self.to_html())
        return f'<div><iframe sandbox style="{style}" srcdoc="{page}"></iframe></div>'

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.findings[0]}>"


def _plots_in(sections: Sequence[Section]) -> list[Plot]:
    return [plot for each in sections for plot in (*each.plots, *_plots_in(each.folded))]


def to_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""

    def cell(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.startswith(_FORMULA_STARTS)
        return f"'{value}" if is_formula else value

    text: str = table.map(cell).rename(columns=cell).to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig")  # without the mark, Excel misreads accents


def _finite(value: Any) -> Any:
    """JSON has neither NaN nor infinity, which is the bound of a score after one game."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
