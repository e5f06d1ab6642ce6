"""The rotating board: what each seat faces, and how the seats' turns come together."""

from formaggio_sim.orders import discard_draws
from formaggio_sim.records import QUADRANTS, Player, Rules, State, Turn
from meeple_sim.kit import jit, local


@jit
def quadrant_at(state: State, place: int) -> int:
    return (place - state.turn) % QUADRANTS


@jit
def facing_venue(rules: Rules, state: State, seat: int) -> int:
    return state.venues[quadrant_at(state, rules.places[seat])]


@jit
def facing_resource(rules: Rules, state: State, seat: int) -> int:
    return state.resources[quadrant_at(state, rules.places[seat])]


@jit
def all_seats(rules: Rules) -> int:
    return (1 << rules.players) - 1


@jit
def known_player(state: State, viewer: int, seat: int) -> Player:
    """A player as `viewer` knows them: a rival's turn is hidden until the board rotates."""
    return state.players[seat] if seat == viewer else state.turn_start[seat]


@jit
def rotate(rules: Rules, state: State) -> None:
    """Show every seat's turn on the board, then start the next turn or end the game."""
    last_cheese = False
    for seat in range(rules.players):
        reveal(rules, state, seat)
        last_cheese |= state.players[seat].tokens == 0
    state.turn += 1
    state.moving = 0 if last_cheese or state.turn == rules.max_turns else all_seats(rules)


@jit
def reveal(rules: Rules, state: State, seat: int) -> None:
    player = state.players[seat]
    venue = facing_venue(rules, state, seat)
    turn = player.this_turn
    state.filled[venue] |= player.cheeses[venue]
    state.gondolas |= turn.gondolas
    free_on = state.free_on[facing_resource(rules, state, seat)]
    held_until = state.turn + rules.plots[turn.plot].turns
    free_on[turn.plot] = held_until if turn.gathered else free_on[turn.plot]
    discard_draws(state, turn)
    begin_turn(state, seat)


@jit
def begin_turn(state: State, seat: int) -> None:
    state.players[seat].this_turn = local(Turn)
    state.turn_start[seat] = state.players[seat]


@jit
def determinize(rules: Rules, state: State, seat: int, key: int) -> None:
    """Put the rivals back to the start of the turn. The deck has no order to resample."""
    for rival in range(rules.players):
        if rival != seat and state.moving != 0:
            state.players[rival] = state.turn_start[rival]
            state.moving |= 1 << rival
