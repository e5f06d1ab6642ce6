"""Makes a compiled agent of a user's own, and keeps the true state from it."""

import copy
import functools
import inspect
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from pydantic import ConfigDict

from meeple_sim import engine
from meeple_sim.agent.compiled_agent import CompiledAgentBase
from meeple_sim.agent.contract import AgentDefinition, Decision, Listener
from meeple_sim.agent.instances import Instances, binds, has_hooks
from meeple_sim.agent.lookup import MEMORY, unwrapped
from meeple_sim.agent.own_code import code_digest
from meeple_sim.agent.view import View
from meeple_sim.compiled import (
    Array,
    Bytes,
    CallbackError,
    Float32,
    Record,
    as_numpy,
    call_back,
    callback,
    copy_into,
    derive,
    is_jit,
    jit,
    new_array,
)
from meeple_sim.engine.arrays import Actions, contains
from meeple_sim.errors import IllegalActionError, MeepleError, require, suggest
from meeple_sim.game import Game
from meeple_sim.rules.schema import NoOptions, Section
from meeple_sim.state import State

_NO_ANSWER = -1
_SECRETS, _FUTURE, _AGENT_STREAM = range(3)
_ARGUMENTS = ("observation", "choices", "key")

_Definition = AgentDefinition[Any, Any]
_defined: dict[tuple[str, int, str], _Definition] = {}


class _AnyOptions(Section):
    model_config = ConfigDict(extra="allow")


class _Question(Record):
    """Passes a decision to Python and its answer back."""

    ask: Bytes
    world: Bytes
    seat: int
    choices: Actions
    key: int
    slot: int
    game: int
    answer: int
    listener: Array[Listener]  # empty unless the agent listens


class _Sight(Record):
    observation: Array[Float32]
    buffer: Actions


def define(name: str, agent: Any) -> _Definition:
    if name.startswith(f"{MEMORY}:"):  # it must not outlive its owner's use of it
        return _definition(name, agent)
    # Compiled code holds the values that it read, so it is defined anew when they change.
    compiled = is_jit(agent) or hasattr(agent, "recompile") or isinstance(agent, CompiledAgentBase)
    key = name, id(agent), code_digest(agent) if compiled else ""
    if key not in _defined:
        _defined[key] = _definition(name, agent)
    return _defined[key]


def _definition(name: str, agent: Any) -> _Definition:
    if isinstance(agent, CompiledAgentBase):
        return agent.define(name)
    if isinstance(agent, functools.partial):
        with _blaming(name):
            inspect.signature(agent.func).bind_partial(*agent.args, **agent.keywords)
    if inspect.isclass(kind := unwrapped(agent)):
        if not callable(getattr(kind, "act", None)):
            raise MeepleError(f"agent {name}: the class needs a method act(self, view)")
        return _in_python(name, agent, _AnyOptions, functools.partial(_maker, name, agent))
    if not hasattr(agent, "act"):
        return _of_function(name, agent)
    require(
        not type(agent).__module__.startswith("meeple_sim."),
        "an agent from make_agent plays only through its act; pass what it was made from",
    )
    if has_hooks(agent):
        return _in_python(name, agent, NoOptions, lambda _: functools.partial(_copy, name, agent))
    require(binds(agent.act, 1), f"agent {name}: act must take (self, view)")
    return _shared(name, agent, _in_turns(agent.act))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Around the binding of arguments to a signature."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise MeepleError(f"agent {name}: {error}") from None


def _maker(name: str, kind: Any, options: Section) -> Callable[[], Any]:
    given = options.model_dump()
    with _blaming(name):
        inspect.signature(kind).bind(**given)
    return functools.partial(kind, **given)


def _copy(name: str, agent: Any) -> Any:
    try:
        return copy.deepcopy(agent)
    except TypeError as error:
        raise MeepleError(
            f"agent {name}: it has hooks, so each seat needs a copy, and that failed ({error}); "
            "pass its class, or a partial of that"
        ) from None


def _in_turns(act: Callable[[View], Any]) -> Callable[[View], Any]:
    """An object may keep its working in attributes, so threads must not enter it together."""
    lock = threading.RLock()

    def locked(view: View) -> Any:
        with lock:
            return act(view)

    return locked


def _shared(name: str, source: Any, act: Callable[[View], Any]) -> _Definition:
    return _in_python(name, source, NoOptions, lambda _: lambda: SimpleNamespace(act=act))


