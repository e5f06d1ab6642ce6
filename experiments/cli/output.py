"""What commands print."""

import shutil
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experiments import Report
    from experiments.stats.tally import Tally

_TEXT_WIDTH = 100


def print_table(title: str, columns: Mapping[str, Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from meeple_sim.errors import printable

    table = Table(
        *(Column(printable(heading), overflow="fold") for heading in columns), box=box.SIMPLE_HEAD
    )
    for row in zip(*columns.values(), strict=True):
        table.add_row(*(printable(str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"\n{printable(title)}", style="bold", end="")
    console.print(table)


def print_tallies(by: str, tallies: Mapping[int | str, "Tally"], title: str) -> None:
    from experiments.report.wording import number, share

    columns: dict[str, Sequence[object]] = {by.title(): list(tallies)}
    if len(tallies) > 1:  # one player always wins
        columns["Win share (95%)"] = [share(tally.win) for tally in tallies.values()]
    columns["Mean score (95%)"] = [number(tally.score) for tally in tallies.values()]
    print_table(title, columns)


def print_report(report: "Report", tables: bool = True) -> None:
    from experiments.results.report import REPORT

    for section in report.contents.sections if tables else ():
        if section.table:
            print_table(section.title, section.table)
    width = min(shutil.get_terminal_size().columns, _TEXT_WIDTH)
    for finding in report.findings:
        print(textwrap.fill(finding, width), end="\n\n")
    print(f"Report: {Path(report.path or '', REPORT)}")
