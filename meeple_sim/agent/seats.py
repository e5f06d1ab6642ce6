"""Agents in their seats: the one path by which any agent makes a decision."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from meeple_sim.agent.analysis import (
    Analysis,
    AnalysisRows,
    close_row,
    new_rows,
    open_row,
    read_rows,
)
from meeple_sim.agent.bans import gather_allowed, in_force, leaning, new_ban
from meeple_sim.agent.batched import Queue, answer, is_ticket, make_room, redeem
from meeple_sim.agent.contract import Decision, Listener
from meeple_sim.agent.specs import AgentSpec, Spec, hold_spec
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
    kernel,
    new_array,
    view_as,
)
from meeple_sim.engine import legal_actions
from meeple_sim.engine.arrays import Actions, contains
from meeple_sim.engine.chance import agent_key, below, listener_key, member_key, root_key
from meeple_sim.errors import MeepleError
from meeple_sim.game import Game
from meeple_sim.state import State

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
def answer_queues(choosers: Array[Chooser]) -> None:
    """One call for each batched agent that games wait on."""
    for chooser in choosers:
        if chooser.pauses:
            answer(view_as(chooser.memory, Queue))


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


@kernel
def _tell(
    chooser: Chooser, viewer: int, rng_key: int, state: Bytes, chance: int, seat: int, action: int
) -> int:
    tell(chooser, viewer, rng_key, state, chance, seat, action)
    return 0


@kernel
def _act(chooser: Chooser, state: Bytes, seat: int, rng_key: int, number: int) -> int:
    return decide(chooser, state, seat, rng_key, number)


@kernel
def _analyse(
    chooser: Chooser, rows: AnalysisRows, state: Bytes, seat: int, rng_key: int, number: int
) -> int:
    open_row(rows, 0, chooser.decision)
    action = decide(chooser, state, seat, rng_key, number)
    close_row(rows, 0, chooser.decision, state, seat, action, chooser.buffer)
    return action


class Agent:
    """Plays any seat of one game. Threads that share it take turns. Get one from `make_agent`."""

    def __init__(
        self, spec: Spec | AgentSpec, game: Game, seed: int, decisions: list[int] | None = None
    ) -> None:
        self._parsed = parsed = hold_spec(spec)
        self.spec = parsed.label
        self.game = game
        self.seed = seed
        self._searches = parsed.searches and not parsed.definition.listener  # in a kernel
        self._root = root_key(seed)
        self.decisions = list(decisions or [0] * game.players)  # made so far, by seat
        self.chooser = new_chooser(parsed.fitted(game), game)
        self._lock = threading.Lock()  # a chooser is scratch space for one decision

    def begin_game(self) -> None:
        """Tell a user's own agent, before its next decision, that another game has begun."""
        with self._lock:
            self.chooser.decision.game += 1

    def act(self, state: State, seat: int | None = None) -> int:
        """The id of the action that it would play. The state is left as it is."""
        self._require_own_game(state)
        if self._searches or self._parsed.is_own:
            state = state.copy()  # so that other threads need not wait for it
        with self._lock, state.position.lock:
            return self._decide(state, state.position.mover(seat))

    def analyse(self, state: State, seat: int | None = None) -> Analysis:
        """Each legal action's value and probability, from what the seat knows.

        It uses up none of the agent's randomness, so the next `act` plays the analysis's `action`.
        """
        self._require_own_game(state)
        position = state.copy().position
        seat = position.mover(seat)
        rows = new_rows(self.game, 1)
        rng_key = agent_key(self._root, 0, seat)
        with self._lock:
            arguments = (self.chooser, rows, position.memory, seat, rng_key, self.decisions[seat])
            return read_rows(rows, np.array(self._think(_analyse, *arguments)))

    def observe_move(
        self,
        state: State,
        action: int | str,
        seat: int | None = None,
        viewers: Iterable[int] | None = None,
    ) -> None:
        """Tell a user's own agent of a move, before it is applied to `state`.

        `viewers` are the seats that the agent plays, by default all. Each is told what it sees.
        """
        self._require_own_game(state)
        before = state.copy()
        action = self.game.action_id(action)
        seat = before.position.mover(seat)
        position = before.position
        before.copy().apply(action, seat)  # to refuse an illegal one
        seats = range(self.game.players) if viewers is None else viewers
        listeners = sorted(set(map(self.game.checked_seat, seats)))
        with self._lock:
            for viewer in listeners if any_listens([self.chooser]) else ():
                rng_key = agent_key(self._root, 0, viewer)
                _tell(self.chooser, viewer, rng_key, position.memory, position.key, seat, action)

    def _require_own_game(self, state: object) -> None:
        if not isinstance(state, State) or state.game != self.game:
            raise MeepleError(
                f"this agent plays {self.game!r} under the rules that it was made for"
            )

    def _decide(self, state: State, seat: int) -> int:
        # A stream for each seat, so that a choice never depends on who was asked before.
        rng_key = agent_key(self._root, 0, seat)
        number = self.decisions[seat]
        self.decisions[seat] += 1
        return self._think(_act, self.chooser, state.position.memory, seat, rng_key, number)

    def _think(self, entry: Callable[..., int], *arguments: Any) -> int:
        if not self._searches:
            return entry(*arguments)
        # Python cannot see Ctrl-C while its main thread is in a kernel, so that thread only waits.
        stop = self.chooser.decision.stop
        stop[0] = False
        with ThreadPoolExecutor(1) as searcher:
            try:
                return searcher.submit(entry, *arguments).result()
            finally:
                stop[0] = True

    def __reduce__(self) -> tuple[Any, ...]:
        return Agent, (self._parsed, self.game, self.seed, list(self.decisions))

    def __repr__(self) -> str:
        return f"<Agent {self.spec} for {self.game.name}>"


def make_agent(spec: Spec, game: Game, seed: int = 0) -> Agent:
    """An agent from a spec such as ``"mcts:sims=500"``. Its choices follow from `seed`."""
    if not isinstance(game, Game):
        raise MeepleError("an agent needs a game from load_game")
    return Agent(spec, game, seed)
