"""Makes a compiled agent of a user's class or function, and keeps the true state from it."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from pydantic import ConfigDict

from meeple_sim import engine
from meeple_sim.agent.contract import AgentDefinition, Decision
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
from meeple_sim.errors import IllegalActionError, MeepleError, suggest
from meeple_sim.game import Game
from meeple_sim.rules.schema import NoOptions, Section
from meeple_sim.state import State

_NO_ANSWER = -1
_SECRETS, _FUTURE, _LUCK = range(3)
_ARGUMENTS = ("observation", "choices", "key")

_Act = Callable[[View, int, int], Any]  # also given the decision's table and game


class _AnyOptions(Section):
    model_config = ConfigDict(extra="allow")


class _Question(Record):
    """Passes a decision to Python and its answer back."""

    ask: Bytes
    world: Bytes
    seat: int
    choices: Actions
    key: int
    table: int
    game: int
    answer: int


class _Sight(Record):
    observation: Array[Float32]
    buffer: Actions


def define(name: str, agent: Callable[..., Any]) -> AgentDefinition[Any, Any]:
    # Compiled code holds the values that it read, so it is defined anew when they change.
    compiled = is_jit(agent) or hasattr(agent, "recompile")
    return _definition(name, agent, code_digest(agent) if compiled else "")


@functools.cache
def _definition(name: str, agent: Any, digest: str) -> AgentDefinition[Any, Any]:
    if inspect.isclass(agent):
        if not callable(getattr(agent, "act", None)):
            raise MeepleError(f"agent {name}: the class needs a method act(self, view)")
        return _in_python(name, agent, _AnyOptions, functools.partial(_Instances, name, agent))
    try:
        inspect.signature(agent).bind(*_ARGUMENTS)
    except (TypeError, ValueError):
        raise MeepleError(f"agent {name}: must take ({', '.join(_ARGUMENTS)})") from None
    if is_jit(agent):
        return _in_kernel(name, agent)
    if hasattr(agent, "recompile"):  # Numba's own, which never looks at a global again
        agent.recompile()

    def act(view: View, table: int, game: int) -> Any:
        choices = view.action_mask.nonzero()[0].astype("int32")
        return agent(view.observation, choices, view.key)

    return _in_python(name, agent, NoOptions, lambda game, options: act)


class _Instances:
    """A class's instances: one for each seat, so that none can remember what another saw.

    A class with `begin_game` also gets them for each of the games that are played side by side.
    """

    def __init__(self, name: str, kind: type, game: Game, options: Section) -> None:
        given = options.model_dump()
        try:
            inspect.signature(kind).bind(**given)
        except TypeError as error:
            raise MeepleError(f"agent {name}: {error}") from None
        self._new = functools.partial(kind, **given)
        self._remembers = hasattr(kind, "begin_game")
        self._made = {(0, seat): self._new() for seat in range(game.players)}
        self._playing: dict[tuple[int, int], int] = {}

    def __call__(self, view: View, table: int, game: int) -> Any:
        if not self._remembers:
            return self._made[0, view.seat].act(view)
        if (place := (table, view.seat)) not in self._made:
            self._made[place] = self._new()
        if self._playing.get(place) != game:
            self._playing[place] = game
            self._made[place].begin_game()
        return self._made[place].act(view)


def _in_python(
    name: str, source: Any, schema: type[Section], actor: Callable[[Game, Any], _Act]
) -> AgentDefinition[Any, Any]:
    def prepare(game: Game, options: Section) -> _Question:
        act, question = actor(game, options), _Question(world=game.new_state_memory())

        def answer() -> None:
            seat, key, legal = question.seat, question.key, as_numpy(question.choices).tolist()
            sample = State(game, question.world, derive(key, _FUTURE)).copy()
            view = View(sample, seat, sorted(legal), derive(key, _LUCK))
            question.answer = _checked(name, game, act(view, question.table, question.game), legal)

        question.ask = callback(answer)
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
    question.table, question.game = decision.table, decision.game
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
