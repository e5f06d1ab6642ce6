"""`jit` marks a function as a helper that kernels may call."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def jit(function: F) -> F:
    """Let kernels call `function`, which is then inlined into them.

    Called from Python it stays a plain function, so a debugger can step through any rule.
    It cannot allocate or recurse, and integer division by zero gives 0. Numba cannot type a
    walrus in a ``while`` condition.
    """
    function.__dict__["__meeple_jit__"] = True
    return function


def is_jit(value: object) -> bool:
    return getattr(value, "__meeple_jit__", False) is True
