"""Checks on what a game's functions return, which unchecked kernels then use as indices."""

from meeple_sim.compiled import jit
from meeple_sim.engine.arrays import Actions, contains
from meeple_sim.engine.dispatch import Engine
from meeple_sim.errors import BoundsError


@jit
def require_seats(engine: Engine, seats: int) -> None:
    if seats >> engine.players:
        raise BoundsError("the game's to_move names a seat that is empty")


@jit
def require_actions(engine: Engine, buffer: Actions, count: int) -> None:
    if count <= 0:
        raise BoundsError("by the game's legal_actions, a seat that is to move has no legal action")
    if count > engine.action_count:
        raise BoundsError("the game's legal_actions counts more actions than the game has")
    for action in buffer[:count]:
        if not 0 <= action < engine.action_count:
            raise BoundsError("the game's legal_actions lists an action that has no name")


@jit
def require_choice(choices: Actions, action: int) -> None:
    if not contains(choices, action):
        raise BoundsError("the game's heuristic chose an action that it was not given")


@jit
def require_label(engine: Engine, label: int) -> None:
    if not 0 <= label < engine.label_count:
        raise BoundsError("the game's label returns a number that is no index into its labels")


@jit
def require_round(number: int) -> None:
    if number < 0:
        raise BoundsError("the game's round returns a negative number")
