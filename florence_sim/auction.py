"""The auction phase: opening, bidding in turn, and taking what was won."""

from florence_sim.decks import draw
from florence_sim.grid import fits, free_cells
from florence_sim.purchases import recruitable
from florence_sim.purse import pay, take, wealth
from florence_sim.records import (
    ACTING,
    BIDDING,
    BUILDER,
    CHOOSING,
    DECLINE,
    HAND,
    LANDSCAPE,
    LANDSCAPE_TYPES,
    LANDSCAPES,
    MAY_RECRUIT,
    OPEN,
    OPENING,
    PLACING,
    PRESTIGE,
    PRESTIGE_DECK,
    RECRUITING,
    Player,
    Rules,
    State,
)
from meeple_sim.kit import (
    Actions,
    full_set,
    including,
    including_if,
    jit,
    lowest_bit,
    nonzero,
    offer,
    offer_each,
    without,
)


@jit
def first_from(seats: int, seat: int) -> int:
    """The first of `seats` clockwise from `seat`, which counts itself."""
    onward = seats & ~full_set(seat)
    return lowest_bit(onward if onward else seats)


@jit
def start_player(rules: Rules, state: State) -> int:
    return rules.start_players[state.round]


@jit
def begin_auctions(rules: Rules, state: State) -> None:
    state.buyers = full_set(rules.players)
    state.step = OPENING
    state.mover = start_player(rules, state)


@jit
def begin_turn(rules: Rules, state: State, seat: int) -> None:
    state.step = ACTING
    state.mover = seat
    state.actions_left = rules.actions_per_turn
    state.freedoms_left = rules.freedoms_per_turn
    state.hires_left = rules.hires_per_turn


@jit
def continue_auctions(rules: Rules, state: State) -> None:
    """The next buyer opens or, if none is left, the action phase begins."""
    start = start_player(rules, state)
    state.subject = 0
    if state.buyers:
        state.step = OPENING
        state.mover = first_from(state.buyers, start)
    else:
        state.sold = 0
        begin_turn(rules, state, start)


@jit
def stacks_on_sale(rules: Rules, state: State) -> int:
    stocked = nonzero(state.supply) & full_set(rules.landscapes_end)
    any_landscape = stocked & ~full_set(LANDSCAPE) != 0
    stocked = including_if(stocked, LANDSCAPE, rules.one_landscape_stack & any_landscape)
    return stocked & full_set(rules.stacks_end) & ~state.sold


@jit
def landscapes_to_choose(rules: Rules, state: State, player: Player) -> int:
    """Those in supply that fit the player's grid."""
    landscapes = 0
    for landscape in range(LANDSCAPE, rules.landscapes_end):
        has_room = fits(rules.tiles[landscape], free_cells(rules, player))
        landscapes = including_if(landscapes, landscape, has_room & (state.supply[landscape] > 0))
    return landscapes


@jit
def can_take(rules: Rules, state: State, player: Player, stack: int) -> bool:
    if stack < LANDSCAPE:
        return (stack != BUILDER) | (player.holdings[BUILDER] < rules.max_builders)
    if rules.one_landscape_stack:
        return landscapes_to_choose(rules, state, player) != 0
    return fits(rules.tiles[stack], free_cells(rules, player))


@jit
def offer_openings(rules: Rules, state: State, player: Player, actions: Actions) -> int:
    barred = including_if(0, BUILDER, not can_take(rules, state, player, BUILDER))
    for stack in range(LANDSCAPE, rules.stacks_end):
        barred = including_if(barred, stack, not can_take(rules, state, player, stack))
    stacks = stacks_on_sale(rules, state) & ~barred
    count = offer(actions, 0, rules.base[DECLINE], True)
    affordable = wealth(rules, player) >= rules.opening_bid
    return offer_each(actions, count, rules.base[OPEN], stacks if affordable else 0)


@jit
def decline(rules: Rules, state: State, seat: int) -> None:
    state.buyers = without(state.buyers, seat)
    continue_auctions(rules, state)


@jit
def open_auction(rules: Rules, state: State, seat: int, stack: int) -> None:
    state.step = BIDDING
    state.subject = stack
    state.leader = seat
    state.bid = rules.opening_bid
    state.bidders = without(state.buyers, seat)


@jit
def bid_or_pass(rules: Rules, state: State, seat: int, raises: bool) -> None:
    """A raise brings the old leader back into the bidding."""
    state.bidders = including_if(without(state.bidders, seat), state.leader, raises)
    state.leader = seat if raises else state.leader
    state.bid += raises * rules.bid_step


@jit
def can_raise(rules: Rules, state: State, player: Player) -> bool:
    affordable = wealth(rules, player) >= state.bid + rules.bid_step
    return affordable and can_take(rules, state, player, state.subject)


@jit
def call_next_bidder(rules: Rules, state: State) -> None:
    """Those who cannot raise are passed as their turn comes. With nobody left, the leader wins."""
    while state.bidders:
        state.mover = first_from(state.bidders, state.mover + 1)
        if can_raise(rules, state, state.players[state.mover]):
            return
        state.bidders = without(state.bidders, state.mover)
    close_auction(rules, state)


@jit
def close_auction(rules: Rules, state: State) -> None:
    winner = state.leader
    stack = state.subject
    player = state.players[winner]
    pay(rules, player, state.bid)
    player.items[state.round] = stack
    player.prices[state.round] = state.bid
    state.sold = including(state.sold, stack)
    state.buyers = without(state.buyers, winner)
    state.mover = winner
    state.leader = 0
    state.bid = 0
    if stack < LANDSCAPE:
        take_item(rules, state, winner, stack)
    elif rules.one_landscape_stack:
        state.step = CHOOSING
    else:
        take_landscape(state, player, stack)


@jit
def take_item(rules: Rules, state: State, seat: int, item: int) -> None:
    player = state.players[seat]
    take(state, player, item)
    player.holdings[HAND] += item == RECRUITING
    points = rules.extra_builder_points * ((item == BUILDER) & (player.holdings[BUILDER] > 1))
    player.points += points
    player.earned.builders += points
    if item == PRESTIGE:
        draw(rules, state, seat, PRESTIGE_DECK)
    elif rules.recruit_on_winning & (item == RECRUITING) & (recruitable(rules, state, player) != 0):
        state.step = MAY_RECRUIT
    else:
        continue_auctions(rules, state)


@jit
def take_landscape(state: State, player: Player, landscape: int) -> None:
    take(state, player, landscape)
    player.holdings[LANDSCAPES] += 1
    player.holdings[LANDSCAPE_TYPES] += player.holdings[landscape] == 1
    state.step = PLACING
    state.subject = landscape


@jit
def reward_landscape(rules: Rules, player: Player, landscape: int) -> None:
    """For one that has just been placed."""
    points = rules.extra_landscape_points * (player.holdings[landscape] > 1)
    player.points += points
    player.earned.landscapes += points
