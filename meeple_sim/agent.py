"""The contract for compiled agents, and the specs that name them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from meeple_sim import registry
from meeple_sim.arrays import Actions
from meeple_sim.compiled import Array, Bool, Bytes, Kernel, Record, view_as
from meeple_sim.engine import Engine
from meeple_sim.errors import MeepleError, quote, unknown
from meeple_sim.game import Game
from meeple_sim.rules.reading import parse_assignments
from meeple_sim.rules.schema import Section, validate

O = TypeVar("O", bound=Section)  # noqa: E741
M = TypeVar("M", bound=Record)


class Decision(Record):
    """What a compiled agent is asked. It has at least two choices."""

    engine: Engine
    state: Bytes  # the truth: read it only through the seat's own view, and never change it
    seat: int
    choices: Actions
    key: int  # all the agent's luck in this decision
    stop: Array[Bool]  # once item 0 is set, a slow agent returns any choice at once


@dataclass(frozen=True, kw_only=True, eq=False)
class AgentDefinition(Generic[O, M]):
    """A compiled agent. O is its validated options; M holds its parameters and scratch space."""

    name: str
    version: int  # rises whenever the same options and key could give another choice
    searches: bool = False  # slow: a default study gives it fewer games
    options: type[O]
    memory: type[M]
    prepare: Callable[[Game, O], M]  # called for each thread; may raise MeepleError
    choose: Callable[[M, Decision], int]  # marked @jit; keeps nothing between decisions

    @cached_property
    def entry(self) -> Kernel[[Bytes, Decision]]:
        Memory, decide = self.memory, self.choose

        def choose(memory: Bytes, decision: Decision) -> int:
            return decide(view_as(memory, Memory), decision)

        return Kernel(choose, f"the {self.name} agent")


@dataclass(frozen=True)
class AgentSpec:
    """A parsed spec such as ``mcts:sims=500,c=1.0``. Equal specs play alike."""

    definition: AgentDefinition[Any, Any]
    options: Section

    @property
    def label(self) -> str:
        """The spec in tidy form, with only the options that were given."""
        given = self.options.model_dump(mode="json", exclude_unset=True)
        listed = ",".join(f"{key}={_written(value)}" for key, value in given.items())
        return self.definition.name + (f":{listed}" if listed else "")

    def to_dict(self) -> dict[str, Any]:
        definition = self.definition
        return {
            "spec": self.label,
            "name": definition.name,
            "version": definition.version,
            "options": self.options.model_dump(mode="json"),
        }


def _written(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_spec(spec: object, defaults: Mapping[str, Any] | None = None) -> AgentSpec:
    """`defaults` stand in for today's, when a stored run is played again."""
    if not isinstance(spec, str):
        raise MeepleError(f"an agent spec is text such as 'mcts:sims=500', not {quote(spec)}")
    name, _, listed = spec.partition(":")
    definition: AgentDefinition[Any, Any] = registry.find("agent", name)
    fields = definition.options.model_fields
    try:
        given = parse_assignments(item for item in listed.split(",") if item.strip())
        for key in given:
            if key not in fields:
                raise MeepleError(unknown("option", key, fields))
        return AgentSpec(
            definition, validate(definition.options, {**(defaults or {}), **given}, fields)
        )
    except MeepleError as error:
        raise MeepleError(f"agent {definition.name}: {error}") from None
