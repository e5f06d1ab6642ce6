"""Turns Numba's long errors into the user's file and line, the cause, and what to write instead.

It words a checked kernel's faults too. It shapes no machine code, so the cache's key leaves it out.
"""

import dis
import inspect
import linecache
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

from meeple_sim.compiled.faults import Trace
from meeple_sim.compiled.helpers import is_jit
from meeple_sim.compiled.records import Record
from meeple_sim.compiled.references import (
    Reference,
    reached_from,
    references,
    returns_nothing,
    returns_something,
)
from meeple_sim.errors import BoundsError, CompileError, suggest

_CORE = Path(__file__).parents[1]
_COLOURS = re.compile(r"\x1b\[\d+m")
_CALLED = re.compile(r"Function\(<function \S+ at (0x[0-9a-fA-F]+)>\) found for signature")
_PLACE = re.compile(r"(?:at|from) (\S[^\n(]*?) \((\d+)\)|File \"(.*?)\", line (\d+)")
_FIELD = re.compile(r"attribute '(\w+)' of type (\w+)|setattr: \((\w+)\)\.(\w+)")
_RECORD = r"\b(\w+)_[0-9a-f]{12}\b"

_LOOP = "Write a 'for' loop"
_SCRATCH = (
    "Loop over the items; for scratch space use kit.local_ints(CONSTANT) or kit.local(Record)"
)
# A pattern in Numba's innermost reason, the cause, and the remedy. The first to match counts.
_KNOWN = [
    (
        r"yield|generator",
        "a generator expression cannot be compiled.",
        f"{_LOOP} that adds up or tests the items",
    ),
    (
        r"NRT required|returning of array|build_(list|set|map)|unicode_type",
        "compiled code cannot make a list, a set, a dict, a NumPy array or text.",
        _SCRATCH,
    ),
    (r">>> sum\(", "sum() does not take an array here.", "Write kit.total(items)"),
    (
        r">>> (any|all|contains|reversed|sorted|list)\(.*Array_",
        "'in', any(), all(), reversed() and sorted() do not take an array here.",
        f"{_LOOP} over its items, or over range(len(items))",
    ),
    (r">>> \w*etitem\(Array_\w+, float", "an index is a float.", "Divide with // instead of /"),
    (r">>> \w*etitem\(Array_\w+, \w*Tuple", "an array takes one index.", "Write grid[row][column]"),
    (
        r">>> copy_into\(",
        "copy_into takes two arrays of one type of item, and neither a record nor a number.",
        "Copy a record by assigning it to a field, and items of another type in a 'for' loop",
    ),
    (
        r">>> local_ints\(",
        "the length of local_ints is not a constant.",
        "Give it a number that the module names, and slice the result",
    ),
    (
        rf"Invalid use of {_RECORD} with parameters",
        "compiled code cannot call a record's class.",
        "Write kit.local(TheRecord)",
    ),
    (r"re-entrant|runaway recursion", "a @jit function cannot recurse.", _LOOP),
    (r"IMPORT_NAME", "compiled code cannot import.", "Move that to the top of the module"),
    (
        r"Cannot cast .* to Array_",
        "an array cannot be set to one number.",
        "Write kit.fill(items, value)",
    ),
    (
        r"Cannot unify|Can't unify",
        "a variable, or the result, has two types: {reason}.",
        "Give it one type on every path",
    ),
]


@dataclass(frozen=True)
class _Place:
    function: FunctionType
    line: int

    def error(self, cause: str, remedy: str) -> CompileError:
        file = self.function.__code__.co_filename
        lines = [f"{file}, line {self.line}, in {self.function.__name__}: {cause}"]
        if source := linecache.getline(file, self.line).strip():
            lines.append(f"    {source}")
        return CompileError("\n".join([*lines, f"{remedy}."]))


def explain(kernel: FunctionType, error: Exception) -> CompileError:
    """`error` is what Numba raised when it compiled `kernel`."""
    text = _COLOURS.sub("", str(error))
    functions = reached_from(kernel)
    innermost = text.rpartition("mode pipeline")[2]
    reason = re.sub(r"^ \(step: .*\)", "", innermost).partition("During:")[0].partition('File "')[0]
    by_id = {id(function): function for function in functions}
    calls = [by_id[key] for found in _CALLED.findall(text) if (key := int(found, 16)) in by_id]
    places = list(_places(innermost, functions))
    users = [function for function in [kernel, *calls] if not _is_core(function)]
    place = next((each for each in places if not _is_core(each.function)), None)
    if users and (place is None or (place.function in users and place.function is not users[-1])):
        place = _opening(users[-1])  # Numba named only its caller
    place = place or _opening(kernel)
    return (
        _bad_name(functions, reason)
        or _bad_field(place, reason)
        or _bad_result(functions, places, reason)
        or _bad_operation(place, reason, calls)
    )


