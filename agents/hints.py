"""What the strongest agent at hand thinks of each move, for a person to read."""

from dataclasses import dataclass

import numpy as np

from agents.expert.panel import shipped_file
from meeple_sim import State
from meeple_sim.agent.player import make_agent

EXPLORATION = 2.0  # more than in play, so that the runners-up are tried enough to be rated


@dataclass(frozen=True)
class Hint:
    action: int
    effort: float  # its share of the simulations
    win: float  # the chance that follows it


def hints(state: State, seat: int, sims: int, seed: int) -> list[Hint]:
    """The moves that a search tried, best first; none if the move is forced.

    The search is the expert's if the game ships one, and otherwise `mcts`.
    """
    expert = shipped_file(state.game).exists()
    spec = f"expert:sims={sims},c={EXPLORATION}" if expert else f"mcts:sims={sims}"
    found = make_agent(spec, state.game, seed).analyse(state, seat)
    if found.mask.sum() == 1:
        return []
    tried = np.flatnonzero(found.policy).tolist()
    tried.sort(key=lambda action: (found.policy[action], found.action_values[action]), reverse=True)
    return [Hint(each, found.policy.item(each), found.win_chances.item(each)) for each in tried]
