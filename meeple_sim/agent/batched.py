"""Batched agents: a kernel queues decisions as rows, and one call into Python answers them all."""

import inspect
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim import engine
from meeple_sim.agent.contract import AgentDefinition, Decision, Listener
from meeple_sim.agent.instances import BEGIN, OBSERVE
from meeple_sim.agent.lookup import unwrapped
from meeple_sim.agent.python_agent import AGENT_STREAM, checked_action, sample_into, view_of
from meeple_sim.agent.view import BatchedAgent, View
from meeple_sim.compiled import (
    Array,
    Bool,
    Bytes,
    CallbackError,
    Float32,
    Record,
    UInt8,
    as_numpy,
    call_back,
    callback,
    derive,
    jit,
    new_array,
)
from meeple_sim.engine.arrays import fill
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.errors import IllegalActionError, MeepleError, checked_int, require
from meeple_sim.game import Game
from meeple_sim.rules.schema import Section

USUAL_BATCH_SIZE = 512
MAX_BATCH_SIZE = 8192
NO_TICKET = 0
_ROUNDING = 0.01  # by which probabilities may miss 1, as in half precision
_KEYS, _VIEWS = _EXTRAS = "keys", "views"  # given to an `act_batch` that names them


class Queue(Record):
    """The decisions that wait for one batched agent, on one thread."""

    act_batch: Bytes  # a callback, which sets `answered`
    answered: bool
    pauses: bool  # whether a decision waits for `answer`, or is a batch by itself
    action_count: int
    world_size: int  # 0 unless the agent takes views
    count: int
    # A row for each decision.
    observations: Array[Float32]
    masks: Array[Bool]
    seats: Array[int]
    keys: Array[int]  # the decision's
    agent_keys: Array[int]
    worlds: Bytes
    # The last answer, which holds while the next rows are queued.
    actions: Array[int]
    weighed: bool  # whether it came with the next two
    policies: Array[Float32]
    action_values: Array[Float32]


def in_batches(
    name: str, source: object, schema: type[Section], new: Callable[[Section], BatchedAgent]
) -> AgentDefinition[Any, Any]:
    """From its options, `new` gives the instance for a thread. Threads take turns to call it."""
    lock = threading.RLock()

    def prepare(game: Game, options: Section) -> Queue:
        agent = new(options)
        extras = _extras(name, agent)
        world_size = game.state_size if _VIEWS in extras else 0
        queue = Queue(action_count=game.num_actions, world_size=world_size)
        make_room(queue, game, 1)

        def act_batch() -> None:
            count = queue.count
            masks = _rows(queue.masks, count, game.num_actions)
            observations = _rows(queue.observations, count, game.observation_size)
            named: dict[str, Any] = {}
            if _KEYS in extras:
                named[_KEYS] = as_numpy(queue.agent_keys)[:count].copy()
            if _VIEWS in extras:
                named[_VIEWS] = _views(queue, game, masks)
            with lock:
                given = agent.act_batch(observations.copy(), masks.copy(), **named)
                _store(name, game, queue, masks, given)
            queue.answered = True

        queue.act_batch = callback(act_batch)
        return queue

    def batch_size(options: Section) -> int:
        size = getattr(new(options), "batch_size", USUAL_BATCH_SIZE)
        return checked_int(f"agent {name}: batch_size", size, 1, MAX_BATCH_SIZE)

    return AgentDefinition(
        name=name,
        version=0,
        searches=lambda options: _VIEWS in _named_by(unwrapped(source).act_batch),
        source=source,
        options=schema,
        memory=Queue,
        prepare=prepare,
        choose=_enqueue,
        listener=lambda queue: new_array(Listener, 0),
        batch_size=batch_size,
    )


def make_room(queue: Queue, game: Game, rows: int) -> None:
    """For a decision from each of this many games."""
    cells = rows * game.num_actions
    queue.pauses = rows > 1
    queue.observations = new_array(Float32, rows * game.observation_size)
    queue.masks = new_array(Bool, cells)
    queue.seats = new_array(int, rows)
    queue.keys = new_array(int, rows)
    queue.agent_keys = new_array(int, rows)
    queue.worlds = new_array(UInt8, rows * queue.world_size)
    queue.actions = new_array(int, rows)
    queue.policies = new_array(Float32, cells)
    queue.action_values = new_array(Float32, cells)


def _extras(name: str, agent: Any) -> list[str]:
    """Those that it takes. An agent of the wrong form is refused."""
    for hook in (BEGIN, OBSERVE):
        require(
            not hasattr(agent, hook),
            f"agent {name}: a batched agent plays every seat of many games at once, so it cannot "
            f"have {hook}; give it act in place of act_batch",
        )
    try:
        extras = _named_by(agent.act_batch)
        inspect.signature(agent.act_batch).bind("observations", "masks", **dict.fromkeys(extras))
    except (TypeError, ValueError):
        raise MeepleError(
            f"agent {name}: act_batch must take (self, observations, masks), "
            f"and after those it may take {' and '.join(_EXTRAS)}"
        ) from None
    return extras


