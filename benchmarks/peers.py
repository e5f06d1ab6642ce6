"""OpenSpiel's C++ Hearts, timed inside its own native loop."""

import random
from typing import Any

from benchmarks.harness import Case, Work

HEARTS = "OpenSpiel Hearts, playouts"
_SIMULATIONS = 2  # the fewest from which its search returns
_MEMORY_MB = 100


def hearts() -> Case:
    return Case(HEARTS, _hearts_playouts)


def _hearts_playouts() -> Work:
    import pyspiel

    game, dice = pyspiel.load_game("hearts"), random.Random(0)
    # One deal for each way of passing cards. Playouts start after the deal, so OpenSpiel is not
    # charged for its chance steps, while our games pay for their own set-up.
    starts = [
        _dealt(game, passing, dice) for passing, _ in game.new_initial_state().chance_outcomes()
    ]
    lengths = [_length(start.clone(), dice) for start in starts]

    def work(size: int) -> dict[str, int]:
        evaluator = pyspiel.RandomRolloutEvaluator(size, 0)
        bot = pyspiel.MCTSBot(game, evaluator, 1.0, _SIMULATIONS, _MEMORY_MB, False, 0, False)
        for start in starts:
            bot.mcts_search(start)
        # The first simulation rolls out from the root, and the second from one step below it.
        decisions = sum(size * (2 * length - 1) for length in lengths)
        return {"decisions": decisions, "games": size * _SIMULATIONS * len(starts)}

    return work


def _dealt(game: Any, passing: int, dice: random.Random) -> Any:
    state = game.new_initial_state()
    state.apply_action(passing)
    while state.is_chance_node():
        state.apply_action(dice.choice(state.chance_outcomes())[0])
    return state


def _length(state: Any, dice: random.Random) -> int:
    """Players' steps to the end, which in Hearts do not depend on the play."""
    steps = 0
    while not state.is_terminal():
        state.apply_action(dice.choice(state.legal_actions()))
        steps += 1
    return steps
