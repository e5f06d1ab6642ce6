"""A progress bar on standard error."""

import time
from typing import Self

from rich import progress
from rich.console import Console

from meeple_sim.errors import printable

_LINE_SECONDS = 10.0


class ProgressBar:
    def __init__(self, title: str, done: int, total: int, shown: bool, unit: str = "games") -> None:
        self._console = Console(
            stderr=True, markup=False, highlight=False, emoji=False, quiet=not shown
        )
        self._display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.completed:,}/{task.total:,} " + unit),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
            disable=not shown,
        )
        self._task = self._display.add_task(printable(title), total=total, completed=done)
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._display.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._display.stop()

    def advance(self, count: int) -> None:
        self._display.advance(self._task, count)
        # A log file cannot animate, so it gets a line now and then.
        animated = self._console.is_terminal or self._console.is_jupyter
        due = time.monotonic() - self._last_line > _LINE_SECONDS
        if due and not (animated or self._display.finished):
            self._console.print(self._display.get_renderable())
            self._last_line = time.monotonic()

    def say(self, line: str) -> None:
        self._console.print(printable(line), soft_wrap=True)
