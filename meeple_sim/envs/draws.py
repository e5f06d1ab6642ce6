"""A game's keyed chance, as draws whose outcomes the caller chooses.

A state's key fixes every draw to come, so a library that searches copies of it would foresee them.
Here a move is played under one of `OUTCOMES` keys instead. They are equally likely, and each is as
random as the state's own, so the odds of the rules hold.
"""

from meeple_sim import engine
from meeple_sim.compiled import Bytes, copy_into, jit, kernel, same
from meeple_sim.engine import Engine
from meeple_sim.engine.chance import deal_key, root_of
from meeple_sim.state import State

OUTCOMES = 256


def is_draw(state: State, seat: int, action: int) -> bool:
    """Whether the result of a legal action depends on the outcome."""
    game = state.game
    position = state.position
    scratch = (game.new_state_memory(), game.new_state_memory())
    return bool(_differs(game.plain_engine, position.memory, *scratch, seat, action, position.key))


def choose_outcome(state: State, outcome: int) -> None:
    """Have the next move meet this one of ``range(OUTCOMES)``."""
    state.position.key = _key_of(state.position.key, outcome)


@jit
def _key_of(key: int, outcome: int) -> int:
    # Not a child of `key`, since the game's own streams are those.
    return deal_key(root_of(key), outcome) if outcome else key


@kernel
def _differs(
    game: Engine, state: Bytes, first: Bytes, other: Bytes, seat: int, action: int, key: int
) -> int:
    copy_into(first, state)
    engine.apply(game, first, seat, action, key)
    for outcome in range(1, OUTCOMES):
        copy_into(other, state)
        engine.apply(game, other, seat, action, _key_of(key, outcome))
        if not same(first, other):
            return 1
    return 0
