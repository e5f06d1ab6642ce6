"""A kernel that calls back into an agent in Python, and keeps the true state from it."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from meeple_sim import engine
from meeple_sim.agent.contract import AgentDefinition, Decision, Listener
from meeple_sim.agent.instances import Instances
from meeple_sim.agent.view import PythonAgent, View
from meeple_sim.compiled import (
    Array,
    Bytes,
    CallbackError,
    Record,
    as_numpy,
    call_back,
    callback,
    copy_into,
    derive,
    jit,
    new_array,
)
from meeple_sim.engine.arrays import Actions
from meeple_sim.errors import IllegalActionError, suggest
from meeple_sim.game import Game
from meeple_sim.rules.schema import Section
from meeple_sim.state import State

_NO_ACTION = -1
_SECRETS, _FUTURE, AGENT_STREAM = range(3)


class _Request(Record):
    """Passes a decision to Python, and its action back."""

    act: Bytes  # a callback, which sets `action`
    world: Bytes
    seat: int
    choices: Actions
    key: int
    slot: int
    game: int
    action: int
    listener: Array[Listener]  # empty unless the agent listens


def in_python(
    name: str,
    source: object,
    schema: type[Section],
    new: Callable[[Section], PythonAgent],
    in_turns: bool = False,
) -> AgentDefinition[Any, Any]:
    """From its options, `new` makes an instance for a seat.

    `in_turns` lets one thread act at a time.
    """
    lock = threading.RLock() if in_turns else nullcontext()

    def prepare(game: Game, options: Section) -> _Request:
        instances = Instances(name, lambda: new(options), game)
        request = _Request(world=game.new_state_memory())

        def act() -> None:
            legal = as_numpy(request.choices).tolist()
            view = view_of(game, request.world, request.seat, legal, request.key)
            with lock:
                chosen = instances.act(view, request.slot, request.game)
            request.action = checked_action(name, game, chosen, legal)

        def observe_move() -> None:
            instances.observe_move(request.listener[0])
            request.listener[0].delivered = True

        request.act = callback(act)
        if instances.listens:
            request.listener = new_array(Listener, 1)
            request.listener[0].observe_move = callback(observe_move)
        return request

    return AgentDefinition(
        name=name,
        version=0,
        searches=lambda options: True,
        source=source,
        options=schema,
        memory=_Request,
        prepare=prepare,
        choose=_ask_python,
        listener=lambda request: request.listener,
    )


def view_of(game: Game, world: Bytes, seat: int, legal: list[int], key: int) -> View:
    """Of a decision with this key, from the `world` that `sample_into` drew for it."""
    sample = State(game, world, derive(key, _FUTURE)).copy()
    return View(sample, seat, sorted(legal), derive(key, AGENT_STREAM))


def checked_action(name: str, game: Game, chosen: Any, legal: list[int]) -> int:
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
def sample_into(world: Bytes, decision: Decision) -> None:
    copy_into(world, decision.state)
    engine.determinize(decision.engine, world, decision.seat, derive(decision.key, _SECRETS))


@jit
def _ask_python(request: _Request, decision: Decision) -> int:
    sample_into(request.world, decision)
    request.seat = decision.seat
    request.choices = decision.choices
    request.key = decision.key
    request.slot = decision.slot
    request.game = decision.game
    request.action = _NO_ACTION
    call_back(request.act)
    if request.action == _NO_ACTION:
        raise CallbackError
    return request.action
