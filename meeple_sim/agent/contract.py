"""The contract for compiled agents."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from meeple_sim.agent.bans import Ban
from meeple_sim.agent.fitting import Fit, Fitting
from meeple_sim.compiled import Array, Bool, Bytes, Float32, Kernel, Record, view_as
from meeple_sim.engine import Engine
from meeple_sim.engine.arrays import Actions
from meeple_sim.game import Game
from meeple_sim.rules.editions import StoredVersion
from meeple_sim.rules.schema import Section

O = TypeVar("O", bound=Section)  # noqa: E741
M = TypeVar("M", bound=Record)


class ActionValue(Record):
    """What an agent expects of one choice."""

    value: Float32  # on its own scale
    win: Float32  # the seat's share


class Decision(Record):
    """What a compiled agent is asked. It has at least two choices."""

    engine: Engine
    state: Bytes  # the truth: read it only through the seat's own view, and never change it
    seat: int
    choices: Actions  # the legal actions, as any ban or leaning has narrowed them
    ban: Ban  # this seat's bans and leanings, for an agent that looks ahead
    member: int  # of the agent's panel, if it has one
    key: int  # all the agent's randomness in this decision
    stop: Array[Bool]  # once item 0 is set, a slow agent returns any choice at once
    # By action, zeroed, or empty if nobody asks. An agent may write how it weighed its choices.
    policy: Array[Float32]
    values: Array[ActionValue]  # likewise, but NaN; working them out must change no choice
    # For an agent with a memory.
    slot: int  # which of the games that are played side by side
    game: int  # changes when another game begins in that slot


class Listener(Record):
    """Passes a move, just before it is played, to a Python agent that listens from one seat."""

    observe_move: Bytes  # a callback, which sets `delivered`
    delivered: bool
    slot: int
    game: int
    viewer: int
    key: int  # all the viewer's randomness in the views of this game's moves
    state: Bytes  # the truth
    chance: int
    seat: int
    action: int


@dataclass(frozen=True, kw_only=True, eq=False)
class AgentDefinition(Generic[O, M]):
    """A compiled agent. O is its validated options; M holds its parameters and scratch space."""

    name: str
    version: int  # rises whenever the same options and key could give another choice
    source: object = None  # a user's own agent, as it was given
    check_bounds: bool = False  # for one that holds a user's compiled code
    consults_heuristic: bool = False  # so its version also rises with the game's heuristic's
    uniform: bool = False  # it plays ``choices[below(key, len(choices))]``, so it need not be asked
    searches: Callable[[O], bool] = lambda options: False  # slow, so a study gives it fewer games
    options: type[O]
    files: tuple[str, ...] = ()  # the options that name a file, whose hash a run keeps
    locate: Callable[[Game, O], Mapping[str, Path]] | None = None  # those files, if not as named
    members: Callable[[Game, O], Sequence[int]] | None = None  # of a panel, which the seats draw
    stored_version: Callable[[O], StoredVersion | None] | None = (
        None  # what its files were made under
    )
    # For one that learns the rules. It plays the weights in its option `path`: see `fitting`.
    fitting: Callable[[Game, Fit], Fitting | None] | None = None  # None if the shipped ones serve
    mismatch: Callable[[Game, O], str] | None = None  # what its weights learnt, if not this game
    memory: type[M]
    prepare: Callable[[Game, O], M]  # called for each thread; may raise MeepleError
    choose: Callable[[M, Decision], int]  # marked @jit; earlier decisions never change a choice
    calls: Sequence[Kernel[...]] = ()  # other kernels that it reaches by their addresses
    # Only one in Python has it. It is empty unless that has a hook that takes a view.
    listener: Callable[[M], Array[Listener]] | None = None
    # Only a batched one has it: how many games it would like to be played side by side.
    batch_size: Callable[[O], int] | None = None
    # Of a user's own, as it is when newly made. A run keeps their digests.
    attributes: Callable[[Game, O], Mapping[str, object]] | None = None

    @cached_property
    def entry(self) -> Kernel[[Bytes, Decision]]:
        Memory = self.memory
        decide = self.choose

        def choose(memory: Bytes, decision: Decision) -> int:
            return decide(view_as(memory, Memory), decision)

        # The name is part of a kernel's key, and one kernel serves every agent in Python.
        name = "Python" if self.listener else self.name
        return Kernel(choose, f"the {name} agent", self.check_bounds)


class AgentFactory(ABC):
    """A user's agent that makes its own definition, as those of ``agents.kit`` do."""

    @property
    @abstractmethod
    def function(self) -> Callable[..., Any]:
        """The user's function that makes its choices, which tells where it was written."""

    @abstractmethod
    def parts(self) -> list[Any]:
        """All that decides how it plays, for its digest."""

    @abstractmethod
    def define(self, name: str) -> AgentDefinition[Any, Any]: ...
