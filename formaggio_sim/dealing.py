"""Setting up the table."""

from formaggio_sim.orders import discard_draws
from formaggio_sim.records import (
    BOARD_DEAL,
    GONDOLA_DEAL,
    MAX_BOARDS,
    QUADRANTS,
    REGION_DEAL,
    RESOURCE_DEAL,
    TILE_DEAL,
    VENUE_DEAL,
    Rules,
    State,
)
from formaggio_sim.resources import gain
from formaggio_sim.rotation import all_seats, begin_turn, quadrant_at
from formaggio_sim.venues.regioni import deal_region_tokens
from formaggio_sim.venues.venezia import deal_gondolas
from formaggio_sim.venues.vigneto import deal_tiles
from meeple_sim.kit import below, derive, jit, local_ints, shuffled


@jit
def reset(rules: Rules, state: State, key: int) -> None:
    deal_quadrants(rules, state, key)
    deal_tiles(rules, state, derive(key, TILE_DEAL))
    deal_gondolas(rules, state, derive(key, GONDOLA_DEAL))
    deal_region_tokens(rules, state, derive(key, REGION_DEAL))
    state.deck = rules.deck
    boards = shuffled(local_ints(MAX_BOARDS), rules.board_count, derive(key, BOARD_DEAL))
    for seat in range(rules.players):
        seat_player(rules, state, seat, boards[seat], key)
    state.moving = all_seats(rules)


@jit
def deal_quadrants(rules: Rules, state: State, key: int) -> None:
    shuffled(state.venues, QUADRANTS, derive(key, VENUE_DEAL))
    first = below(derive(key, RESOURCE_DEAL), QUADRANTS)
    for step, resource in enumerate(rules.resource_order):
        state.resources[(first + step) % QUADRANTS] = resource


@jit
def seat_player(rules: Rules, state: State, seat: int, board: int, key: int) -> None:
    player = state.players[seat]
    player.board = board
    player.tokens = rules.cheese_tokens
    for step, amount in enumerate(rules.start_resources):
        resource = state.resources[quadrant_at(state, rules.places[seat] + step)]
        gain(rules, state, seat, resource, amount, key)
    discard_draws(state, player.this_turn)  # before the next seat draws
    begin_turn(state, seat)
