"""From a user's agent to its name, and back."""

import functools
import itertools
import operator
import re
import sys
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import Any

from meeple_sim.agent.contract import AgentFactory
from meeple_sim.errors import MeepleError
from meeple_sim.registry import MAIN, import_named

MEMORY = "__memory__"  # stands for the module of an agent that no import could find


class _Held(threading.local):
    """Agents in memory, by name. Jobs that run side by side may use the same names."""

    def __init__(self) -> None:
        self.references: dict[str, Callable[[], Any]] = {}

    def alive(self) -> dict[str, Any]:
        found = {name: reference() for name, reference in self.references.items()}
        return {name: agent for name, agent in found.items() if agent is not None}


_held = _Held()


def is_agent(value: object) -> bool:
    """Whether it could be a user's own agent, rather than the text that names one."""
    acts = any(callable(getattr(value, method, None)) for method in ("act", "act_batch"))
    return acts or callable(value) or isinstance(value, AgentFactory)


def unwrapped(agent: Any) -> Any:
    """The user's own class, function or instance inside a partial or a compiled agent."""
    while isinstance(agent, functools.partial):
        agent = agent.func
    return agent.function if isinstance(agent, AgentFactory) else agent


def name_of(agent: Any, by_value: bool = False) -> str:
    """The text that names an agent, as a run stores it.

    `by_value` also takes what was sent here from the main module of another process.
    """
    if name := _importable_name(agent, by_value):
        return name
    alive = _held.alive()
    known = (name for name, each in alive.items() if each is agent)
    return f"{MEMORY}:{next(known, None) or hold(_free_name(agent, alive), agent)}"


def name_together(agents: Iterable[object]) -> None:
    """Name a job's agents by their order, whatever was played before, so that it can resume."""
    unnamed = {id(each): each for each in agents if is_agent(each) and not _importable_name(each)}
    others = (name for name, each in _held.alive().items() if id(each) not in unnamed)
    _held.references = {name: _held.references[name] for name in others}
    taken: list[str] = []
    for agent in unnamed.values():
        taken.append(hold(_free_name(agent, taken), agent))


def hold(name: str, agent: Any) -> str:
    """Let this thread find `agent` by `name`, for as long as something else keeps it."""
    try:
        _held.references[name] = weakref.ref(agent)
    except TypeError:  # it has __slots__
        _held.references[name] = lambda: agent
    return name


def _importable_name(agent: Any, by_value: bool = False) -> str | None:
    module = getattr(unwrapped(agent), "__module__", "")
    if isinstance(agent, AgentFactory):
        members = list(getattr(sys.modules.get(module), "__dict__", {}).items())
        names = (name for name, each in members if each is agent and not name.startswith("_"))
        return next((f"{module}:{name}" for name in names), None)
    name = getattr(agent, "__qualname__", "")
    try:
        found = operator.attrgetter(name)(sys.modules[module])
    except (AttributeError, KeyError):
        found = None
    sent = by_value and module == MAIN and name.isidentifier()
    return f"{module}:{name}" if found is agent or sent else None


def _free_name(agent: Any, taken: Iterable[str]) -> str:
    """Its attribute `name`, or else its function's or class's, numbered if that is taken."""
    inner = unwrapped(agent)
    names = (getattr(agent, "name", None), getattr(inner, "__name__", None), type(inner).__name__)
    given = next(name for name in names if isinstance(name, str) and name)
    base = re.sub(r"\W+", "_", given.removeprefix("<").removesuffix(">"))
    base = f"_{base}" if re.match(r"\d|$", base) else base
    numbered = itertools.chain([base], (f"{base}_{number}" for number in itertools.count(2)))
    return next(name for name in numbered if name not in taken)


def find(module_name: str, name: str) -> Any:
    try:
        if module_name == MEMORY:
            if (agent := _held.alive().get(name)) is None:
                raise MeepleError("lived in a program's memory; pass the agent itself again")
            return agent
        agent = import_named(module_name, name)
        if not is_agent(agent):
            raise MeepleError("is neither a class nor a function, and has no method act")
    except MeepleError as error:
        raise MeepleError(f"agent {module_name}:{name}: {error}") from None
    return agent