def explain_fault(message: str, trace: Trace) -> BoundsError:
    """The line that went out of bounds, then those that called it, without the framework's."""
    frames = [frame for frame in trace.frames if not in_core(frame.code.co_filename)]
    cause = message.format(*trace.numbers)
    if frames and frames[0] is not trace.frames[0]:
        callee = trace.frames[trace.frames.index(frames[0]) - 1]
        cause = f"in its call of {callee.code.co_name}, {cause}"
    lines: list[str] = []
    for code, line in frames or trace.frames[:1]:
        place = f"{code.co_filename}, line {line}, in {code.co_name}"
        lines.append(f"called from {place}" if lines else f"{place}: {cause}.")
        if source := linecache.getline(code.co_filename, line).strip():
            lines.append(f"    {source}")
    return BoundsError("\n".join(lines))


def missing_return(functions: list[FunctionType]) -> CompileError | None:
    """For the first of them that should return a value, and may not."""
    for function in functions:
        promised = function.__annotations__.get("return") not in (None, "None", Any)
        if (promised or returns_something(function)) and returns_nothing(function):
            return _no_return(function)
    return None


def in_core(file: str) -> bool:
    return Path(file).is_relative_to(_CORE)


def _is_core(function: FunctionType) -> bool:
    return in_core(function.__code__.co_filename)


def _lines(function: FunctionType) -> range:
    code = function.__code__
    return range(code.co_firstlineno, max(line or 0 for _, line in dis.findlinestarts(code)) + 1)


def _opening(function: FunctionType) -> _Place:
    """Its ``def``, which follows any decorators."""
    file = function.__code__.co_filename
    lines = _lines(function)
    found = (line for line in lines if linecache.getline(file, line).lstrip().startswith("def "))
    return _Place(function, next(found, lines[0]))


def _places(text: str, functions: list[FunctionType]) -> Iterator[_Place]:
    """The lines that `text` names, from the inside out. Numba shortens some of the paths."""
    for found in _PLACE.finditer(text):
        name = Path(found[1] or found[3]).name
        line = int(found[2] or found[4])
        for function in functions:
            if Path(function.__code__.co_filename).name == name and line in _lines(function):
                yield _Place(function, line)


def _bad_name(functions: list[FunctionType], reason: str) -> CompileError | None:
    for function in functions:
        for used in references(function):
            if re.search(rf"(name|attribute|variable) '{used.name}'", reason) and (
                told := _why_unusable(function, used)
            ):
                blamed = _is_core(function) and isinstance(used.value, FunctionType)
                return (_opening(used.value) if blamed else _Place(function, used.line)).error(
                    *told
                )
    return None


def _why_unusable(function: FunctionType, used: Reference) -> tuple[str, str] | None:
    value = used.value
    if value is inspect.Parameter.empty:
        scope = vars(used.module) if used.module else function.__globals__
        names = [*scope, *(() if used.module else function.__code__.co_varnames)]
        hint = suggest(used.name, [name for name in names if not name.startswith("__")])
        return f"{used.name} is not defined; {hint}.", "Correct the name, or import it"
    if isinstance(value, FunctionType) and not is_jit(value):
        if _is_core(value):
            return f"{used.name} is not for compiled code.", "Use it in plain Python only"
        where = f"{value.__code__.co_filename}, line {value.__code__.co_firstlineno}"
        return f"{value.__name__} is not marked @jit.", f"Write @jit above its 'def' ({where})"
    if isinstance(value, list | dict | set):
        cause = f"{used.name} is a {type(value).__name__}, which compiled code cannot read."
        return cause, "Make it a tuple of numbers, or a field that prepare fills in the rules"
    return None


