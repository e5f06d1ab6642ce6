"""A digest of a user's agent: its code, and the values that the code reads, as they are in memory.

That is what gets played, whatever the file now says. Libraries count by their names alone.
Games' stored digests come from here too, so what goes into one must not change.
"""

import array
import collections
import copy
import functools
import hashlib
import importlib
import importlib.util
import io
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from meeple_sim.agent.contract import AgentFactory
from meeple_sim.agent.lookup import unwrapped
from meeple_sim.compiled.bytecode import global_values, imports

_DIGITS = 16
_MAX_DEPTH = 100
_OURS = ("meeple_sim", "agents")  # libraries too, though a checkout lies among none
_PLAIN = (int, float, complex, str, bytes, range, slice, np.generic, type(None), type(...))
_WRAPPED = ("py_func", "__wrapped__", "__func__", "fget", "func")  # Numba, decorators, descriptors
_PATH_MARKS = frozenset("./\\")
_STANDARD_DATA = (array.array, bytearray, collections.deque)

# A digest after play, and before it: its own caches and counters are not edits.
_before_play: dict[str, str] = {}


def code_digest(agent: Any, libraries: Iterable[str] = ()) -> str:
    """The packages in `libraries` count as such wherever they lie."""
    return Walk(agent, libraries).code_digest()


@contextmanager
def playing(agents: Iterable[Any]) -> Iterator[None]:
    """What these agents change in themselves meanwhile leaves their digests as they are."""
    walks = [(agent, Walk(agent)) for agent in agents]
    before = [(agent, walk.code_digest(), walk.library_digest()) for agent, walk in walks]
    try:
        yield
    finally:
        for agent, code, library in before:
            with suppress(RuntimeError):  # another thread's game is changing it still
                after = Walk(agent)
                _before_play[after.digest] = code
                _before_play[after.library_digest()] = library


@functools.cache
def _libraries() -> tuple[Path, ...]:
    folders = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    return tuple(Path(folder).resolve() for folder in folders)


class _SortingPickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        """The order of a set differs from one process to the next."""
        return sorted(map(repr, value)) if isinstance(value, set | frozenset) else None


