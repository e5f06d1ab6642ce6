"""Agents in their seats: the one path by which any agent makes a decision."""

from collections.abc import Iterable

from meeple_sim.agent.bans import gather_allowed, in_force, leaning, new_ban
from meeple_sim.agent.batched import Queue, answer, is_ticket, make_room, redeem
from meeple_sim.agent.contract import Decision, Listener
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.compiled import (
    Array,
    Bool,
    Bytes,
    CallbackError,
    Int32,
    Record,
    array_of,
    bytes_of,
    call,
    call_back,
    derive,
    jit,
    new_array,
    view_as,
)
from meeple_sim.engine import legal_actions
from meeple_sim.engine.arrays import Actions, contains
from meeple_sim.engine.chance import below, listener_key, member_key
from meeple_sim.game import Game

NO_MEMBER = -1
_LEANING = -1  # beside the streams that an agent derives from its key, which count from 0


class Chooser(Record):
    """A compiled agent, ready for one thread. One can serve several seats."""

    entry: int
    uniform: bool  # among all the legal actions
    pauses: bool  # it is batched, so `decide` may give a ticket; its memory is a `Queue`
    memory: Bytes
    members: Array[Int32]  # of its panel, if it has one
    buffer: Actions
    decision: Decision
    listener: Array[Listener]  # empty unless it listens to the moves
    # What a ban did to the last decision.
    restricted: bool
    lifted: bool


def check_agent(spec: AgentSpec, game: Game) -> None:
    """Raise whatever `new_chooser` would, compiling none of our own kernels."""
    new_ban(game, spec.ban, spec.favour)
    spec.members(game)
    _ = spec.batch_size
    spec.definition.prepare(game, spec.options)


def new_chooser(
    spec: AgentSpec, game: Game, stop: Array[Bool] | None = None, slots: int = 1
) -> Chooser:
    """With several `slots`, for games side by side, the caller must let a batched agent pause."""
    assert not spec.learns, "it must be fitted first"
    memory = spec.definition.prepare(game, spec.options)
    if pauses := spec.is_batched and slots > 1:
        make_room(memory, game, slots)
    listener = spec.definition.listener
    stop = new_array(Bool, 1) if stop is None else stop
    ban = new_ban(game, spec.ban, spec.favour, spec.leaning)
    engine = game.plain_engine if spec.definition.uniform else game.engine
    decision = Decision(engine=engine, ban=ban, stop=stop)
    entry = spec.definition.entry.address
    return Chooser(
        entry=entry,
        uniform=spec.definition.uniform and not in_force(ban),
        pauses=pauses,
        memory=bytes_of(memory),
        members=array_of(Int32, spec.members(game)),
        buffer=game.new_action_buffer(),
        decision=decision,
        listener=listener(memory) if listener else new_array(Listener, 0),
    )


def under_rules(chooser: Chooser, spec: AgentSpec, game: Game) -> Chooser:
    """For other rules of the same shape. One that `pauses` keeps its queue, so one call serves all.

    It must then take no views, which would be of the first rules.
    """
    if not chooser.pauses:
        return new_chooser(spec.fitted(game), game, chooser.decision.stop)
    ban = new_ban(game, spec.ban, spec.favour, spec.leaning)
    return Chooser(
        entry=chooser.entry,
        pauses=True,
        memory=chooser.memory,
        buffer=game.new_action_buffer(),
        decision=Decision(engine=game.engine, ban=ban, stop=chooser.decision.stop),
    )


def common_batch_size(specs: Iterable[AgentSpec]) -> int:
    """How many games to play side by side: the least that any batched agent asks for, or else 1."""
    return min((spec.batch_size for spec in specs if spec.is_batched), default=1)


def any_listens(choosers: Iterable[Chooser]) -> bool:
    """Whether a game that they play must `tell` them its moves."""
    return any(len(chooser.listener) > 0 for chooser in choosers)


@jit
def member_of(chooser: Chooser, rng_key: int) -> int:
    """The member of the agent's panel that plays the seat whose randomness this is."""
    members = chooser.members
    return members[below(member_key(rng_key), len(members))] if len(members) > 0 else NO_MEMBER


@jit
def decide(chooser: Chooser, state: Bytes, seat: int, rng_key: int, number: int) -> int:
    """The action for a seat's decision `number`. The agent is not asked about a forced one.

    A chooser that `pauses` may give a ticket instead, for `awaited_action` after `answer_queues`.
    """
    decision = chooser.decision
    choices = legal_actions(decision.engine, state, seat, chooser.buffer)
    if chooser.uniform and len(decision.policy) == 0:
        return choices[below(derive(rng_key, number), len(choices))]
    if in_force(decision.ban):
        choices = _narrow(chooser, state, seat, choices, derive(derive(rng_key, number), _LEANING))
    if len(choices) == 1:
        return choices[0]
    decision.state = state
    decision.seat = seat
    decision.choices = choices
    decision.member = member_of(chooser, rng_key)
    decision.key = derive(rng_key, number)
    action = call(chooser.entry, chooser.memory, decision)
    if not (chooser.pauses and is_ticket(action)) and not contains(choices, action):
        raise RuntimeError("an agent chose an action that it was not offered")
    return action


@jit
def answer_queue(chooser: Chooser) -> None:
    """One call, if it is a batched agent that games wait on."""
    if chooser.pauses:
        answer(view_as(chooser.memory, Queue))


@jit
def answer_queues(choosers: Array[Chooser]) -> None:
    for chooser in choosers:
        answer_queue(chooser)


@jit
def empty_queues(choosers: Array[Chooser]) -> None:
    """Forget the decisions that a stop or an error left waiting."""
    for chooser in choosers:
        if chooser.pauses:
            view_as(chooser.memory, Queue).count = 0


@jit
def awaited_action(chooser: Chooser, ticket: int) -> int:
    return redeem(view_as(chooser.memory, Queue), ticket, chooser.decision)


@jit
def _narrow(chooser: Chooser, state: Bytes, seat: int, choices: Actions, key: int) -> Actions:
    ban = chooser.decision.ban
    game = chooser.decision.engine
    left = gather_allowed(ban, game, state, seat, choices)
    chooser.restricted = 0 < left < len(choices)
    chooser.lifted = left == 0
    ban.key = key
    ban.imagined = 0
    return leaning(ban, game, state, seat, choices if chooser.lifted else choices[:left], key)


@jit
def tell(
    chooser: Chooser, viewer: int, rng_key: int, state: Bytes, chance: int, seat: int, action: int
) -> None:
    """Before `seat` plays a legal action, show it to the agent in the seat `viewer`."""
    for listener in chooser.listener:
        listener.slot = chooser.decision.slot
        listener.game = chooser.decision.game
        listener.viewer = viewer
        listener.key = listener_key(rng_key)
        listener.delivered = False
        listener.state = state
        listener.chance = chance
        listener.seat = seat
        listener.action = action
        call_back(listener.observe_move)
        if not listener.delivered:
            raise CallbackError
