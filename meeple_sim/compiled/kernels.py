"""A `Kernel` is a compiled, cached way in from Python."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Generic, ParamSpec

from meeple_sim.compiled.callbacks import CallbackError, take_error
from meeple_sim.compiled.faults import FaultError, take_trace
from meeple_sim.compiled.primitives import INTERPRETED

P = ParamSpec("P")

_JIT_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


class Kernel(Generic[P]):
    """A function compiled on first use for the types in its annotations, run without the GIL.

    It returns an integer. Arguments are not checked: the caller vouches for them.
    One that holds users' code is `checked`: it raises `BoundsError` before it goes out of bounds.
    """

    def __init__(
        self, function: Callable[P, int], owner: str | None = None, checked: bool = False
    ) -> None:
        self.function = function  # as Python, where every index and store is checked
        self.checked = checked
        self._owner = owner or function.__module__.partition(".")[0]

    @cached_property
    def _compiled(self) -> tuple[Callable[..., int], int]:
        if _JIT_DISABLED:
            INTERPRETED[id(self.function)] = self.function
            return self.function, id(self.function)
        from meeple_sim.compiled.backend import load_or_compile

        return load_or_compile(self.function, self._owner, self.checked)

    @property
    def address(self) -> int:
        """What other kernels pass to `call`. Valid in this process only."""
        return self._compiled[1]

    @property
    def code_digest(self) -> str:
        """Equal in two processes if they would run the same code. It compiles nothing."""
        from meeple_sim.compiled.fingerprint import Fingerprint

        return Fingerprint(self.function).digest

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> int:
        try:
            return self._compiled[0](*args, **kwargs)
        except FaultError as fault:
            from meeple_sim.compiled.diagnosis import explain_fault

            raise explain_fault(str(fault), take_trace()) from None
        except CallbackError:
            pass  # raised outside this block, so that the traceback is the callback's alone
        raise take_error()


def kernel(function: Callable[P, int]) -> Kernel[P]:
    """Decorator form of `Kernel`."""
    return Kernel(function)
