"""The one adaptor from each form of a user's agent to an `AgentDefinition`.

Compiled code runs in the kernel, and whatever has ``act_batch`` answers a queue. Every other form
becomes a way to make a `PythonAgent`.
"""

import copy
import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic import ConfigDict

from meeple_sim import engine
from meeple_sim.agent.batched import in_batches
from meeple_sim.agent.contract import AgentDefinition, AgentFactory, Decision
from meeple_sim.agent.instances import attributes_of, binds
from meeple_sim.agent.lookup import MEMORY, unwrapped
from meeple_sim.agent.own_code import code_digest
from meeple_sim.agent.python_agent import AGENT_STREAM, in_python
from meeple_sim.agent.view import PythonAgent, View
from meeple_sim.compiled import Array, Float32, Record, copy_into, derive, is_jit, jit, new_array
from meeple_sim.engine.arrays import Actions, contains
from meeple_sim.errors import IllegalActionError, MeepleError, require
from meeple_sim.game import Game
from meeple_sim.rules.schema import NoOptions, Section

_ARGUMENTS = ("observation", "choices", "key")

_Definition = AgentDefinition[Any, Any]
_defined: dict[tuple[str, int, str], _Definition] = {}


class _AnyOptions(Section):
    model_config = ConfigDict(extra="allow")


class _PolicyMemory(Record):
    observation: Array[Float32]
    buffer: Actions


class _Function:
    """A function of a view, or of the arrays that a compiled policy takes, as a `PythonAgent`."""

    def __init__(self, function: Callable[..., Any], takes_view: bool) -> None:
        self._function = function
        self._takes_view = takes_view

    def act(self, view: View) -> Any:
        if self._takes_view:
            return self._function(view)
        choices = view.action_mask.nonzero()[0].astype("int32")
        return self._function(view.observation, choices, view.key)


def define(name: str, agent: Any) -> _Definition:
    if name.startswith(f"{MEMORY}:"):  # it must not outlive its owner's use of it
        return _adapt(name, agent)
    # Compiled code holds the values that it read, so it is defined anew when they change.
    compiled = is_jit(agent) or hasattr(agent, "recompile") or isinstance(agent, AgentFactory)
    key = name, id(agent), code_digest(agent) if compiled else ""
    if key not in _defined:
        _defined[key] = _adapt(name, agent)
    return _defined[key]


def _adapt(name: str, agent: Any) -> _Definition:
    if isinstance(agent, AgentFactory):
        return agent.define(name)
    if is_jit(agent):
        require(binds(agent, len(_ARGUMENTS)), f"agent {name}: must take ({', '.join(_ARGUMENTS)})")
        return _in_kernel(name, agent)
    if isinstance(agent, functools.partial):
        with _blaming(name):
            inspect.signature(agent.func).bind_partial(*agent.args, **agent.keywords)
    if inspect.isclass(unwrapped(agent)):
        return _of_class(name, agent)
    if hasattr(agent, "act_batch"):  # it is not copied, since it may hold a device's memory
        return in_batches(name, agent, NoOptions, lambda _: agent)
    if hasattr(agent, "act"):
        require(
            not type(agent).__module__.startswith("meeple_sim."),
            "an agent from make_agent plays only through its act; pass what it was made from",
        )
        return _of_object(name, agent, lambda copied: copied)
    adapted = functools.partial(_Function, takes_view=_takes_view(name, agent))
    if not _is_function(unwrapped(agent)):
        return _of_object(name, agent, adapted)
    if hasattr(agent, "recompile"):  # Numba's own, which never looks at a global again
        agent.recompile()
    return in_python(name, agent, NoOptions, lambda _: adapted(agent))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Around the binding of arguments to a signature."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise MeepleError(f"agent {name}: {error}") from None


def _of_class(name: str, kind: Callable[..., Any]) -> _Definition:
    batched = hasattr(unwrapped(kind), "act_batch")
    require(
        batched or callable(getattr(unwrapped(kind), "act", None)),
        f"agent {name}: the class needs a method act(self, view), "
        "or act_batch(self, observations, masks)",
    )

    def new(options: Section) -> Any:
        given = options.model_dump()
        with _blaming(name):
            inspect.signature(kind).bind(**given)
        return kind(**given)

    definition = (in_batches if batched else in_python)(name, kind, _AnyOptions, new)
    return replace(definition, attributes=lambda game, options: attributes_of(new(options)))


def _of_object(name: str, agent: Any, adapted: Callable[[Any], PythonAgent]) -> _Definition:
    """It can remember what it saw, so each seat has a copy. Those may still share a model."""
    return in_python(name, agent, NoOptions, lambda _: adapted(_copy(name, agent)), in_turns=True)


def _is_function(value: Any) -> bool:
    """Plain or decorated, and so no object with a memory of its own."""
    return not inspect.ismethod(value) and inspect.isfunction(inspect.unwrap(value))


def _takes_view(name: str, function: Any) -> bool:
    takes_arrays = binds(function, len(_ARGUMENTS))
    if not binds(function, 1):
        require(takes_arrays, f"agent {name}: must take ({', '.join(_ARGUMENTS)}), or (view)")
        return False
    return not takes_arrays or next(iter(inspect.signature(function).parameters)) == "view"


def _copy(name: str, agent: Any) -> Any:
    inner = unwrapped(agent)
    owner = inner.__self__ if inspect.ismethod(inner) else inner
    # A model of Stable-Baselines3 holds its environment and its log, and keeps nothing of a game.
    held = attributes_of(owner).values()
    shared = {id(each): each for each in held if hasattr(type(each), "get_parameters")}
    try:
        return copy.deepcopy(agent, shared)
    except (TypeError, RuntimeError, copy.Error) as error:
        raise MeepleError(
            f"agent {name}: each seat needs a copy, and that failed ({error}); pass its class or "
            "a partial of that, or define __deepcopy__"
        ) from None


def _in_kernel(name: str, function: Any) -> _Definition:
    complaint = f"agent {name}: chose an action that is not among its choices"

    @jit
    def choose(memory: _PolicyMemory, decision: Decision) -> int:
        engine.observe(decision.engine, decision.state, decision.seat, memory.observation)
        choices = memory.buffer[: len(decision.choices)]
        copy_into(choices, decision.choices)  # it may write to them, and we check against ours
        action: int = function(memory.observation, choices, derive(decision.key, AGENT_STREAM))
        if not contains(decision.choices, action):
            raise IllegalActionError(complaint)
        return action

    def prepare(game: Game, options: NoOptions) -> _PolicyMemory:
        _ = definition.entry.address  # so that it refuses before a folder is made
        observation = new_array(Float32, game.observation_size)
        return _PolicyMemory(observation=observation, buffer=game.new_action_buffer())

    definition = AgentDefinition(
        name=name,
        version=0,
        source=function,
        check_bounds=True,
        options=NoOptions,
        memory=_PolicyMemory,
        prepare=prepare,
        choose=choose,
    )
    return definition
