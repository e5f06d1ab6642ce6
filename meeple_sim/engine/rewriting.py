"""Copies of a game's code in which some functions stand in for others. Nothing is patched.

Only what leads to a replaced function is copied. The rest stays the very same object, so a kernel
that reaches no replacement is the parent's, and is not compiled again.
"""

import copy
import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

from meeple_sim.compiled import Record, is_jit
from meeple_sim.compiled.bytecode import global_values
from meeple_sim.rules.schema import Section

Parts = dict[Any, Any]  # what a value holds or names, by where it does


def package_of(value: object) -> str:
    return str(getattr(value, "__module__", None)).partition(".")[0]


def rewritten(
    values: Sequence[Any], replacements: Mapping[Any, Any], tag: str
) -> tuple[Sequence[Any], set[Any]]:
    """`values` with the replacements in force, and those of the originals that they reach."""
    packages = {package_of(each) for each in (*values, *replacements.values()) if callable(each)}
    reached: set[Any] = set()
    return _Rewriter(replacements, packages, tag, reached).rewrite(values), reached


class _Rewriter:
    def __init__(
        self, replacements: Mapping[Any, Any], packages: Set[str], tag: str, reached: set[Any]
    ) -> None:
        self._replacements = replacements
        self._packages = packages
        self._tag = tag
        self._reached = reached
        self._affected: dict[int, Parts] = {}
        self._copies: dict[int, Any] = {}
        self._unfilled: list[tuple[FunctionType, Parts]] = []

    def rewrite(self, root: Any) -> Any:
        self._affected = self._leading_to_originals(root)
        made = self._copy(root)
        while self._unfilled:  # afterwards, since functions and classes name each other in circles
            function, parts = self._unfilled.pop()
            _fill(function, self._changed(parts))
        return made

    def _is_original(self, value: Any) -> bool:
        return isinstance(value, FunctionType) and value in self._replacements

    def _leading_to_originals(self, root: Any) -> dict[int, Parts]:
        found: dict[int, Parts] = {}
        holders: dict[int, list[int]] = defaultdict(list)
        waiting = [root]
        leading = []
        while waiting:
            if id(value := waiting.pop()) in found:
                continue
            found[id(value)] = {} if self._is_original(value) else self._parts(value)
            leading += [id(value)] * self._is_original(value)
            for part in found[id(value)].values():
                holders[id(part)].append(id(value))
                waiting.append(part)
        affected = {}
        while leading:
            if (key := leading.pop()) not in affected:
                affected[key] = found[key]
                leading += holders[key]
        return affected

    def _parts(self, value: Any) -> Parts:
        if isinstance(value, FunctionType):
            ours = is_jit(value) or package_of(value) in self._packages
            return dict(_named_by(value)) if ours else {}
        if isinstance(value, type):
            fixed = issubclass(value, Record | Section) or package_of(value) not in self._packages
            return {} if fixed else {**dict(enumerate(value.__bases__)), **vars(value)}
        if isinstance(value, tuple | list):
            return dict(enumerate(value))
        if isinstance(value, dict):
            return value
        if isinstance(value, functools.partial):
            return {0: value.func, 1: value.args, 2: value.keywords}
        if isinstance(value, MethodType):
            return {0: value.__func__, 1: value.__self__}
        if isinstance(value, property):
            return {0: value.fget, 1: value.fset, 2: value.fdel}
        if isinstance(value, functools.cached_property):
            return {0: value.func}
        if isinstance(value, staticmethod | classmethod) or hasattr(type(value), "cache_info"):
            return {0: value.__wrapped__}
        if package_of(type(value)) in self._packages and not isinstance(value, Record | Section):
            return {"__class__": type(value), **getattr(value, "__dict__", {})}
        return {}

    def _changed(self, parts: Parts) -> Parts:
        return {key: self._copy(part) for key, part in parts.items() if id(part) in self._affected}

    def _copy(self, value: Any) -> Any:
        if id(value) not in self._affected:
            return value
        if id(value) not in self._copies:
            parts = self._affected[id(value)]
            if self._is_original(value):
                made = self._replacement_for(value)
            elif isinstance(value, FunctionType):
                made = _unfilled_copy(value, f"{self._tag}_{len(self._replacements)}")
                self._unfilled.append((made, parts))
            else:
                made = _rebuilt(value, parts, self._changed(parts))
            self._copies[id(value)] = made
        return self._copies[id(value)]

    def _replacement_for(self, original: FunctionType) -> Any:
        """Inside it the original is itself again, so it may call that and never recurses."""
        self._reached.add(original)
        others = {old: new for old, new in self._replacements.items() if old is not original}
        inside = _Rewriter(others, self._packages, self._tag, self._reached)
        return inside.rewrite(self._replacements[original])


def _named_by(function: FunctionType) -> Iterator[tuple[Any, Any]]:
    """Globals by their paths through modules, enclosed variables by number, and the defaults."""
    yield from global_values(function)
    for number, cell in enumerate(function.__closure__ or ()):
        if function.__code__.co_freevars[number] != "__class__":  # `super()` starts from that
            yield number, cell.cell_contents
    yield from ((name, getattr(function, name)) for name in ("__defaults__", "__kwdefaults__"))


def _unfilled_copy(function: FunctionType, tag: str) -> FunctionType:
    cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    scope = dict(function.__globals__)
    made = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
    made.__kwdefaults__ = function.__kwdefaults__
    made.__module__ = function.__module__
    made.__annotations__ = function.__annotations__
    made.__qualname__ = f"{function.__qualname__}_{tag}"  # machine code is linked by name
    vars(made).update(vars(function))
    return made


def _fill(function: FunctionType, changed: Parts) -> None:
    for where, value in changed.items():
        if isinstance(where, str):
            setattr(function, where, value)
        elif isinstance(where, int):
            (function.__closure__ or ())[where].cell_contents = value
        else:
            scope = function.__globals__
            for name in where[:-1]:
                module = ModuleType(scope[name].__name__)
                vars(module).update(vars(scope[name]))
                scope[name] = module
                scope = vars(module)
            scope[where[-1]] = value


def _rebuilt(value: Any, parts: Parts, changed: Parts) -> Any:
    kind: Any = type(value)
    items = list((parts | changed).values())
    if isinstance(value, type):
        bases = [new for where, new in changed.items() if isinstance(where, int)]
        members = {name: new for name, new in changed.items() if isinstance(name, str)}
        return kind(value.__name__, (value, *bases), {"__module__": value.__module__, **members})
    if isinstance(value, tuple | list):
        return getattr(kind, "_make", kind)(items)
    if isinstance(value, functools.partial):
        return kind(items[0], *items[1], **items[2])
    if hasattr(kind, "cache_info"):
        return functools.lru_cache(**value.cache_parameters())(*items)
    if not isinstance(value, dict) and "__class__" not in parts:
        return kind(*items)
    made = copy.copy(value)
    for name, new in changed.items():
        (kind.__setitem__ if isinstance(value, dict) else object.__setattr__)(made, name, new)
    return made
