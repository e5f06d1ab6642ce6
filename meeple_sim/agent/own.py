"""Makes a compiled agent of a user's class or function, and keeps the true state from it."""

import functools
import importlib
import inspect
import operator
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from meeple_sim import engine
from meeple_sim.agent.contract import AgentDefinition, Decision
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
    why_uncompilable,
)
from meeple_sim.engine.arrays import Actions, contains
from meeple_sim.errors import IllegalActionError, MeepleError, quote, suggest, unknown
from meeple_sim.game import Game
from meeple_sim.rules.schema import NoOptions, Section
from meeple_sim.state import State

_NO_ANSWER = -1
_SECRETS, _FUTURE, _LUCK = range(3)
_ARGUMENTS = ("observation", "choices", "key")


class _AnyOptions(Section):
    model_config = ConfigDict(extra="allow")


class _Question(Record):
    """Passes a decision to Python and its answer back."""

    ask: Bytes
    world: Bytes
    seat: int
    choices: Actions
    key: int
    answer: int


class _Sight(Record):
    observation: Array[Float32]
    buffer: Actions


def spec_of(agent: Callable[..., Any]) -> str:
    """The text that names a class or a function, as a run stores it."""
    module, name = getattr(agent, "__module__", ""), getattr(agent, "__qualname__", "")
    try:
        found = operator.attrgetter(name)(sys.modules[module])
    except (AttributeError, KeyError):
        found = None
    if found is not agent:
        raise MeepleError(
            f"an agent is a spec, or a class or function at the top of a module, not {quote(agent)}"
        )
    return f"{module}:{name}"


def define(module_name: str, name: str) -> AgentDefinition[Any, Any]:
    module = _import(module_name, f"{module_name}:{name}")
    try:
        agent = operator.attrgetter(name)(module)
    except AttributeError:
        names = [each for each in vars(module) if not each.startswith("_")]
        raise MeepleError(f"agent {module_name}:{name}: {unknown('name', name, names)}") from None
    if not callable(agent):
        raise MeepleError(f"agent {module_name}:{name}: is neither a class nor a function")
    return _definition(f"{module_name}:{name}", agent)


def _import(name: str, spec: str) -> Any:
    if not all(name.split(".")):
        raise MeepleError(f"agent {spec}: {quote(name)} is no name of a module")
    # The `meeple` command, unlike `python`, does not look in the current folder by itself.
    top = name.partition(".")[0]
    if (Path(top).is_dir() or Path(f"{top}.py").is_file()) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise MeepleError(
            f"agent {spec}: there is no module {quote(name)} here or on Python's path"
        ) from None


@functools.cache
def _definition(name: str, agent: Any) -> AgentDefinition[Any, Any]:
    if inspect.isclass(agent):
        if not callable(getattr(agent, "act", None)):
            raise MeepleError(f"agent {name}: the class needs a method act(self, view)")
        return _in_python(name, _AnyOptions, functools.partial(_instances, name, agent))
    try:
        inspect.signature(agent).bind(*_ARGUMENTS)
    except (TypeError, ValueError):
        raise MeepleError(f"agent {name}: must take ({', '.join(_ARGUMENTS)})") from None
    if is_jit(agent):
        return _in_kernel(name, agent)

    def act(view: View) -> Any:
        choices = view.action_mask.nonzero()[0].astype("int32")
        return agent(view.observation, choices, view.key)

    return _in_python(name, NoOptions, lambda game, options: [act] * game.players)


def _instances(name: str, kind: type, game: Game, options: Section) -> list[Any]:
    given = options.model_dump()
    try:
        inspect.signature(kind).bind(**given)
    except TypeError as error:
        raise MeepleError(f"agent {name}: {error}") from None
    # One for each seat, so that none can remember what it saw from another.
    return [kind(**given).act for _ in range(game.players)]


def _in_python(
    name: str, schema: type[Section], actors: Callable[[Game, Any], list[Any]]
) -> AgentDefinition[Any, Any]:
    def prepare(game: Game, options: Section) -> _Question:
        acts, question = actors(game, options), _Question(world=game.new_state_memory())

        def answer() -> None:
            seat, key, legal = question.seat, question.key, as_numpy(question.choices).tolist()
            sample = State(game, question.world, derive(key, _FUTURE)).copy()
            chosen = acts[seat](View(sample, seat, sorted(legal), derive(key, _LUCK)))
            question.answer = _checked(name, game, chosen, legal)

        question.ask = callback(answer)
        return question

    return AgentDefinition(
        name=name,
        version=0,
        searches=lambda options: True,
        options=schema,
        memory=_Question,
        prepare=prepare,
        choose=_ask_python,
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
    question.seat, question.choices, question.key = decision.seat, decision.choices, decision.key
    question.answer = _NO_ANSWER
    call_back(question.ask)
    if question.answer == _NO_ANSWER:
        raise CallbackError
    return question.answer


def _in_kernel(name: str, function: Any) -> AgentDefinition[Any, Any]:
    complaint = f"agent {name}: chose an action that is not among its choices"

    @jit
    def choose(sight: _Sight, decision: Decision) -> int:
        engine.observe(decision.engine, decision.state, decision.seat, sight.observation)
        choices = sight.buffer[: len(decision.choices)]
        copy_into(choices, decision.choices)  # it may write to them, and we check against ours
        action: int = function(sight.observation, choices, derive(decision.key, _LUCK))
        if not contains(decision.choices, action):
            raise IllegalActionError(complaint)
        return action

    def prepare(game: Game, options: NoOptions) -> _Sight:
        try:
            _ = definition.entry.address
        except Exception as error:
            if (reason := why_uncompilable(error)) is None:
                raise
            raise MeepleError(f"agent {name}: does not compile: {reason}") from error
        observation = new_array(Float32, game.observation_size)
        return _Sight(observation=observation, buffer=game.new_action_buffer())

    definition = AgentDefinition(
        name=name, version=0, options=NoOptions, memory=_Sight, prepare=prepare, choose=choose
    )
    return definition
