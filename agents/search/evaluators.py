"""The seam between a search and whatever judges its positions: rollouts, or a network."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Generic, TypeVar

from meeple_sim import Game, engine
from meeple_sim.agent import bans
from meeple_sim.agent.contract import Decision
from meeple_sim.compiled import Bytes, Kernel, bytes_of, call, view_as
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.kit import Actions, Array, Record, copy_into, derive, jit

M = TypeVar("M", bound=Record)

MAX_SIMS = 10_000_000
SECRETS, CHANCE, EXPANSION, EVALUATION = range(4)


class Simulation(Record):
    """A sampled world, the evaluator that judges it, and its verdict."""

    memory: Bytes  # the evaluator's own
    prefer_entry: int
    evaluate_entry: int
    world: Bytes
    buffer: Actions
    # By seat.
    values: Annotated[Array[float], MAX_PLAYERS]
    wins: Annotated[Array[float], MAX_PLAYERS]
    # Running totals, for the benchmark.
    simulations: int
    steps: int


@dataclass(frozen=True, eq=False)
class Evaluator(Generic[M]):
    """Two ``@jit`` functions of its memory, the simulation and the searcher's decision."""

    memory: type[M]
    prefer: Callable[[M, Simulation, Decision, int, Actions, int], int]  # seat, choices, key -> one
    evaluate: Callable[[M, Simulation, Decision, int], None]  # key; it may play on in the world

    @cached_property
    def kernels(self) -> tuple[Kernel[...], ...]:
        Memory = self.memory
        choose = self.prefer
        judge = self.evaluate

        def prefer(
            sim: Simulation, decision: Decision, seat: int, choices: Actions, key: int
        ) -> int:
            return choose(view_as(sim.memory, Memory), sim, decision, seat, choices, key)

        def evaluate(sim: Simulation, decision: Decision, key: int) -> int:
            judge(view_as(sim.memory, Memory), sim, decision, key)
            return 0

        functions: tuple[Any, ...] = (prefer, evaluate)
        return tuple(Kernel(function, "the search") for function in functions)

    def new_simulation(self, game: Game, memory: M) -> Simulation:
        return Simulation(
            memory=bytes_of(memory),
            prefer_entry=self.kernels[0].address,
            evaluate_entry=self.kernels[1].address,
            world=game.new_state_memory(),
            buffer=game.new_action_buffer(),
        )


@jit
def sample_world(sim: Simulation, decision: Decision, key: int) -> None:
    """The true state goes no further than this: all that follows sees a sample."""
    copy_into(sim.world, decision.state)
    engine.determinize(decision.engine, sim.world, decision.seat, derive(key, SECRETS))


@jit
def choices_of(sim: Simulation, decision: Decision, seat: int) -> Actions:
    """The searcher keeps to its own ban, and knows of no other."""
    choices = engine.legal_actions(decision.engine, sim.world, seat, sim.buffer)
    if seat != decision.seat:
        return choices
    return bans.allowed(decision.ban, decision.engine, sim.world, seat, choices)


@jit
def prefer(sim: Simulation, decision: Decision, seat: int, choices: Actions, key: int) -> int:
    """The choice that the evaluator would try first."""
    if len(choices) == 1:
        return choices[0]
    return call(sim.prefer_entry, sim, decision, seat, choices, key)


@jit
def evaluate(sim: Simulation, decision: Decision, key: int) -> None:
    """Fill in every seat's value and chance to win. The world is spent."""
    call(sim.evaluate_entry, sim, decision, key)
    sim.simulations += 1


@jit
def try_action(sim: Simulation, decision: Decision, action: int, key: int) -> None:
    """One simulation that is evaluated straight after the searcher's `action`."""
    sample_world(sim, decision, key)
    engine.apply(decision.engine, sim.world, decision.seat, action, derive(key, CHANCE))
    evaluate(sim, decision, key)


@jit
def value_untried(sim: Simulation, decision: Decision, key: int) -> None:
    """For an analysis: one simulation, in the same world, for each choice that has had none."""
    for action in decision.choices:
        found = decision.values[action]
        if math.isnan(found.value) and not decision.stop[0]:
            try_action(sim, decision, action, key)
            found.value = sim.values[decision.seat]
            found.win = sim.wins[decision.seat]