def _of_function(name: str, agent: Any) -> _Definition:
    takes_arrays = binds(agent, len(_ARGUMENTS))
    if binds(agent, 1) and not is_jit(agent):
        takes_view = not takes_arrays or next(iter(inspect.signature(agent).parameters)) == "view"
        if takes_view:
            plain = inspect.isfunction(unwrapped(agent))
            return _shared(name, agent, agent if plain else _in_turns(agent))
    if not takes_arrays:
        also = "" if is_jit(agent) else ", or (view)"
        raise MeepleError(f"agent {name}: must take ({', '.join(_ARGUMENTS)}){also}")
    if is_jit(agent):
        return _in_kernel(name, agent)
    if hasattr(agent, "recompile"):  # Numba's own, which never looks at a global again
        agent.recompile()

    def act(view: View) -> Any:
        choices = view.action_mask.nonzero()[0].astype("int32")
        return agent(view.observation, choices, view.key)

    return _shared(name, agent, act)


def _in_python(
    name: str, source: Any, schema: type[Section], maker: Callable[[Any], Callable[[], Any]]
) -> _Definition:
    """From its options, `maker` gives what makes an object with `act` for each seat."""

    def prepare(game: Game, options: Section) -> _Question:
        instances = Instances(name, maker(options), game)
        question = _Question(world=game.new_state_memory())

        def answer() -> None:
            seat = question.seat
            key = question.key
            legal = as_numpy(question.choices).tolist()
            sample = State(game, question.world, derive(key, _FUTURE)).copy()
            view = View(sample, seat, sorted(legal), derive(key, _AGENT_STREAM))
            chosen = instances.act(view, question.slot, question.game)
            question.answer = _checked(name, game, chosen, legal)

        def hear() -> None:
            instances.hear(question.listener[0])
            question.listener[0].heard = True

        question.ask = callback(answer)
        if instances.listens:
            question.listener = new_array(Listener, 1)
            question.listener[0].tell = callback(hear)
        return question

    return AgentDefinition(
        name=name,
        version=0,
        searches=lambda options: True,
        source=source,
        options=schema,
        memory=_Question,
        prepare=prepare,
        choose=_ask_python,
        listener=lambda question: question.listener,
    )


def _checked(name: str, game: Game, chosen: Any, legal: list[int]) -> int:
    try:
        action = game.action_id(chosen)
    except IllegalActionError as error:
        raise IllegalActionError(f"agent {name}: {error}") from None
    if action not in legal:
        told = game.action_name(action)
        hint = suggest(told, map(game.action_name, sorted(legal)))
        raise IllegalActionError(f"agent {name}: may not play {told!r} now; {hint}")
    return action


@jit
def _ask_python(question: _Question, decision: Decision) -> int:
    copy_into(question.world, decision.state)
    secrets = derive(decision.key, _SECRETS)
    engine.determinize(decision.engine, question.world, decision.seat, secrets)
    question.seat = decision.seat
    question.choices = decision.choices
    question.key = decision.key
    question.slot = decision.slot
    question.game = decision.game
    question.answer = _NO_ANSWER
    call_back(question.ask)
    if question.answer == _NO_ANSWER:
        raise CallbackError
    return question.answer


def _in_kernel(name: str, function: Any) -> _Definition:
    complaint = f"agent {name}: chose an action that is not among its choices"

    @jit
    def choose(sight: _Sight, decision: Decision) -> int:
        engine.observe(decision.engine, decision.state, decision.seat, sight.observation)
        choices = sight.buffer[: len(decision.choices)]
        copy_into(choices, decision.choices)  # it may write to them, and we check against ours
        action: int = function(sight.observation, choices, derive(decision.key, _AGENT_STREAM))
        if not contains(decision.choices, action):
            raise IllegalActionError(complaint)
        return action

    def prepare(game: Game, options: NoOptions) -> _Sight:
        _ = definition.entry.address  # so that it refuses before a folder is made
        observation = new_array(Float32, game.observation_size)
        return _Sight(observation=observation, buffer=game.new_action_buffer())

    definition = AgentDefinition(
        name=name,
        version=0,
        source=function,
        options=NoOptions,
        memory=_Sight,
        prepare=prepare,
        choose=choose,
    )
    return definition
