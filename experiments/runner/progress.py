"""A progress bar on standard error."""

import contextlib
import time
from collections.abc import Iterator

from rich import progress
from rich.console import Console

_LINE_SECONDS = 10.0


class Bar:
    """One that is not shown, and the base of the one that is."""

    def advance(self, count: int) -> None:
        pass

    def say(self, line: str) -> None:
        pass


class _ShownBar(Bar):
    def __init__(self, title: str, done: int, total: int, unit: str) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self.display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.completed:,}/{task.total:,} " + unit),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
            console=self._console,
        )
        self._task = self.display.add_task(title, total=total, completed=done)
        self._last_line = time.monotonic()

    def advance(self, count: int) -> None:
        self.display.advance(self._task, count)
        # A log file cannot animate, so it gets a line now and then.
        animated = self._console.is_terminal or self._console.is_jupyter
        due = time.monotonic() - self._last_line > _LINE_SECONDS
        if due and not (animated or self.display.finished):
            self._console.print(self.display.get_renderable())
            self._last_line = time.monotonic()

    def say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)


@contextlib.contextmanager
def progress_bar(
    title: str, done: int, total: int, shown: bool, unit: str = "games"
) -> Iterator[Bar]:
    if not shown:
        yield Bar()
        return
    bar = _ShownBar(title, done, total, unit)
    with bar.display:
        yield bar