def _named_by(method: Any) -> list[str]:
    taken = inspect.signature(method).parameters if callable(method) else ()
    return [each for each in _EXTRAS if each in taken]


def _rows(cells: Array[Any], count: int, width: int) -> NDArray[Any]:
    return as_numpy(cells)[: count * width].reshape(count, width)


def _views(queue: Queue, game: Game, masks: NDArray[np.bool_]) -> list[View]:
    size = queue.world_size
    worlds = queue.worlds
    rows = zip(masks, as_numpy(queue.seats).tolist(), as_numpy(queue.keys).tolist(), strict=False)
    return [
        view_of(game, worlds[row * size : (row + 1) * size], seat, mask.nonzero()[0].tolist(), key)
        for row, (mask, seat, key) in enumerate(rows)
    ]


def _store(name: str, game: Game, queue: Queue, masks: NDArray[np.bool_], given: Any) -> None:
    """`given` is the actions, or a result that holds them beside a policy and values."""
    count = len(masks)
    queue.weighed = weighed = hasattr(given, "action")
    actions = _as_array(name, "actions", given.action if weighed else given, (count,), "iu")
    in_range = actions.min() >= 0 and actions.max() < game.num_actions
    if not (in_range and masks[np.arange(count), actions].all()):
        _refuse(name, game, masks, actions)
    as_numpy(queue.actions)[:count] = actions
    if not weighed:
        return
    policy, values = (
        _as_array(name, field, getattr(given, field, None), masks.shape, "f")
        for field in ("policy", "action_values")
    )
    require(
        policy.min() >= 0 and np.allclose(policy.sum(axis=1, where=masks), 1, atol=_ROUNDING),
        f"agent {name}: a policy's probabilities must add up to 1 over the row's mask",
    )
    _rows(queue.policies, *masks.shape)[:] = np.where(masks, policy, 0)
    _rows(queue.action_values, *masks.shape)[:] = np.where(masks, values, np.nan)


def _refuse(name: str, game: Game, masks: NDArray[np.bool_], actions: NDArray[Any]) -> None:
    for row, mask in enumerate(masks):
        try:
            checked_action(name, game, actions.item(row), mask.nonzero()[0].tolist())
        except IllegalActionError as error:
            raise IllegalActionError(f"{error} (row {row} of its batch)") from None


def _as_array(name: str, what: str, given: Any, shape: tuple[int, ...], kinds: str) -> NDArray[Any]:
    subject = f"agent {name}: act_batch"
    try:
        array = np.asarray(given)
    except (TypeError, ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split())
        raise MeepleError(f"{subject} returned {what} that NumPy cannot use: {reason}") from None
    if array.shape != shape or array.dtype.kind not in kinds:
        numbers = "floats" if kinds == "f" else "integers"
        raise MeepleError(
            f"{subject} must return {what} as {numbers} of shape {shape}, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array


@jit
def is_ticket(choice: int) -> bool:
    """Whether this stands in for an action that is still to come. It is negative."""
    return choice < 0


@jit
def _enqueue(queue: Queue, decision: Decision) -> int:
    """The true state goes no further than this: a row holds only what the seat knows."""
    game = decision.engine
    seat = decision.seat
    row = queue.count
    queue.count += 1
    size = game.observation_size
    engine.observe(game, decision.state, seat, queue.observations[row * size : (row + 1) * size])
    mask: Array[Any] = queue.masks[row * queue.action_count : (row + 1) * queue.action_count]
    fill(mask, False)
    for action in decision.choices:
        mask[action] = True
    queue.seats[row] = seat
    queue.keys[row] = decision.key
    queue.agent_keys[row] = derive(decision.key, AGENT_STREAM) & MAX_SEED
    if queue.world_size > 0:
        sample_into(queue.worlds[row * queue.world_size : (row + 1) * queue.world_size], decision)
    ticket = -1 - row
    if queue.pauses:
        return ticket
    answer(queue)
    return redeem(queue, ticket, decision)


@jit
def answer(queue: Queue) -> None:
    """Have the agent decide every row, and empty the queue, even if it fails."""
    if queue.count > 0:
        queue.answered = False
        call_back(queue.act_batch)
        queue.count = 0
        if not queue.answered:
            raise CallbackError


@jit
def redeem(queue: Queue, ticket: int, decision: Decision) -> int:
    """The action for a ticket, between the `answer` that followed it and the next."""
    row = -1 - ticket
    if queue.weighed:
        start = row * queue.action_count
        for action in range(len(decision.policy)):
            decision.policy[action] = queue.policies[start + action]
        for action, found in enumerate(decision.values):
            found.value = queue.action_values[start + action]
    return queue.actions[row]
