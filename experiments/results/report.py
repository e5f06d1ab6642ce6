"""What an analysis gives back: findings, tidy tables and plots, and the files made of them."""

import html
import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

import meeple_sim
from experiments.report import panels
from experiments.report.contents import Contents, Section
from experiments.report.pages import report_page
from experiments.report.wording import counted, provisos
from experiments.results.run import Run
from experiments.stats.estimate import CONFIDENCE
from experiments.store.manifest import Manifest
from meeple_sim import Game
from meeple_sim.files import write_for_people
from meeple_sim.sheets.writing import Sheet, to_workbook

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUMMARY_FORMAT = 1
SUMMARY = "summary.json"
REPORT = "report.html"
TABLES = "tables"
WORKBOOK = "tables.xlsx"
RESERVED = (SUMMARY, REPORT, TABLES, WORKBOOK, Manifest.FILE)  # the last marks a run's folder
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Report:
    """The outcome of an analysis. In a notebook it shows as its page.

    Attributes:
        game: The `Game` that was studied.
        runs: The runs behind it, by name.
        path: Its folder, or None if it was given no `out`.
    """

    FILES: ClassVar[Mapping[str, str]] = {}  # beside the page, by what a command calls them

    def __init__(
        self,
        analysis: str,
        game: Game,
        seed: int,
        runs: Mapping[str, Run],
        path: Path | None,
        contents: Callable[[], Contents],
    ) -> None:
        self._analysis = analysis
        self.game = game
        self._seed = seed
        self._make = contents
        self.runs = {name: run.whole for name, run in runs.items()}
        self.path = path

    @cached_property
    def contents(self) -> Contents:
        """Made on first use, since that can mean playing games again.

        :meta private:
        """
        made = self._make()
        runs = [run.manifest for run in self.runs.values()]
        context = " ".join(filter(None, [made.context, *_variety(self.runs.values())]))
        return replace(made, context=context, caveats=[*made.caveats, *panels.caveats(runs)])

    @property
    def findings(self) -> list[str]:
        """What was found, in plain sentences, the headline first."""
        made = self.contents
        framing = filter(None, [made.advice, made.context])
        return [*made.findings, *framing, *made.caveats, *provisos(self.game)]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Tidy pandas tables, by name. An estimate ``x`` has ``x_low`` and ``x_high`` beside it."""
        return {name: table.copy() for name, table in self.contents.tables.items()}

    @cached_property
    def plots(self) -> dict[str, "Figure"]:
        """The page's Matplotlib figures, by name."""
        from experiments.report.figures import draw

        return {
            plot.name: draw(plot) for each in self.contents.sections for plot in each.all_plots()
        }

    def to_dict(self) -> dict[str, Any]:
        """The contents of ``summary.json``."""
        game = self.game
        contents = self.contents
        summary = {
            "format": SUMMARY_FORMAT,
            "analysis": self._analysis,
            "package_version": meeple_sim.__version__,
            "game": game.name,
            "edition": game.edition,
            "rules_version": game.version,
            "players": game.players,
            "seed": self._seed,
            "confidence": CONFIDENCE,
            "findings": self.findings,
            **contents.summary,
            "rule_changes": game.rule_changes,
            "house_rules": game.house_rules,
            "stand_ins": game.stand_ins,
            "tables": {name: each.to_dict("records") for name, each in contents.tables.items()},
        }
        return dict(_finite(summary))

    def to_html(self) -> str:
        """The report, as one page that needs no other file."""
        return self._page

    @cached_property
    def _page(self) -> str:
        return report_page(self.game, self._seed, self.contents)

    def write(self, folder: Path, more: Sequence[Section] = ()) -> None:
        """`more` are sections that make sense only on the page in `folder`.

        :meta private:
        """
        summary = json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
        write_for_people(folder / SUMMARY, f"{summary}\n".encode())
        (folder / TABLES).mkdir(exist_ok=True)
        for name, table in self.contents.tables.items():
            write_for_people(folder / TABLES / f"{name}.csv", to_csv(table))
        write_for_people(folder / WORKBOOK, to_xlsx(self.contents.tables))
        page = report_page(self.game, self._seed, self.contents, more)
        write_for_people(folder / REPORT, page.encode())

    def _repr_html_(self) -> str:
        # In a frame, so that the page's style stays out of the notebook's.
        style = "width: 100%; height: 40rem; border: 0; background: #fff"
        page = html.escape(self.to_html())
        return f'<div><iframe sandbox style="{style}" srcdoc="{page}"></iframe></div>'

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.findings[0]}>"


def _variety(runs: Collection[Run]) -> list[str]:
    said = []
    if opening := max((run.manifest.opening for run in runs), default=0):
        said.append(
            f"Left alone, these agents kept playing the same games, so each deal begins with "
            f"{counted(opening, 'random move')}."
        )
    if repeating := [run for run in runs if run.without_repeats() is not run]:
        run = min(repeating, key=lambda run: run.without_repeats().games)
        said.append(
            "Where agents repeat a game move for move, it counts once: a run of "
            f"{run.games:,} counts as {run.without_repeats().games:,}. More games will not help, "
            "but agents with some randomness will."
        )
    return said


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 that both a spreadsheet and a plain CSV reader take rightly.

    Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text.
    """

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return value + 0.0  # which has no negative zero
        is_formula = isinstance(value, str) and value.startswith(_FORMULA_STARTS)
        return f"'{value}" if is_formula else value

    safe = table.map(cell).rename(columns=cell).reset_index(drop=True)
    text: str = safe.to_csv(index=False, lineterminator="\r\n")
    if text.isascii():
        return text.encode()
    # Excel misreads accents without a byte-order mark, which `csv.DictReader` takes for a part of
    # the first column's name. So the first column is then one that nobody needs.
    text = safe.to_csv(index_label="row", lineterminator="\r\n")
    return text.encode("utf-8-sig")


def to_xlsx(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """One workbook, with a sheet for each table."""
    sheets = {}
    for name, table in tables.items():
        cells = table.astype(object).where(table.notna(), None)
        sheets[name] = Sheet(list(table.columns), cells.to_numpy().tolist())
    return to_workbook(sheets)


def _finite(value: Any) -> Any:
    """JSON has neither NaN nor infinity, which is the bound of a score after one game."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else None
    return value
