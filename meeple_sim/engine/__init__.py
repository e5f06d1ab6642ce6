"""A game as kernels play it. These names are `dispatch`'s, to be read as ``engine.apply``."""

from meeple_sim.engine.dispatch import (
    NO_ROUNDS,
    Engine,
    Standings,
    apply,
    determinize,
    heuristic,
    label,
    legal_actions,
    measure,
    observe,
    random_playout,
    reset,
    round_of,
    standings,
    to_move,
)

__all__ = [
    "NO_ROUNDS",
    "Engine",
    "Standings",
    "apply",
    "determinize",
    "heuristic",
    "label",
    "legal_actions",
    "measure",
    "observe",
    "random_playout",
    "reset",
    "round_of",
    "standings",
    "to_move",
]
