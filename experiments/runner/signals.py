"""Ctrl-C, and the SIGTERM with which a batch system asks a job to stop."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def _handling(number: int, usual: tuple[Any, ...], handler: Any) -> Iterator[None]:
    """Only on the main thread, and never in place of a handler that the user set."""
    before = signal.getsignal(number)
    if ours := before in usual and threading.current_thread() is threading.main_thread():
        signal.signal(number, handler)
    try:
        yield
    finally:
        if ours:
            signal.signal(number, before)


def terminating_like_ctrl_c() -> contextlib.AbstractContextManager[None]:
    return _handling(signal.SIGTERM, (signal.SIG_DFL,), signal.default_int_handler)


@contextlib.contextmanager
def deferring_interrupt() -> Iterator[list[int]]:
    """Holds either signal back until the block ends, so that it cannot land between two writes."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        received.append(number)

    with (
        _handling(signal.SIGINT, (signal.default_int_handler,), note),
        _handling(signal.SIGTERM, (signal.default_int_handler, signal.SIG_DFL), note),
    ):
        yield received
    if received:
        raise KeyboardInterrupt
