"""The flow of a game: what is legal, what each action does, and who moves next."""

from florence_sim.auction import (
    begin_auctions,
    begin_turn,
    bid_or_pass,
    call_next_bidder,
    continue_auctions,
    decline,
    landscapes_to_choose,
    offer_openings,
    open_auction,
    reward_landscape,
    start_player,
    take_landscape,
)
from florence_sim.dealing import discard
from florence_sim.decks import keep, offer_drawn_cards
from florence_sim.grid import lay_tile, offer_placements
from florence_sim.purchases import (
    build,
    buy_bonus,
    hire,
    introduce,
    offer_purchases,
    recruit,
    recruitable,
)
from florence_sim.records import (
    ACTING,
    BID,
    BIDDING,
    BUILD,
    BUILDING,
    CHOOSE,
    CHOOSING,
    CONVERT,
    DECLINE,
    DISCARD,
    END,
    HIRE,
    HOLD,
    INTRODUCE,
    KEEP,
    KEEPING,
    MAY_RECRUIT,
    OPEN,
    OPENING,
    OVER,
    PASS_ON,
    PLACE,
    PLACING,
    PLAY,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    RAISE,
    RECRUIT,
    RECRUITING,
    WORK,
    WORKING,
    Player,
    Rules,
    State,
)
from florence_sim.works import (
    begin_work,
    convert,
    offer_ends_of_work,
    offer_works,
    play_bonus,
    reward_best_work,
)
from meeple_sim.kit import Actions, jit, offer, offer_each


@jit
def to_move(rules: Rules, state: State) -> int:
    return 1 << state.mover if state.step != OVER else 0


@jit
def round_in_play(rules: Rules, state: State) -> int:
    return state.round


@jit
def legal_actions(rules: Rules, state: State, seat: int, actions: Actions) -> int:
    player = state.players[seat]
    step = state.step
    if step == BIDDING:  # a player who cannot raise is never asked
        count = offer(actions, 0, rules.base[BID] + PASS_ON, True)
        return offer(actions, count, rules.base[BID] + RAISE, True)
    if step == ACTING:
        return offer_turn(rules, state, player, actions)
    if step == OPENING:
        return offer_openings(rules, state, player, actions)
    if step == PLACING:
        return offer_placements(rules, player, state.subject, actions)
    if step == KEEPING:
        return offer_drawn_cards(rules, state, actions)
    if step == WORKING:
        return offer_ends_of_work(rules, state, player, actions)
    if step == MAY_RECRUIT:
        count = offer(actions, 0, rules.base[HOLD], True)
        return offer_each(actions, count, rules.base[RECRUIT], recruitable(rules, state, player))
    if step == CHOOSING:
        landscapes = landscapes_to_choose(rules, state, player)
        return offer_each(actions, 0, rules.base[CHOOSE], landscapes)
    return offer_each(actions, 0, rules.base[DISCARD], player.cards[PROFESSION_DECK])


@jit
def offer_turn(rules: Rules, state: State, player: Player, actions: Actions) -> int:
    count = offer(actions, 0, rules.base[END], True)
    if player.holdings[RECRUITING] > 0:
        count = offer_each(actions, count, rules.base[RECRUIT], recruitable(rules, state, player))
    if state.actions_left > 0:
        count = offer_works(rules, state, player, actions, count)
        count = offer_purchases(rules, state, player, actions, count)
    return count


@jit
def apply(rules: Rules, state: State, seat: int, action: int, key: int) -> None:
    player = state.players[seat]
    verb = rules.verbs[action]
    named = action - rules.base[verb]
    if verb in (BID, OPEN):
        if verb == OPEN:
            open_auction(rules, state, seat, named)
        else:
            bid_or_pass(rules, state, seat, named == RAISE)
        call_next_bidder(rules, state)
    elif verb == END:
        end_turn(rules, state, seat)
    elif verb == PLACE:
        place(rules, state, player, action - rules.base[PLACE])
    elif verb == KEEP:
        keep(rules, state, seat, named - rules.first_card[state.subject])
        resume(rules, state, state.subject == PRESTIGE_DECK)
    elif verb == DECLINE:
        decline(rules, state, seat)
    elif verb == PLAY:
        play_bonus(rules, state, player, named)
    elif verb == CONVERT:
        convert(rules, state, player, named)
        resume(rules, state, False)
    elif verb == RECRUIT:
        recruit(rules, state, player, named)
        resume(rules, state, state.step == MAY_RECRUIT)
    elif verb == HOLD:
        continue_auctions(rules, state)
    elif verb == CHOOSE:
        take_landscape(state, player, named)
    elif verb == DISCARD:
        discard(rules, state, seat, named, key)
    else:
        take_action(rules, state, seat, verb, named)


@jit
def take_action(rules: Rules, state: State, seat: int, verb: int, named: int) -> None:
    """One of those that a turn has a limited number of."""
    player = state.players[seat]
    state.actions_left -= 1
    if verb == BUILD:
        build(rules, state, player, named)
    elif verb == WORK:
        begin_work(rules, state, player, named)
    elif verb == INTRODUCE:
        introduce(rules, state, player, named)
    elif verb == HIRE:
        hire(rules, state, seat)
    else:
        buy_bonus(rules, state, seat)


@jit
def place(rules: Rules, state: State, player: Player, placement: int) -> None:
    tile = state.subject
    lay_tile(rules, player, tile, placement)
    if tile < BUILDING:
        reward_landscape(rules, player, tile)
    resume(rules, state, tile < BUILDING)


@jit
def resume(rules: Rules, state: State, after_auction: bool) -> None:
    """Go back to whatever a tile, a draw, a recruit or a work interrupted."""
    if after_auction:
        continue_auctions(rules, state)
    else:
        state.step = ACTING
        state.subject = 0


@jit
def end_turn(rules: Rules, state: State, seat: int) -> None:
    following = seat + 1 if seat + 1 < rules.players else 0
    if following != start_player(rules, state):
        begin_turn(rules, state, following)
        return
    reward_best_work(rules, state)
    state.actions_left = state.freedoms_left = state.hires_left = 0
    state.round += 1
    if state.round < rules.rounds:
        begin_auctions(rules, state)
    else:
        state.step = OVER
