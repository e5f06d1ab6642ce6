"""Flat Monte Carlo: every choice gets the same rollouts, and there is no tree."""

from typing import Annotated

from agents.search.rollouts import CHANCE, MAX_SIMS, Rollouts, new_rollouts, roll_out, sample_world
from meeple_sim import Game, engine
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.kit import Actions, Record, Section, between, derive, jit, one_of, shuffled

ORDER, WORLDS = range(2)


class Options(Section):
    sims: Annotated[int, between(1, MAX_SIMS)] = 500
    rollout: Annotated[str, one_of("auto", "random", "heuristic")] = "auto"
    margin: Annotated[float, between(0, 1)] = 0.8


class Flat(Record):
    sims: int
    rollouts: Rollouts
    order: Actions


def prepare(game: Game, options: Options) -> Flat:
    rollouts = new_rollouts(game, options.rollout, options.margin)
    return Flat(sims=options.sims, rollouts=rollouts, order=game.new_action_buffer())


@jit
def choose(flat: Flat, decision: Decision) -> int:
    """With more choices than simulations, it tries a random few once each."""
    rollouts, choices, seat = flat.rollouts, decision.choices, decision.seat
    order = shuffled(flat.order, len(choices), derive(decision.key, ORDER))
    tried = min(len(choices), flat.sims)
    best, best_total = choices[0], -1.0
    for index in order[:tried]:
        total = 0.0
        for world in range(flat.sims // tried):
            if decision.stop[0]:
                return best
            key = derive(derive(decision.key, WORLDS), world)
            sample_world(rollouts, decision, key)
            engine.apply(decision.engine, rollouts.world, seat, choices[index], derive(key, CHANCE))
            roll_out(rollouts, decision, key)
            total += rollouts.values[seat]
        if total > best_total:
            best, best_total = choices[index], total
    return best


FLAT = AgentDefinition(
    name="flat",
    version=1,
    consults_heuristic=True,
    searches=True,
    options=Options,
    memory=Flat,
    prepare=prepare,
    choose=choose,
)
