"""What a function's bytecode names, for messages. It shapes no machine code."""

import builtins
import dis
import inspect
import itertools
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from meeple_sim.compiled.bytecode import follow, uses
from meeple_sim.compiled.helpers import is_jit

_UNDEFINED = inspect.Parameter.empty


class Reference(NamedTuple):
    name: str
    value: Any  # `inspect.Parameter.empty` if it is not defined
    line: int
    module: ModuleType | None = None  # whose attribute it is


def references(function: FunctionType) -> Iterator[Reference]:
    """Each use of a global, an enclosing function's variable, or a module's attribute."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    enclosed = {name: cell.cell_contents for name, cell in cells}
    for path, line, is_global in uses(function.__code__):
        if is_global:
            first = function.__globals__.get(path[0], getattr(builtins, path[0], _UNDEFINED))
        elif path[0] in enclosed:
            first = enclosed[path[0]]
        else:
            continue
        values = follow(first, path, _UNDEFINED)
        for name, value, module in zip(path, values, [None, *values], strict=False):
            yield Reference(name, value, line, module)


def reached_from(function: FunctionType) -> list[FunctionType]:
    """It, and every @jit function that it calls at any depth."""
    found = [function]
    for caller in found:
        callees = dict.fromkeys(used.value for used in references(caller) if is_jit(used.value))
        found += [callee for callee in callees if callee not in found]
    return found


def returns_nothing(function: FunctionType) -> bool:
    """Whether some path through it returns None."""
    return not all(_returns(function))


def returns_something(function: FunctionType) -> bool:
    return any(_returns(function))


def _returns(function: FunctionType) -> Iterator[bool]:
    """For each way out, whether it has a value."""
    for before, step in itertools.pairwise(dis.get_instructions(function)):
        if step.opname == "RETURN_CONST":
            yield step.argval is not None
        elif step.opname == "RETURN_VALUE":
            yield (before.opname, before.argval) != ("LOAD_CONST", None)