def _bad_field(place: _Place, reason: str) -> CompileError | None:
    if not (found := _FIELD.search(reason)):
        return None
    field = found[1] or found[4]
    owner = found[2] or found[3]
    if owner.startswith("Array_"):
        return place.error(
            f"an array has no attribute {field!r}.", f"{_LOOP}, or use kit's helpers"
        )
    from meeple_sim.compiled.lowering import type_of

    for record in _records(Record):
        shape = record.__shape__
        if type_of(shape).name == owner and field not in shape.fields:
            cause = f"{shape.name} has no field {field!r}; {suggest(field, shape.fields)}."
            return place.error(cause, f"Correct the name, or add the field to {shape.name}")
    return None


def _records(base: type[Record]) -> Iterator[type[Record]]:
    for record in base.__subclasses__():
        yield record
        yield from _records(record)


def _bad_result(
    functions: list[FunctionType], places: list[_Place], reason: str
) -> CompileError | None:
    """Numba complains where a result is used, which may be far from where it is made."""
    if not (places and re.search(r"\bnone\b|Optional|No conversion from", reason)):
        return None
    makers = list(_makers(places[0]))
    if not makers and _is_core(places[0].function):  # an entry, which passes on a game's result
        called = (used.value for used in references(functions[0]) if is_jit(used.value))
        makers = [callee for callee in called if not _is_core(callee)]
    if error := missing_return([*makers, *functions]):
        return error
    if silent := next(filter(returns_nothing, makers), None):
        return _no_return(silent)
    if makers and (found := re.search(r"No conversion from (.*?) to int64", reason)):
        cause = f"it returns {_plainly(found[1])}, where a whole number is needed."
        return _opening(makers[-1]).error(cause, "Return an int")
    return None


def _makers(place: _Place, callers: tuple[FunctionType, ...] = ()) -> Iterator[FunctionType]:
    """The user's functions that a line calls, and those whose results they pass on."""
    for used in references(place.function):
        if used.line == place.line and is_jit(used.value) and used.value not in callers:
            callee = used.value
            if not _is_core(callee):
                yield callee
            for line in _lines(callee):
                if linecache.getline(callee.__code__.co_filename, line).split()[:1] == ["return"]:
                    yield from _makers(_Place(callee, line), (*callers, callee))


def _no_return(function: FunctionType) -> CompileError:
    cause = "it can end without returning a value."
    return _opening(function).error(cause, "Write a 'return' with a value on every path")


def _bad_operation(place: _Place, reason: str, calls: list[FunctionType]) -> CompileError:
    told = _plainly(reason)
    if found := re.search(r"Cannot bind .* due to \"TypeError: (.*)\"", reason):
        callee = calls[-1]
        caller = next((each for each in reversed(calls[:-1]) if each is not callee), None)
        takes = ", ".join(inspect.signature(callee).parameters)
        if caller is None or _is_core(caller):
            given = re.search(r">>> \w+\((.*)\)", reason)
            passed = _plainly(given[1]) if given else "..."
            cause = f"it takes ({takes}), and is called with ({passed})."
            return _opening(callee).error(cause, "Give it a parameter for each")
        line = next(used.line for used in references(caller) if used.value is callee)
        cause = f"the call of {callee.__name__} does not fit: {found[1]}."
        return _Place(caller, line).error(cause, f"Write {callee.__name__}({takes})")
    for pattern, cause, remedy in _KNOWN:
        if re.search(pattern, reason):
            return place.error(cause.replace("{reason}", told), remedy)
    if calls and _is_core(calls[-1]) and not _is_core(place.function):
        callee = calls[-1]
        takes = ", ".join(inspect.signature(callee).parameters)
        return place.error(
            f"{callee.__name__} cannot work with these arguments: {told}.",
            f"Check them against {callee.__name__}({takes})",
        )
    return place.error(
        f"this cannot be compiled: {told}.",
        "Keep to numbers, records, arrays and @jit functions; NUMBA_DEVELOPER_MODE=1 says more",
    )


def _plainly(reason: str) -> str:
    """One line of Numba's, with our names for the types."""
    if found := re.search(r"No implementation of function.*?>>> ([^\n]*)", reason, re.DOTALL):
        reason = f"there is no {found[1]}"
    told = " ".join(reason.strip().partition("\n")[0].split()).partition(" for '")[0]
    told = re.sub(r"Literal\[(\w+)\]\(.*?\)", r"\1", re.sub(r"\bArray_\w+", "Array", told))
    return re.sub(r"\b(int|float)64\b", r"\1", re.sub(_RECORD, r"\1", told)).rstrip(".")
