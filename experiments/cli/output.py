"""What commands print."""

import re
import shutil
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experiments import Report
    from experiments.stats.tally import Tally

_TEXT_WIDTH = 100
_WHOLE = 100  # from which three figures need no decimal point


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


def per_second(rate: float) -> str:
    """To three figures, which is more than a timing holds."""
    rounded = float(f"{rate:.3g}")
    return f"{rounded:,.0f}" if rounded >= _WHOLE else f"{rounded:g}"


def print_tallies(by: str, tallies: Mapping[int | str, "Tally"], title: str) -> None:
    from experiments.report.wording import number, share

    columns: dict[str, Sequence[object]] = {by.title(): list(tallies)}
    if len(tallies) > 1:  # one player always wins
        columns["Win share (95%)"] = [share(tally.win) for tally in tallies.values()]
    columns["Mean score (95%)"] = [number(tally.score) for tally in tallies.values()]
    print_table(title, columns)


def print_report(report: "Report") -> None:
    """One table and then the answer, so that the answer stays on the screen."""
    from experiments.report.wording import rule_changes
    from experiments.results.report import REPORT
    from meeple_sim.errors import printable

    contents = report.contents
    width = min(shutil.get_terminal_size().columns, _TEXT_WIDTH)
    sections = (inner for each in contents.sections for inner in each.walk())
    if first := next((each for each in sections if each.table), None):
        print_table(first.title, first.table)
    setting = " ".join([contents.context, *rule_changes(report.game)]).strip()
    for text in filter(None, [setting, contents.findings[0], contents.advice]):
        print(_wrapped(printable(text), width), end="\n\n")
    for title, name in {"Report": REPORT, **report.FILES}.items():
        print(f"{title}: {Path(report.path or '', name)}")


def _wrapped(text: str, width: int) -> str:
    """A command between backticks stays on one line, so that it can be copied."""
    whole = re.sub("`[^`]*`", lambda code: code[0].replace(" ", "\0"), text)
    lines = textwrap.fill(whole, width, break_long_words=False, break_on_hyphens=False)
    return lines.replace("\0", " ")
