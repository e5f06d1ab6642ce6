"""Flat Monte Carlo: every choice gets the same rollouts, and there is no tree."""

from typing import Annotated

from agents.search.evaluators import MAX_SIMS, Simulation, try_action, value_untried
from agents.search.rollouts import ROLLOUTS, new_rollouts
from meeple_sim import Game
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.kit import Actions, Record, Section, between, derive, jit, one_of, shuffled

ORDER, WORLDS = range(2)


class Options(Section):
    sims: Annotated[int, between(1, MAX_SIMS)] = 500
    rollout: Annotated[str, one_of("auto", "random", "heuristic")] = "auto"
    margin: Annotated[float, between(0, 1)] = 0.8


class Flat(Record):
    sims: int
    simulation: Simulation
    order: Actions


def prepare(game: Game, options: Options) -> Flat:
    simulation = ROLLOUTS.new_simulation(game, new_rollouts(game, options.rollout, options.margin))
    return Flat(sims=options.sims, simulation=simulation, order=game.new_action_buffer())


@jit
def choose(flat: Flat, decision: Decision) -> int:
    """With more choices than simulations, it tries a random few once each."""
    sim = flat.simulation
    choices = decision.choices
    seat = decision.seat
    order = shuffled(flat.order, len(choices), derive(decision.key, ORDER))
    tried = min(len(choices), flat.sims)
    worlds = flat.sims // tried
    worlds_key = derive(decision.key, WORLDS)
    best = choices[0]
    best_total = -1.0
    for index in order[:tried]:
        action = choices[index]
        total = 0.0
        wins = 0.0
        for world in range(worlds):
            if decision.stop[0]:
                return best
            try_action(sim, decision, action, derive(worlds_key, world))
            total += sim.values[seat]
            wins += sim.wins[seat]
        if total > best_total:
            best = action
            best_total = total
        if len(decision.values) > 0:
            decision.values[action].value = total / worlds
            decision.values[action].win = wins / worlds
    if len(decision.values) > 0:
        value_untried(sim, decision, derive(worlds_key, 0))
    return best


FLAT = AgentDefinition(
    name="flat",
    version=1,
    consults_heuristic=True,
    searches=lambda options: True,
    options=Options,
    memory=Flat,
    prepare=prepare,
    choose=choose,
    calls=ROLLOUTS.kernels,
)
