"""What holds in every position. A saved state must pass this before a kernel may read it."""

from formaggio_sim.cheese import parlour_spaces, usable_spaces
from formaggio_sim.records import (
    FRUIT,
    LIVESTOCK,
    MAX_COST,
    MAX_GAIN,
    MAX_TURNS_AWAY,
    ORDERS,
    PARLOURS,
    PLOTS,
    QUADRANTS,
    STRUCTURE_TOKENS,
    STRUCTURES,
    VENUES,
    Player,
    Rules,
    State,
    Turn,
)
from formaggio_sim.rotation import all_seats, facing_resource, facing_venue
from formaggio_sim.turn import owes_follow_up
from formaggio_sim.venues import dispatch
from formaggio_sim.venues.registry import mechanism_at
from formaggio_sim.workers import is_free
from meeple_sim.kit import count_bits, disjoint_union, has_bit, require

GAINS_EACH_TURN = len(("gather", "barn", "greenhouse"))
GAINS_EACH_CHEESE = len(("dock", "follow-up"))
GAINS_AT_START = len(("by quadrant", "by name"))
LARGEST_GIFT = MAX_COST  # a structure, which counts as paid for
BLANK_TURN = repr(Turn())


def check_state(rules: Rules, state: State) -> None:
    _check_deal(rules, state)
    _check_progress(rules, state)
    _check_board(rules, state)
    icons = [(venue.fruit_icons | venue.jam_icons) for venue in rules.venues]
    for seat in range(rules.players):
        start = state.turn_start[seat]
        now = state.players[seat]
        require(repr(start.this_turn) == BLANK_TURN, "a turn began with something done")
        for player in (start, now):
            _check_player(rules, state, player, icons)
        _check_changes(rules, state, seat)
        _check_turn(rules, state, seat)
    for venue in range(VENUES):
        if check := mechanism_at(rules, venue).check:
            check(rules, state, venue)
    for seat in range(rules.players):
        if owes_follow_up(state.players[seat].this_turn):
            options = dispatch.follow_ups(rules, state, facing_venue(rules, state, seat), seat)
            require(options != 0, "a follow-up is owed to a venue that has none")


def _within(mask: int, allowed: int) -> bool:
    return mask & ~allowed == 0


def _check_deal(rules: Rules, state: State) -> None:
    require(sorted(state.venues) == list(range(VENUES)), "the venues are wrong")
    order = list(rules.resource_order)
    turned = [order[first:] + order[:first] for first in range(QUADRANTS)]
    require(list(state.resources) in turned, "the resources are out of order")
    boards = {player.board for player in state.turn_start[: rules.players]}
    require(len(boards) == rules.players, "two players have one board")


def _check_progress(rules: Rules, state: State) -> None:
    require(0 <= state.turn <= rules.max_turns, "the turn is outside the game")
    require(_within(state.moving, all_seats(rules)), "an empty seat is to move")
    last_cheese = any(player.tokens == 0 for player in state.turn_start[: rules.players])
    over = last_cheese or state.turn == rules.max_turns
    require(over == (state.moving == 0), "the game is over too soon, or runs past its end")
    if over:
        now = state.players[: rules.players]
        start = state.turn_start[: rules.players]
        require(repr(now) == repr(start), "someone moved after the end")


def _check_board(rules: Rules, state: State) -> None:
    for venue, filled in enumerate(state.filled):
        cheeses = [player.cheeses[venue] for player in state.turn_start[: rules.players]]
        placed = disjoint_union(cheeses, "two cheeses share a space")
        require(placed == filled, "the filled spaces are not the cheeses'")
    latest = state.turn + MAX_TURNS_AWAY
    held = [turn for plots in state.free_on for turn in plots]
    require(0 <= min(held) <= max(held) <= latest, "a gathering space is held for too long")
    cards = zip(state.deck, rules.deck, strict=True)
    require(all(left <= printed for left, printed in cards), "the deck has too many cards")


