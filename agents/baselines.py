"""Agents that do not search: uniformly random play, and the game's own heuristic."""

from meeple_sim import Game, MeepleError, engine
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.kit import Bool, Record, below, jit
from meeple_sim.rules.schema import NoOptions


class NoMemory(Record):
    unused: Bool


@jit
def choose_at_random(memory: NoMemory, decision: Decision) -> int:
    if len(decision.policy) > 0:
        for action in decision.choices:
            decision.policy[action] = 1 / len(decision.choices)
    return decision.choices[below(decision.key, len(decision.choices))]


@jit
def choose_by_heuristic(memory: NoMemory, decision: Decision) -> int:
    return engine.heuristic(
        decision.engine, decision.state, decision.seat, decision.choices, decision.key
    )


def _prepare_heuristic(game: Game, options: NoOptions) -> NoMemory:
    if game.definition.agents.heuristic is None:
        raise MeepleError(f"{game.title} has no heuristic; use 'random' or 'mcts'")
    return NoMemory()


RANDOM = AgentDefinition(
    name="random",
    version=1,
    uniform=True,
    options=NoOptions,
    memory=NoMemory,
    prepare=lambda game, options: NoMemory(),
    choose=choose_at_random,
)

HEURISTIC = AgentDefinition(
    name="heuristic",
    version=1,
    consults_heuristic=True,
    options=NoOptions,
    memory=NoMemory,
    prepare=_prepare_heuristic,
    choose=choose_by_heuristic,
)
