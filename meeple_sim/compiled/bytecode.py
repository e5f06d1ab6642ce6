"""What a function's bytecode names: the one reading behind digests, variants and messages."""

import dis
import functools
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

Path = tuple[str, ...]  # a variable, and the attributes that are then taken of it


class Use(NamedTuple):
    path: Path
    line: int
    is_global: bool  # or else it is an enclosing function's


@functools.cache
def uses(code: CodeType) -> tuple[Use, ...]:
    """In order, and then those of the functions within it."""
    found: list[Use] = []
    goes_on = False
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            line = (step.positions and step.positions.lineno) or code.co_firstlineno
            found.append(Use((step.argval,), line, step.opname == "LOAD_GLOBAL"))
            goes_on = True
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and goes_on:
            found[-1] = found[-1]._replace(path=(*found[-1].path, step.argval))
        elif step.opname != "EXTENDED_ARG":
            goes_on = False
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return (*found, *(use for each in inner for use in uses(each)))


def global_values(
    function: FunctionType, enters: Callable[[ModuleType], bool] = bool
) -> Iterator[tuple[Path, Any]]:
    """Each global that it loads, followed through the modules that it `enters`; None if unset."""
    for path in dict.fromkeys(use.path for use in uses(function.__code__) if use.is_global):
        values = follow(function.__globals__.get(path[0]), path, None, enters)
        yield path[: len(values)], values[-1]


def follow(
    value: Any, path: Path, unset: Any, enters: Callable[[ModuleType], bool] = bool
) -> list[Any]:
    """`value`, which the path's variable holds, and then each module's attribute."""
    values = [value]
    for name in path[1:]:
        if not (isinstance(values[-1], ModuleType) and enters(values[-1])):
            break
        values.append(getattr(values[-1], name, unset))
    return values


def imports(function: FunctionType) -> list[str]:
    """The modules that it imports as it runs."""
    return [step.argval for step in dis.get_instructions(function) if step.opname == "IMPORT_NAME"]