def _check_player(rules: Rules, state: State, player: Player, icons: list[int]) -> None:
    placed = on_icons = 0
    for venue, cheeses, marked in zip(rules.venues, player.cheeses, icons, strict=True):
        require(_within(cheeses, venue.open), "a cheese is not on an open space")
        placed += count_bits(cheeses)
        on_icons += count_bits(cheeses & marked)
    require(player.tokens + placed == rules.cheese_tokens, "cheese tokens do not add up")
    back_on = list(player.back_on)
    require(0 <= min(back_on) <= max(back_on) <= state.turn + MAX_TURNS_AWAY, "a worker is lost")

    stock = list(player.stock)
    spent = list(player.spent)
    orders = list(player.orders)
    require(min(*stock, *spent, *orders) >= 0, "a count is negative")
    require(sum(orders) == stock[ORDERS], "open orders do not add up")
    require(spent[ORDERS] <= placed, "more orders are completed than cheeses placed")
    require(spent[FRUIT] == on_icons * rules.icon_cost, "spent fruit does not add up")
    _check_purchases(rules, player)
    # Each gain so far at its largest. At the end of the longest game that still fits the fields.
    turn = player.this_turn
    gains = GAINS_EACH_TURN * state.turn + turn.gathered + turn.used_barn + turn.used_greenhouse
    gains += GAINS_AT_START + GAINS_EACH_CHEESE * placed
    gained = max(map(sum, zip(stock, spent, strict=True)))
    require(gained <= MAX_GAIN * gains + LARGEST_GIFT, "a player has too many resources")


def _check_purchases(rules: Rules, player: Player) -> None:
    require(player.board < rules.board_count, "a board is unknown")
    board = rules.boards[player.board]
    milked = player.milked
    built = player.built
    require(milked < 1 << PARLOURS and built < 1 << STRUCTURES, "a parlour or structure is unknown")
    livestock = sum(each.cost for n, each in enumerate(board.parlours) if has_bit(milked, n))
    structures = sum(each.cost for n, each in enumerate(board.structures) if has_bit(built, n))
    require(player.spent[LIVESTOCK] == livestock, "spent livestock does not add up")
    require(player.spent[STRUCTURE_TOKENS] == structures, "spent structures do not add up")


def _check_changes(rules: Rules, state: State, seat: int) -> None:
    """Between the start of the turn and now."""
    start = state.turn_start[seat]
    now = state.players[seat]
    facing = facing_venue(rules, state, seat)
    require(now.board == start.board, "a player has changed boards")
    kept = _within(start.milked, now.milked) and _within(start.built, now.built)
    require(kept, "a parlour or structure was given back")
    for venue, (old, new) in enumerate(zip(start.cheeses, now.cheeses, strict=True)):
        reach = ~state.filled[venue] if venue == facing else 0
        require(_within(old ^ new, reach), "a cheese came or went out of the player's reach")


def _check_turn(rules: Rules, state: State, seat: int) -> None:
    player = state.players[seat]
    venue = facing_venue(rules, state, seat)
    turn = player.this_turn
    require(turn.plot < PLOTS and turn.parlour < PARLOURS, "a space or parlour is unknown")
    free = is_free(state, facing_resource(rules, state, seat), turn.plot)
    require(free or not turn.gathered, "a worker gathered on a blocked space")
    draws = zip(turn.drawn, state.deck, strict=True)
    require(all(drawn <= left for drawn, left in draws), "a card was drawn that was not there")

    pending = turn.must_put + (turn.gondolas_due > 0) + (turn.follow_up > 0)
    require(pending <= has_bit(state.moving, seat), "a follow-up action cannot be played")
    if turn.must_put:
        require(has_bit(player.milked, turn.parlour), "a cheese comes from an unused parlour")
        spaces = parlour_spaces(rules, player, turn.parlour, venue)
        require(spaces & usable_spaces(rules, state, player, venue) != 0, "no cheese can be put")
