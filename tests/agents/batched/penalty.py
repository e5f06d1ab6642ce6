"""A simultaneous game to solve by hand: a kick at a goal with three parts.

The kicker may also settle for a draw. A shot made at random wins 2 times in 3, and one that the
keeper sees coming never does.
"""

import dataclasses
from typing import Annotated

from meeple_sim import kit
from meeple_sim.kit import Array, Int16, jit, offer
from tests.wager import PRIZE, WAGER

KICKER, KEEPER = range(2)
UNDECIDED = -1
SETTLE = 3
PARTS = 3


class State(kit.Record):
    choices: Annotated[Array[Int16], 2]


def prepare(config, players, rules):
    return kit.Layout(["left", "middle", "right", "settle"], [kit.Feature("phase")], 2)


@jit
def reset(rules, state, key):
    kit.fill(state.choices, UNDECIDED)


@jit
def to_move(rules, state):
    return (state.choices[KICKER] == UNDECIDED) + 2 * (state.choices[KEEPER] == UNDECIDED)


@jit
def legal_actions(rules, state, seat, actions):
    return offer(
        actions, kit.offer_each(actions, 0, 0, kit.full_set(PARTS)), SETTLE, seat == KICKER
    )


@jit
def apply(rules, state, seat, action, key):
    state.choices[seat] = action


@jit
def score_parts(rules, state, seat, score):
    saved = state.choices[KICKER] == state.choices[KEEPER]
    score.points = PRIZE * (state.choices[KICKER] != SETTLE and saved == (seat == KEEPER))


@jit
def observe(rules, state, seat, seen):
    seen.phase = seat


@jit
def determinize(rules, state, seat, key):
    state.choices[1 - seat] = UNDECIDED


PENALTY = dataclasses.replace(
    WAGER,
    player_counts=range(2, 3),
    default_players=2,
    simultaneous=True,
    state=State,
    prepare=prepare,
    reset=reset,
    to_move=to_move,
    legal_actions=legal_actions,
    apply=apply,
    score_parts=score_parts,
    observe=observe,
    determinize=determinize,
)
