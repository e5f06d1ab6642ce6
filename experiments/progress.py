"""A progress bar on standard error."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich import progress
from rich.console import Console

_LINE_SECONDS = 10.0


@contextlib.contextmanager
def progress_bar(title: str, done: int, total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of newly finished games."""
    if not shown:
        yield lambda games: None
        return
    console = Console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,}/{task.total:,} games"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
    )
    task = bar.add_task(title, total=total, completed=done)
    last_line = time.monotonic()

    def advance(games: int) -> None:
        nonlocal last_line
        bar.advance(task, games)
        # A log file cannot animate, so it gets a line now and then.
        animated = console.is_terminal or console.is_jupyter
        if not (animated or bar.finished) and time.monotonic() - last_line > _LINE_SECONDS:
            console.print(bar.get_renderable())
            last_line = time.monotonic()

    with bar:
        yield advance
