"""Standard output and error that can take any user's text."""

import contextlib
import io
import sys
from collections.abc import Iterator
from typing import Any, TextIO


class _Printable:
    """Spells out what a terminal would obey."""

    def __init__(self, stream: TextIO) -> None:
        self.rich_proxied_file = stream  # where Rich writes, since its own codes must pass

    def write(self, text: str) -> int:
        shown = text
        if not text.replace("\n", "").isprintable():
            from meeple_sim.errors import printable  # not for --help, which must be instant

            shown = printable(text)
        self.rich_proxied_file.write(shown)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rich_proxied_file, name)


@contextlib.contextmanager
def safe_streams() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has few letters
        sys.stdout.reconfigure(errors="backslashreplace")
    output: Any = _Printable(sys.stdout)
    errors: Any = _Printable(sys.stderr)
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        yield
