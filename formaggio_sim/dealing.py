"""Setting up a game."""

from formaggio_sim.orders import discard_draws
from formaggio_sim.records import (
    BOARD_DEAL,
    MAX_BOARDS,
    QUADRANTS,
    RESOURCE_DEAL,
    VENUE_DEAL,
    VENUES,
    Rules,
    State,
)
from formaggio_sim.resources import gain
from formaggio_sim.rotation import all_seats, begin_turn, quadrant_at
from formaggio_sim.venues import dispatch
from meeple_sim.kit import below, derive, jit, local_ints, shuffled


@jit
def reset(rules: Rules, state: State, key: int) -> None:
    deal_quadrants(rules, state, key)
    for venue in range(VENUES):
        dispatch.deal(rules, state, venue, key)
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
    for step in range(QUADRANTS):
        resource = state.resources[quadrant_at(state, rules.places[seat] + step)]
        gain(rules, state, seat, resource, rules.boards[board].start[resource][step], key)
    discard_draws(state, player.this_turn)  # before the next seat draws
    begin_turn(state, seat)
