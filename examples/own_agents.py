"""Two agents of your own. From this folder:

meeple tournament bombay --agent own_agents:Greedy --agent own_agents:eager --agent random
"""

import meeple_sim as ms
from meeple_sim.kit import Actions, Array, Float32, below, jit


class Greedy:
    """Plain Python: takes the action that scores most at once, in any game."""

    def act(self, view: ms.View) -> int:
        world = view.sample()  # its secrets and its chance to come are guesses

        def score_after(action: int) -> float:
            state = world.copy()
            state.apply(action, view.seat)
            return float(state.scores()[view.seat] + view.rng.random())

        return max(view.legal_actions, key=score_after)


BOMBAY = ms.load_game("bombay")
BUY = BOMBAY.action_id("buy")
FIRST_MOVE = BOMBAY.action_id("move start")


@jit
def eager(observation: Array[Float32], choices: Actions, key: int) -> int:
    """Compiled: trades whenever it can, and otherwise picks at random."""
    for action in choices:
        if BUY <= action < FIRST_MOVE:
            return action
    return choices[below(key, len(choices))]
