"""Fills the tables that the traits read, from a rules record that is otherwise complete."""

import itertools

from florence_sim.records import (
    BUILDING,
    BY_AUCTION,
    BY_PURCHASE,
    BY_WORKING,
    DWINDLING,
    EMPTY_CELLS,
    HAND,
    LANDSCAPE_TYPES,
    LANDSCAPES,
    PROFESSION_DECK,
    UNCAPPED,
    WORKS,
    Rules,
)
from meeple_sim.kit import including

# Where each step of a purse begins and the last ends, in the price of a point.
PURSE_EDGES = (0, 1, 2, 3, 5, 7, 10, 14, 20, 40)
FLORIN_UNIT = 5  # likewise
# For each unit of value that a holding adds to a bonus card.
GROWTH = 0.25
CAPPED_GROWTH = 0.05
_WON_AT_AUCTION = {*range(BUILDING), LANDSCAPES, LANDSCAPE_TYPES}


def estimate(rules: Rules) -> None:
    estimates = rules.estimates
    point = rules.conversion_price
    wishes = rules.building_value + rules.landscape_value + rules.freedom_value
    estimates.per_value = 1 / max(wishes, rules.minimum_values[rules.rounds - 1] // 2, 1)
    estimates.per_florin = 1 / (FLORIN_UNIT * point)
    estimates.per_rival = 1 / (rules.players - 1)
    estimates.per_cell = 1 / rules.grid.area
    estimates.purse_floors.load(edge * point for edge in PURSE_EDGES[:-1])
    estimates.purse_slopes.load(
        1 / ((top - floor) * point) for floor, top in itertools.pairwise(PURSE_EDGES)
    )
    professions = rules.professions[: rules.deck_sizes[PROFESSION_DECK]]
    for number, card in enumerate(professions):
        for good, value in (
            (card.building, rules.building_value),
            (card.landscape, rules.landscape_value),
            (card.freedom, rules.freedom_value),
        ):
            estimates.wishes[number] = including(estimates.wishes[number], good)
            estimates.provision[good] += value * estimates.per_value / len(professions)
    for growth, bonus in zip(estimates.growth, rules.bonus_cards, strict=True):
        for term in bonus.terms[: bonus.term_count]:
            growth[_source(term.holding)] += term.amount * (
                GROWTH if term.cap == UNCAPPED else CAPPED_GROWTH
            )
    estimates.won_at_auction.load(
        any(term.holding in _WON_AT_AUCTION for term in card.terms[: card.term_count])
        for card in rules.prestige_cards
    )


def _source(holding: int) -> int:
    """How a player comes by more of it."""
    if holding in _WON_AT_AUCTION:
        return BY_AUCTION
    return (
        BY_WORKING
        if holding == WORKS
        else DWINDLING
        if holding in (HAND, EMPTY_CELLS)
        else BY_PURCHASE
    )
