"""What a checked kernel leaves behind when it goes out of bounds: the numbers, and the calls.

Machine code names a line by its function's digest and its distance from the ``def``. So it holds
no path, and stays valid in the cache when a file moves or a notebook starts again.
"""

import ctypes
import hashlib
import threading
from types import CodeType, FunctionType
from typing import NamedTuple

_LINE_BITS = 16
_TAG_BYTES = 5
_Word = ctypes.c_int64

_tags: dict[FunctionType, int] = {}
_codes: dict[int, CodeType] = {}
_thread = threading.local()


class FaultError(Exception):
    """As a kernel raises it. Its message has a place for each of the trace's numbers."""


class Frame(NamedTuple):
    code: CodeType
    line: int


class Trace(NamedTuple):
    numbers: tuple[int, ...]
    frames: list[Frame]  # the innermost first


def enrol(function: FunctionType, digest: str) -> int:
    """Let traces name `function`. Returns its tag, which changes if its lines move apart."""
    code = function.__code__
    lines = [(start, line - code.co_firstlineno) for start, _, line in code.co_lines() if line]
    hashed = hashlib.sha256(repr((digest, code.co_qualname, lines)).encode()).digest()
    tag = int.from_bytes(hashed[:_TAG_BYTES])
    _tags[function] = tag
    _codes[tag] = code
    return tag


def site_of(function: FunctionType, line: int) -> int:
    """One number for a line of an enrolled function."""
    return _tags[function] << _LINE_BITS | max(line - function.__code__.co_firstlineno, 0)


def take_trace() -> Trace:
    """Of the `FaultError` that this thread has just caught."""
    trace: Trace = _thread.__dict__.pop("trace")
    return trace


def _frame(site: int) -> Frame:
    tag, distance = divmod(site, 1 << _LINE_BITS)
    return Frame(_codes[tag], _codes[tag].co_firstlineno + distance)


@ctypes.CFUNCTYPE(None, _Word, _Word, _Word, _Word)
def note_fault(site: int, *numbers: int) -> None:
    _thread.trace = Trace(numbers, [_frame(site)])


@ctypes.CFUNCTYPE(None, _Word)
def note_caller(site: int) -> None:
    """Every error calls it on its way out, a fault or not."""
    if trace := getattr(_thread, "trace", None):
        trace.frames.append(_frame(site))