class Walk:
    """Digests all that an agent reaches, and notes where it may have more data."""

    def __init__(self, agent: Any, libraries: Iterable[str] = ()) -> None:
        self._ours = (*_OURS, *libraries)
        self._package = str(getattr(unwrapped(agent), "__module__", None)).partition(".")[0]
        self._is_users = functools.cache(self._belongs_to_user)
        self._start(agent, {})

    def _start(self, value: Any, done: dict[int, Any]) -> None:
        self._hash = hashlib.sha256()
        self._open: set[int] = set()  # what is being walked, so that a cycle ends
        self._done = done  # code, which is walked once
        self._library_objects: dict[int, Any] = {}
        self.texts: set[str] = set()  # that could name a file
        self._add(value)
        self.digest = self._hash.hexdigest()[:_DIGITS]

    def onward(self, value: Any) -> "Walk":
        """A walk of `value`, which leaves out the code that this one has met."""
        walk = copy.copy(self)
        walk._start(value, dict(self._done))
        return walk

    def code_digest(self) -> str:
        """`digest`, as it was before any play."""
        return _before_play.get(self.digest, self.digest)

    def library_digest(self) -> str:
        """Of the libraries' objects that it met, such as a fitted model, as they pickle."""
        digest = hashlib.sha256()
        for value in self._library_objects.values():
            with suppress(Exception):  # it holds a thread, a file or the like, and so is no data
                _SortingPickler(pickled := io.BytesIO()).dump(value)
                digest.update(pickled.getbuffer())
        found = digest.hexdigest()[:_DIGITS]
        return _before_play.get(found, found) if self._library_objects else ""

    def _belongs_to_user(self, module: str | None) -> bool:
        top = str(module).partition(".")[0]
        if top in (self._package, "__main__"):
            return True
        if top in self._ours:
            return False
        try:
            found = importlib.util.find_spec(top)
        except (ImportError, ValueError):
            return False
        places = found and (found.submodule_search_locations or found.has_location * [found.origin])
        return any(
            not any(map(Path(str(place)).resolve().is_relative_to, _libraries()))
            for place in places or ()
        )

    def _add(self, value: Any) -> None:
        if isinstance(value, PurePath) or (isinstance(value, str) and _PATH_MARKS & set(value)):
            self.texts.add(str(value))
        if isinstance(value, _PLAIN):
            self._hash.update(f"{value!r},".encode(errors="backslashreplace"))
        elif id(value) in self._open or id(value) in self._done or len(self._open) > _MAX_DEPTH:
            self._add(getattr(value, "__qualname__", "again"))
        else:
            self._open.add(id(value))
            if isinstance(value, FunctionType | type | ModuleType):
                self._done[id(value)] = value
            self._hash.update(b"(")
            for part in self._parts(value):
                self._add(part)
            self._hash.update(b")")
            self._open.remove(id(value))

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, ModuleType):
            return _members(value) if self._is_users(value.__name__) else [value.__name__]
        if isinstance(value, FunctionType) and self._is_users(value.__globals__.get("__name__")):
            return self._function(value)
        if isinstance(value, type):
            own = self._is_users(value.__module__)
            return [value.__bases__, *_members(value)] if own else [value.__qualname__]
        if isinstance(value, Mapping):
            return list(value.items())
        if isinstance(value, list | tuple):
            return value
        if isinstance(value, Set):
            return sorted(repr(item) for item in value if isinstance(item, (*_PLAIN, tuple)))
        if isinstance(value, PurePath):
            return [value.name]  # its folder differs from one machine to the next
        if isinstance(value, functools.partial):
            return value.func, value.args, value.keywords
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        return value.parts() if isinstance(value, AgentFactory) else self._object(value)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is empty
                yield cell.cell_contents
        for path, value in global_values(function, lambda module: self._is_users(module.__name__)):
            yield None if _is_special(path[0]) else value
        for name in filter(self._is_users, imports(function)):
            with suppress(ImportError):
                yield importlib.import_module(name)

    def _object(self, value: Any) -> Iterator[Any]:
        kind = type(value)
        yield kind
        if self._is_users(kind.__module__) or isinstance(value, SimpleNamespace):
            yield getattr(value, "__dict__", None)
            yield [getattr(value, slot, None) for slot in getattr(kind, "__slots__", ())]
        elif hasattr(kind, "__array__"):  # NumPy's, pandas's and PyTorch's
            array = np.asarray(_on_cpu(value) if hasattr(kind, "detach") else value)
            yield array.shape
            plain = not array.dtype.hasobject
            yield hashlib.sha256(array.tobytes()).digest() if plain else array.tolist()
        elif hasattr(kind, "state_dict") or hasattr(kind, "get_parameters"):  # PyTorch's and SB3's
            yield value.state_dict() if hasattr(kind, "state_dict") else value.get_parameters()
        else:
            if _holds_data(value):
                self._library_objects[id(value)] = value
            yield from (getattr(value, name, None) for name in ("__name__", *_WRAPPED))


def _on_cpu(tensor: Any) -> Any:
    """One of PyTorch's, in a type that NumPy has."""
    moved = tensor.detach().cpu()
    return moved.float() if str(moved.dtype) == "torch.bfloat16" else moved


def _holds_data(value: Any) -> bool:
    """Whether a library's object may hold weights, unlike a function, a clock or a generator."""
    module = type(value).__module__
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return isinstance(value, _STANDARD_DATA)
    return not (top in _OURS or module.startswith("numpy.random") or hasattr(value, "__name__"))


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _members(owner: type | ModuleType) -> list[tuple[str, Any]]:
    """Without what Python itself keeps there, such as a file's name and a line's number."""
    members = vars(owner).items()
    return [(k, v) for k, v in members if isinstance(v, FunctionType) or not _is_special(k)]
