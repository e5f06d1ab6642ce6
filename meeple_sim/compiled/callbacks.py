"""Calls from a kernel back into Python. An exception there reaches the kernel's caller."""

import ctypes
import threading
from collections.abc import Callable

from meeple_sim.compiled.records import Bytes, UInt8, array_at, shape_of

_Thunk = ctypes.CFUNCTYPE(None)
_thread = threading.local()


class CallbackError(Exception):
    """For a kernel to raise when its callback left no answer."""


def callback(function: Callable[[], None]) -> Bytes:
    """A handle for `call_back`. A record that holds it keeps `function` alive."""

    def guarded() -> None:
        try:
            function()
        except BaseException as error:  # ctypes would print it and carry on
            _thread.error = error

    thunk = _Thunk(guarded)
    return array_at(ctypes.cast(thunk, ctypes.c_void_p).value or 0, shape_of(UInt8), 0, {0: thunk})


def call_back(handle: Bytes) -> None:
    """Take the GIL and run a `callback`."""
    _Thunk(handle._address)()


def take_error() -> BaseException:
    """What this thread's callback raised. Only Ctrl-C can land outside the guard."""
    error: BaseException = _thread.__dict__.pop("error", KeyboardInterrupt())
    return error
