"""Makes an agent of a user's compiled `choose`, and keeps the true state from it."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from agents.kit.expert import ExpertOptions
from agents.kit.records import Context, Root, World
from meeple_sim import Game, IllegalActionError, MeepleError, engine
from meeple_sim.agent.contract import AgentDefinition, AgentFactory, Decision
from meeple_sim.compiled import (
    Bytes,
    array_of,
    as_numpy,
    bytes_of,
    dtype_of,
    is_jit,
    new_array,
    view_as,
)
from meeple_sim.engine.arrays import contains
from meeple_sim.errors import quote, require
from meeple_sim.kit import Actions, Array, Record, Section, copy_into, derive, jit
from meeple_sim.rules.schema import NoOptions

O = TypeVar("O", bound=Section)  # noqa: E741
M = TypeVar("M", bound=Record)

SECRETS, DRAWS = range(2)


class _Seat(Record):
    memory: Bytes


class _Host(Record):
    seats: Array[_Seat]  # so that no seat can read what another has seen
    context: Array[Context]
    offered: Actions
    root: Root


@dataclass(frozen=True, kw_only=True, eq=False)
class CompiledAgent(AgentFactory, Generic[O, M]):
    """An agent that runs inside the kernel.

    Attributes:
        choose: A ``@jit`` function of the memory and a `Root`, which returns one of its choices.
        memory: The `Record` class of its scratch space.
        prepare: Makes a memory for each seat and thread, from the game and the options. It may
            raise `MeepleError`.
        options: The `Section` class of its options, if it has any.
        check_bounds: False is faster, and an overrun then corrupts memory in silence.
    """

    choose: Callable[[M, Root], int]
    memory: type[M]
    prepare: Callable[[Game, O], M]
    options: type[O] = NoOptions  # type: ignore[assignment]
    check_bounds: bool = True

    def __post_init__(self) -> None:
        for field, base in (("memory", Record), ("options", Section)):
            given = getattr(self, field)
            fits = inspect.isclass(given) and issubclass(given, base)
            require(fits, f"{field} must be a subclass of {base.__name__}, not {quote(given)}")
        require(is_jit(self.choose), f"choose must be marked @jit, and {quote(self.choose)} is not")
        for field, taken in (("choose", "memory, root"), ("prepare", "game, options")):
            try:
                inspect.signature(getattr(self, field)).bind(*taken.split())
            except (TypeError, ValueError):
                raise MeepleError(f"{field} must be a function of ({taken})") from None

    @property
    def function(self) -> Callable[..., Any]:
        return self.choose

    def parts(self) -> list[Any]:
        return [self.choose, self.prepare, self.options, repr(self.memory.__shape__)]

    def define(self, name: str) -> AgentDefinition[Any, Any]:
        Memory = self.memory
        decide = self.choose

        @jit
        def choose(host: _Host, decision: Decision) -> int:
            _pose(host, decision)
            action = decide(view_as(host.seats[decision.seat].memory, Memory), host.root)
            _conclude(host.context[0], decision, action)
            return action

        def prepare(game: Game, options: O) -> _Host:
            with _blaming(name):
                host = self._new_host(game, options)
            _ = definition.entry.address  # so that it refuses before a folder is made
            return host

        def attributes(game: Game, options: O) -> dict[str, object]:
            with _blaming(name):
                return _numbers_in(self._new_memory(game, options))

        of_panel: dict[str, Any] = {}
        if issubclass(self.options, ExpertOptions):
            from agents.kit.panel import DEFINITION as of_panel
        definition = AgentDefinition(
            name=name,
            version=0,
            source=self,
            attributes=attributes,
            check_bounds=self.check_bounds,
            searches=lambda options: True,
            options=self.options,
            memory=_Host,
            prepare=prepare,
            choose=choose,
            **of_panel,
        )
        return definition

    def _new_memory(self, game: Game, options: O) -> M:
        made = self.prepare(game, options)
        require(
            type(made) is self.memory,
            f"prepare must return a {self.memory.__name__}, not {type(made).__name__}",
        )
        return made

    def _new_host(self, game: Game, options: O) -> _Host:
        memories = [self._new_memory(game, options) for _ in range(game.players)]
        context = Context(
            has_heuristic=game.definition.agents.heuristic is not None,
            known=game.new_state_memory(),
            weights=new_array(float, game.num_actions),
        )
        if isinstance(options, ExpertOptions):
            from agents.kit.panel import attach

            attach(context, game, options)
        seats = array_of(_Seat, [_Seat(memory=bytes_of(made)) for made in memories])
        offered = game.new_action_buffer()
        return _Host(seats=seats, context=array_of(Context, [context]), offered=offered)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except MeepleError as error:
        raise MeepleError(f"agent {name}: {error}") from None


def _numbers_in(record: Record) -> dict[str, object]:
    """Its fields as plain data, without the kit's own records, which hold addresses."""
    fields: dict[str, object] = {}
    for name in dtype_of(type(record)).names or ():
        value = getattr(record, name)
        if isinstance(value, Array):
            if not (cells := as_numpy(value)).dtype.names:
                fields[name] = cells
        elif not isinstance(value, Record):
            fields[name] = value
        elif not isinstance(value, World):
            fields[name] = _numbers_in(value)
    return fields


@jit
def _pose(host: _Host, decision: Decision) -> None:
    """The true state goes no further than this: all that follows sees a sample."""
    context = host.context[0]
    root = host.root
    choices = decision.choices
    copy_into(context.known, decision.state)
    engine.determinize(decision.engine, context.known, decision.seat, derive(decision.key, SECRETS))
    context.engine = decision.engine
    context.ban = decision.ban
    context.stop = decision.stop
    context.seat = decision.seat
    context.choices = choices
    context.member = decision.member
    context.serial += 1
    for action in choices:
        context.weights[action] = 0.0
    copy_into(host.offered, choices)  # it may write to them, and we check against ours
    root.seat = decision.seat
    root.players = decision.engine.players
    root.choices = host.offered[: len(choices)]
    root.private = host.context
    root.key = derive(decision.key, DRAWS)


@jit
def _conclude(context: Context, decision: Decision, chosen: int) -> None:
    if not contains(decision.choices, chosen):
        raise IllegalActionError("an agent chose an action that is not among its choices")
    if len(decision.policy) == 0:
        return
    total = 0.0
    for action in decision.choices:
        total += context.weights[action]
    if total > 0:
        for action in decision.choices:
            decision.policy[action] = context.weights[action] / total
