"""What holds in every position. A saved state must pass this before a kernel may read it."""

from collections.abc import Sequence

from florence_sim.auction import (
    can_raise,
    can_take,
    first_from,
    landscapes_to_choose,
    stacks_on_sale,
    start_player,
)
from florence_sim.decks import cards_in_reach
from florence_sim.grid import fits, room_for
from florence_sim.purchases import recruitable
from florence_sim.purse import wealth
from florence_sim.records import (
    BARE,
    BIDDING,
    BONUS_DECK,
    BUILDER,
    BUILDING,
    BUILDING_SIZES,
    BUILDINGS,
    CHOOSING,
    DECKS,
    DISCARDING,
    EMPTY_CELLS,
    FREEDOM,
    FREEDOMS,
    GOODS,
    HAND,
    KEEPING,
    LANDSCAPE,
    LANDSCAPE_TYPES,
    LANDSCAPES,
    MAX_WORK_VALUE,
    MAY_RECRUIT,
    NOBODY,
    NONE,
    OPENING,
    OVER,
    PLACING,
    PRESTIGE,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    RECRUITING,
    SIZE,
    STEPS,
    WORKING,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.scoring import points_earned
from florence_sim.works import (
    shortfall,
    value_of_bonus,
    value_of_bonuses_held,
    value_of_court,
    value_of_wishes,
)
from meeple_sim.kit import count_bits, disjoint_union, full_set, has_bit, members_of, require

# Above anything that the largest rules can pay, and far enough below the fields' own limit.
MAX_FLORINS = 10**9
MAX_POINTS = 10**5


def check_state(rules: Rules, state: State) -> None:
    require(state.step < STEPS, "there is no such step")
    require(state.mover < rules.players, "there is no such seat to move")
    require(state.round <= rules.rounds, "the round is past the last")
    require((state.step == OVER) == (state.round == rules.rounds), "the game ends after its rounds")
    players = list(state.players[: rules.players])
    holdings = [list(player.holdings) for player in players]
    _check_decks(rules, state, players)
    _check_professions(rules, state, players)
    _check_supply(rules, state, players, holdings)
    for seat, (player, held) in enumerate(zip(players, holdings, strict=True)):
        moving = seat == state.mover
        _check_purse(rules, player)
        _check_totals(rules, player, held, moving and _is_at(state, KEEPING, PRESTIGE_DECK))
        _check_grid(
            rules, player, held, state.subject if moving and state.step == PLACING else BARE
        )
    _check_phase(rules, state)
    if state.step in _STEP_CHECKS:
        _STEP_CHECKS[state.step](rules, state)


def _is_at(state: State, step: int, subject: int) -> bool:
    return (state.step, state.subject) == (step, subject)


def _check_decks(rules: Rules, state: State, players: Sequence[Player]) -> None:
    face_up = {
        PROFESSION_DECK: [player.table for player in players],
        BONUS_DECK: [player.played for player in players],
    }
    for kind, deck in enumerate(state.decks):
        require(deck.size <= rules.deck_sizes[kind], "a deck is too large")
        places = [1 << card for card in deck.cards[: deck.size]]
        places += [*(player.cards[kind] for player in players), *face_up.get(kind, ())]
        cards = disjoint_union(places, "a card is in two places")
        require(cards == full_set(rules.deck_sizes[kind]), "a card is lost or unknown")
        blank = set(zip(deck.cards[deck.size :], deck.seen_by[deck.size :], strict=True))
        require(blank <= {(0, NOBODY)}, "a deck has traces of cards below its last")
        viewers = set(deck.seen_by[: deck.size])
        require(viewers <= {NOBODY, *range(rules.players)}, "a card was seen by no such seat")


def _check_professions(rules: Rules, state: State, players: Sequence[Player]) -> None:
    public = worked = 0
    for player in players:
        hand = player.cards[PROFESSION_DECK]
        require(not player.shown & ~hand, "a recruited profession is not in the hand")
        require(not player.table & ~player.worked, "a profession on a table has not worked")
        returned = player.shown if rules.recruit_back else 0
        require(
            not player.worked & hand & ~returned, "a profession could work twice for one player"
        )
        public = public | player.table | player.shown
        worked = worked | player.worked
    require(public == worked, "the professions that have worked are not those in plain sight")
    deck = state.decks[PROFESSION_DECK]
    if discards := disjoint_union((player.discards for player in players), "a discard is shared"):
        in_deck = sum(1 << card for card in deck.cards[: deck.size])
        require(not discards & ~in_deck, "a discard is not in the deck")
        require(set(deck.seen_by[: deck.size]) == {NOBODY}, "a discard is known after a hire")


def _check_supply(
    rules: Rules, state: State, players: Sequence[Player], holdings: Sequence[list[int]]
) -> None:
    counted = [sum(counts) for counts in zip(state.supply, *holdings, strict=False)]
    for player, held in zip(players, holdings, strict=True):
        substitutes = held[WORKS] - count_bits(player.table)
        repeats = held[WORKS] - count_bits(player.worked)
        require(repeats >= 0 if rules.recruit_back else repeats == 0, "works do not add up")
        counted[RECRUITING] += substitutes
    extra = [count - supply for count, supply in zip(counted, rules.supply, strict=True)]
    drawn = extra[FREEDOM : rules.freedoms_end]
    in_pool = all(0 <= count <= rules.freedom_pool for count in drawn)
    balanced = sum(map(abs, extra)) == sum(drawn) == rules.freedoms_drawn
    require(in_pool and balanced, "the goods do not add up to the supply")


def _check_purse(rules: Rules, player: Player) -> None:
    earned = player.earned
    parts = (earned.works, earned.best_work, earned.buildings, earned.landscapes, earned.builders)
    require(0 <= player.florins <= MAX_FLORINS, "florins are out of range")
    require(min(parts) >= 0, "a part of the score is negative")
    require(0 <= player.points <= points_earned(player) <= MAX_POINTS, "points are out of range")
    require(NONE <= player.best_work <= MAX_WORK_VALUE, "a best work is out of range")
    items = player.items[: rules.rounds]
    require(all(NONE <= item < rules.stacks_end for item in items), "an item won is unknown")


def _check_totals(rules: Rules, player: Player, held: list[int], drawing_prestige: bool) -> None:
    landscapes = held[LANDSCAPE:BUILDING]
    buildings = held[BUILDING:FREEDOM]
    require(max(held[BUILDING:GOODS]) <= 1, "a building or a freedom is owned twice")
    require(held[BUILDER] <= rules.max_builders, "there are too many builders")
    sizes = [rules.tiles[good].size for good, count in enumerate(buildings, BUILDING) if count]
    expected = {
        **{size: sizes.count(size) for size in range(SIZE, BUILDINGS)},
        BUILDINGS: len(sizes),
        BUILDING_SIZES: len(set(sizes)),
        LANDSCAPES: sum(landscapes),
        LANDSCAPE_TYPES: sum(map(bool, landscapes)),
        FREEDOMS: sum(held[FREEDOM:GOODS]),
        EMPTY_CELLS: rules.grid.area - count_bits(player.covered),
        HAND: count_bits(player.cards[PROFESSION_DECK]) + held[RECRUITING],
        PRESTIGE: count_bits(player.cards[PRESTIGE_DECK]) + drawing_prestige,
    }
    require(all(held[total] == count for total, count in expected.items()), "a total is wrong")


def _check_grid(rules: Rules, player: Player, held: list[int], unplaced: int) -> None:
    under: dict[int, int] = {}
    for cell, tile in enumerate(player.tiles[: rules.grid.area]):
        if tile != BARE:
            under[tile] = under.get(tile, 0) | 1 << cell
    placed = {tile: held[tile] - (tile == unplaced) for tile in range(LANDSCAPE, FREEDOM)}
    areas = {tile: count * rules.tiles[tile].area for tile, count in placed.items() if count}
    found = {tile: count_bits(cells) for tile, cells in under.items()}
    require(found == areas, "the tiles on a grid are not those owned")
    covered = disjoint_union([rules.grid.palazzo, *under.values()], "a tile lies on the palazzo")
    built_on = sum(cells for tile, cells in under.items() if tile >= BUILDING)
    require((player.covered, player.built_on) == (covered, built_on), "a grid's cells are wrong")


def _check_phase(rules: Rules, state: State) -> None:
    step = state.step
    left = (state.actions_left, state.freedoms_left, state.hires_left)
    won_landscape = step == PLACING and state.subject < BUILDING
    won_item = step in (CHOOSING, MAY_RECRUIT) or _is_at(state, KEEPING, PRESTIGE_DECK)
    if step in (OPENING, BIDDING) or won_landscape or won_item:
        require(state.buyers < 1 << rules.players, "a buyer has no seat")
        require(0 <= state.sold < 1 << rules.stacks_end, "an unknown stack is sold")
        require(not any(left), "actions are left over in the auction phase")
    else:
        require(state.buyers == state.sold == 0, "the auction phase is not over")
        allowed = (rules.actions_per_turn, rules.freedoms_per_turn, rules.hires_per_turn)
        require(all(map(int.__le__, left, allowed)), "too much is left of the turn")
    require(step == BIDDING or state.bidders == state.bid == state.leader == 0, "a bid is astray")
    require(step == WORKING or state.work_value == 0, "a work's value is astray")


def _check_discarding(rules: Rules, state: State) -> None:
    due = rules.professions_discarded
    left = (state.actions_left, state.freedoms_left, state.hires_left)
    require(state.round == 0 and not any(left), "discards are made before the first round")
    for seat, player in enumerate(state.players[: rules.players]):
        made = count_bits(player.discards)
        hand = count_bits(player.cards[PROFESSION_DECK])
        expected = range(due) if seat == state.mover else [due if seat < state.mover else 0]
        require(made in expected and made + hand == rules.professions_dealt, "a discard is wrong")
        require(not player.worked, "a profession has worked before the first round")
    deck = state.decks[PROFESSION_DECK]
    require(set(deck.seen_by[: deck.size]) <= {NOBODY}, "a card is drawn before the first round")


def _check_opening(rules: Rules, state: State) -> None:
    opener = first_from(state.buyers, start_player(rules, state))
    require(state.mover == opener, "the wrong seat is to open")


def _check_bidding(rules: Rules, state: State) -> None:
    stack = state.subject
    leader = state.leader
    require(stack in members_of(stacks_on_sale(rules, state)), "the lot is not on sale")
    require(has_bit(state.buyers & ~state.bidders, leader), "the leader is no buyer")
    require(not state.bidders & ~state.buyers, "a bidder is no buyer")
    require(has_bit(state.bidders, state.mover), "the seat to bid has passed")
    player = state.players[leader]
    require(rules.opening_bid <= state.bid <= wealth(rules, player), "the bid is out of range")
    require(can_take(rules, state, player, stack), "the leader cannot take the lot")
    require(can_raise(rules, state, state.players[state.mover]), "the seat to bid cannot raise")


def _check_working(rules: Rules, state: State) -> None:
    player = state.players[state.mover]
    require(has_bit(player.table, state.subject), "the profession at work is not on the table")
    plain = value_of_wishes(rules, player, state.subject) + value_of_court(rules, player)
    played = sum(value_of_bonus(rules, player, card, 0) for card in members_of(player.played))
    require(plain <= state.work_value <= plain + played, "the work's value is wrong")
    held = value_of_bonuses_held(rules, player, 0)
    require(held >= shortfall(rules, state), "the work cannot reach the minimum")


def _check_placing(rules: Rules, state: State) -> None:
    tile = state.subject
    player = state.players[state.mover]
    require(LANDSCAPE <= tile < FREEDOM, "there is no such tile to place")
    require(fits(rules.tiles[tile], room_for(rules, player, tile)), "the tile fits nowhere")


def _check_keeping(rules: Rules, state: State) -> None:
    require(state.subject < DECKS, "there is no such deck")
    deck = state.decks[state.subject]
    viewers = set(deck.seen_by[: cards_in_reach(rules, deck)])
    require(viewers == {state.mover}, "the seat to keep a card has drawn none")


def _check_choosing(rules: Rules, state: State) -> None:
    require(rules.one_landscape_stack, "these rules have no choice of landscape")
    landscapes = landscapes_to_choose(rules, state, state.players[state.mover])
    require(landscapes != 0, "there is no landscape to choose")


def _check_recruiting(rules: Rules, state: State) -> None:
    player = state.players[state.mover]
    require(rules.recruit_on_winning, "these rules have no recruiting during the auctions")
    require(player.holdings[RECRUITING] > 0, "the seat to recruit has no recruiting card")
    require(recruitable(rules, state, player) != 0, "there is nobody to recruit")


_STEP_CHECKS = {
    DISCARDING: _check_discarding,
    OPENING: _check_opening,
    BIDDING: _check_bidding,
    WORKING: _check_working,
    PLACING: _check_placing,
    KEEPING: _check_keeping,
    CHOOSING: _check_choosing,
    MAY_RECRUIT: _check_recruiting,
}
