"""The traits of how many rivals play for works, and how many for buildings.

Jesters and recruiting cards are dear only if several want them, which the rivals' means hide.
"""

from typing import Annotated

from florence_sim.auction import start_player
from florence_sim.records import (
    BIDDING,
    BUILDER,
    HAND,
    JESTER,
    PROFESSION_DECK,
    RECRUITING,
    WORKS,
    Rules,
    State,
)
from florence_sim.traits.supply import hires_to_come
from florence_sim.traits.units import PER_PAIR, Floats
from meeple_sim.kit import Record, jit, seats_after, thermometer

FURTHER_CARDS = 4  # beyond the first hand, that are told apart
FOR_WORKS = 2  # further cards, from which a rival is taken to play for works


class Rivalry(Record):
    professions: Annotated[Floats, 6]  # in the deck
    further_cards: Annotated[Floats, FURTHER_CARDS]  # how many rivals have at least so many
    with_hires: Annotated[Floats, FURTHER_CARDS]  # likewise, if everyone hires at every chance
    for_works: Annotated[Floats, 3]
    with_jesters: Annotated[Floats, 3]
    with_builders: Annotated[Floats, 2]


@jit
def assess_rivalry(rules: Rules, state: State, seat: int, taken: int, out: Rivalry) -> None:
    """`taken` seats have begun their turn in this round."""
    start = start_player(rules, state)
    deck = state.decks[PROFESSION_DECK].size
    first_hand = int(rules.professions_dealt) - int(rules.professions_discarded)
    for_works = with_jesters = with_builders = 0
    for other, rival in enumerate(state.players[: rules.players]):
        if other == seat:
            continue
        held = rival.holdings
        leads = (state.step == BIDDING) & (state.leader == other)
        further = held[HAND] + held[WORKS] + (leads & (state.subject == RECRUITING)) - first_hand
        order = seats_after(start, other, rules.players)
        hires = hires_to_come(rules, state, order, order >= taken, taken)[0] if deck else 0
        for cards in range(FURTHER_CARDS):
            out.further_cards[cards] += (further > cards) * PER_PAIR
            out.with_hires[cards] += (further + hires > cards) * PER_PAIR
        for_works += further + hires >= FOR_WORKS
        with_jesters += (held[JESTER] > 0) | (leads & (state.subject == JESTER))
        with_builders += (held[BUILDER] > 0) | (leads & (state.subject == BUILDER))
    thermometer(out.professions, deck)
    thermometer(out.for_works, for_works)
    thermometer(out.with_jesters, with_jesters)
    thermometer(out.with_builders, with_builders)
