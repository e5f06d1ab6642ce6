"""Progress bars, on standard error or in a notebook's cell."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Self

from rich import progress
from rich.console import Console
from rich.live import Live
from rich.table import Column, Table

from meeple_sim.errors import printable

_LOG_SECONDS = 10.0
_NOTEBOOK_SECONDS = 0.25
_TITLE_WIDTH = 40


def in_notebook() -> bool:
    return Console().is_jupyter


class _Rows:
    """Bars that are shown together."""

    def __init__(self) -> None:
        self.console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        # Pinned, or a live display would find it behind the command's filter of control codes.
        self.console.file = self.console.file
        title = Column(no_wrap=True, max_width=_TITLE_WIDTH)
        self.bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False, table_column=title),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[count]}", markup=False),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=self.console,
            disable=True,  # `showing` draws it
        )

    def render(self) -> Table:
        return self.bars.make_tasks_table(self.bars.tasks)

    @contextlib.contextmanager
    def showing(self) -> Iterator[None]:
        shown: contextlib.AbstractContextManager[object]
        if self.console.is_jupyter:  # where Rich's own display shows nothing without ipywidgets
            from IPython.display import display

            cell = display(self.render(), display_id=True)  # type: ignore[no-untyped-call]
            shown = _repeating(lambda: cell.update(self.render()), _NOTEBOOK_SECONDS)
        elif self.console.is_interactive:
            shown = Live(console=self.console, get_renderable=self.render)
        else:  # a log cannot animate
            shown = _repeating(lambda: self.console.print(self.render()), _LOG_SECONDS)
        with shown:
            yield


@contextlib.contextmanager
def _repeating(draw: Callable[[], object], seconds: float) -> Iterator[None]:
    """Draws at that interval, and once more at the end."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            draw()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        draw()


_outer: ContextVar["ProgressBar | None"] = ContextVar("outer", default=None)


class ProgressBar:
    """Counts games, or another `unit`. The time left follows from the pace so far.

    One that is opened within another is a passing row below it. In the same unit, it moves both.
    With no `total`, it only shows that work goes on.
    """

    def __init__(
        self, title: str, done: int, total: int | None, shown: bool, unit: str = "games"
    ) -> None:
        self._outer = _outer.get() if shown else None
        self._rows: _Rows = self._outer._rows if self._outer else _Rows()
        self._shown = shown
        self._title = printable(title)
        self._unit = unit
        self._done = done
        self._total = total
        self._held = contextlib.ExitStack()

    def __enter__(self) -> Self:
        bars = self._rows.bars
        self._task = bars.add_task(
            self._title, total=self._total, completed=self._done, count=self._count()
        )
        if self._outer:
            self._held.callback(bars.remove_task, self._task)
        elif self._shown:
            self._held.enter_context(self._rows.showing())
            self._held.callback(_outer.reset, _outer.set(self))
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None and self._total is not None:  # some of the work may not have been needed
            self._total = self._done
            self._update()
        self._held.close()

    def advance(self, count: int) -> None:
        self._done += count
        self._total = self._total and max(self._total, self._done)
        self._update()
        if self._outer and self._outer._unit == self._unit:
            self._outer.advance(count)

    def say(self, line: str) -> None:
        """Above the bars."""
        console = self._rows.console
        if self._shown:
            console.print(printable(line), soft_wrap=not console.is_jupyter)

    def _update(self) -> None:
        bars = self._rows.bars
        bars.update(self._task, total=self._total, completed=self._done, count=self._count())

    def _count(self) -> str:
        return "" if self._total is None else f"{self._done:,}/{self._total:,} {self._unit}"
