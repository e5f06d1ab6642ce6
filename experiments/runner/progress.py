"""Progress bars, on standard error or in a notebook's cell."""

import contextlib
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self

from rich import progress
from rich.console import Console
from rich.live import Live
from rich.table import Column, Table

from meeple_sim.errors import printable

_LOG_SECONDS = 10.0
_NOTEBOOK_SECONDS = 0.25
_TITLE_WIDTH = 40
_NEARLY = 0.95  # the most that the clock alone may call done


def in_notebook() -> bool:
    return Console().is_jupyter


@dataclass
class Work:
    """A part of a job."""

    seconds: float = 0.0  # as forecast
    done: float = 0.0  # from 0 to 1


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
            progress.TimeRemainingColumn(elapsed_when_finished=True),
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


class _Job(_Rows):
    """A bar for a whole job, in which each part weighs as much as was forecast for it."""

    def __init__(self, title: str, parts: Collection[Work]) -> None:
        super().__init__()
        self._parts = parts
        self._total = sum(part.seconds for part in parts) or 1.0
        self._task = self.bars.add_task(printable(title), total=1, count="")
        self.part = Work()
        self.begun = time.monotonic()
        self.ended = False
        self.counted = False  # whether a bar of its own says how far `part` is

    def render(self) -> Table:
        if (part := self.part).seconds and not self.counted:
            timed = min((time.monotonic() - self.begun) / part.seconds, _NEARLY)
            part.done = max(part.done, timed)
        done = sum(each.seconds * each.done for each in self._parts) / self._total
        done = 1.0 if self.ended else min(done, 0.99)
        self.bars.update(self._task, completed=done, count=f"{done:.0%}")
        return super().render()


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextlib.contextmanager
def whole_job(title: str, parts: Collection[Work]) -> Iterator[None]:
    """Show how far all the `parts` are. Meanwhile any other bar is a passing row below."""
    token = _job.set(job := _Job(title, parts))
    try:
        with job.showing():
            yield
            job.ended = True
    finally:
        _job.reset(token)


@contextlib.contextmanager
def doing(part: Work, title: str = "") -> Iterator[None]:
    """Within `whole_job`. A part that opens no `ProgressBar` needs a `title`."""
    if (job := _job.get()) is None:
        yield
        return
    outer = job.part, job.begun, job.counted
    job.part = part
    job.begun = time.monotonic()
    job.counted = not title
    row = job.bars.add_task(printable(title), total=None, visible=bool(title), count="")
    try:
        yield
        part.done = 1.0
    finally:
        job.bars.remove_task(row)
        job.part, job.begun, job.counted = outer


def say(line: str) -> None:
    """Above any bars."""
    _say(_job.get() or _Rows(), line)


def _say(rows: _Rows, line: str) -> None:
    rows.console.print(printable(line), soft_wrap=not rows.console.is_jupyter)


class ProgressBar:
    """Counts games, or another `unit`."""

    def __init__(self, title: str, done: int, total: int, shown: bool, unit: str = "games") -> None:
        self._job = _job.get() if shown else None
        self._rows = self._job or _Rows()
        self._shown = shown
        self._title = printable(title)
        self._unit = unit
        self._first = done
        self._done = done
        self._total = total
        self._held = contextlib.ExitStack()

    def __enter__(self) -> Self:
        bars = self._rows.bars
        count = self._count()
        self._task = bars.add_task(
            self._title, total=self._total, completed=self._done, count=count
        )
        if self._job:
            self._held.callback(bars.remove_task, self._task)
        elif self._shown:
            self._held.enter_context(self._rows.showing())
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def advance(self, count: int) -> None:
        self._done += count
        self._rows.bars.update(self._task, completed=self._done, count=self._count())
        if self._job and self._job.counted:
            self._job.part.done = (self._done - self._first) / max(self._total - self._first, 1)

    def say(self, line: str) -> None:
        if self._shown:
            _say(self._rows, line)

    def _count(self) -> str:
        return f"{self._done:,}/{self._total:,} {self._unit}"
