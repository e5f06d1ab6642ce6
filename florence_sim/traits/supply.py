"""The traits of what is still to be had, and of who comes first to it."""

from typing import Annotated

from florence_sim.auction import start_player
from florence_sim.records import (
    BUILDER,
    JESTER,
    MAX_PLAYERS,
    PROFESSION_DECK,
    RECRUITING,
    Rules,
    State,
)
from florence_sim.traits.prospect import BUILDING_SET, FREEDOM_SET, LANDSCAPE_SET, Prospect
from florence_sim.traits.units import FEW, Floats
from meeple_sim.kit import (
    Float32,
    Record,
    has_bit,
    jit,
    lowest_bit,
    seats_after,
    thermometer,
    without_lowest,
)

LARGE_DECK = 8  # of professions
ROUNDS_AHEAD = 2  # in which hires are foreseen, after this one


class Supply(Record):
    turn_order: Annotated[Floats, MAX_PLAYERS]
    professions: Float32  # in the deck
    hires: Annotated[Floats, 2]  # that come to the seat, if everyone hires at every chance
    near_miss: Float32  # the deck is not empty, and one more card in it would come to the seat
    jesters: Float32
    builders: Float32
    recruiting: Annotated[Floats, 3]
    last_freedoms: Float32  # that are wished for, with one left
    last_buildings: Float32


@jit
def assess_supply(
    rules: Rules,
    state: State,
    seat: int,
    prospect: Prospect,
    may_hire: bool,
    taken: int,
    out: Supply,
) -> None:
    """`taken` seats have begun their turn in this round."""
    order = seats_after(start_player(rules, state), seat, rules.players)
    out.turn_order[order] = 1.0
    out.professions = state.decks[PROFESSION_DECK].size * (1 / LARGE_DECK)
    hires, out.near_miss = hires_to_come(rules, state, order, may_hire, taken)
    thermometer(out.hires, hires)
    out.jesters = state.supply[JESTER] * (1 / FEW)
    out.builders = state.supply[BUILDER] * (1 / FEW)
    thermometer(out.recruiting, state.supply[RECRUITING])
    wanted = prospect.wanted & ~LANDSCAPE_SET
    while wanted:
        good = lowest_bit(wanted)
        is_last = state.supply[good] == 1
        out.last_freedoms += is_last & has_bit(FREEDOM_SET, good)
        out.last_buildings += is_last & has_bit(BUILDING_SET, good)
        wanted = without_lowest(wanted)


@jit
def hires_to_come(
    rules: Rules, state: State, order: int, may_hire: bool, taken: int
) -> tuple[int, bool]:
    """For the seat that is `order` in this round, and whether it nearly has one more.

    A rival whose turn has begun hires no more.
    """
    players = rules.players
    deck = state.decks[PROFESSION_DECK].size
    per_turn = min(rules.hires_per_turn, rules.actions_per_turn)
    has_begun = order < taken
    own = may_hire * (min(state.hires_left, state.actions_left) if has_begun else per_turn)
    left = deck - max(order - taken, 0) * per_turn  # when its turn comes
    count = min(max(left, 0), own)
    near_miss = (left >= 0) & (left < own)
    hired = (players - taken) * per_turn + own * has_begun
    for _ in range(min(rules.rounds - state.round - 1, ROUNDS_AHEAD)):
        order = order - 1 if order > 0 else players - 1
        left = deck - hired - order * per_turn
        count += min(max(left, 0), per_turn)
        near_miss |= (left >= 0) & (left < per_turn)
        hired += players * per_turn
    return count, near_miss & (deck > 0)
