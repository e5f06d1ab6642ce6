"""Gifts. Each arrives before the first auction of its round, and uses up no purchase or action."""

from florence_sim.auction import can_take, take_item, take_landscape
from florence_sim.purchases import may_add
from florence_sim.purse import take
from florence_sim.records import (
    BUILDER,
    BUILDING,
    CHOOSING,
    DECK_NAMES,
    DISCARDING,
    FREEDOM,
    FREEDOMS,
    GOODS,
    HAND,
    LANDSCAPE,
    MAX_CARDS,
    NOBODY,
    PRESTIGE,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import (
    MONEY,
    NOT_YET,
    REFUSED,
    TAKEN,
    Gift,
    Gifts,
    copy_into,
    counted,
    fill,
    including,
    jit,
)

# A thing is a good, or florins, or a card: MAX_CARDS of each deck in turn, from FIRST_CARD.
FLORINS = GOODS
FIRST_CARD = GOODS + 1

# In units of what a point costs.
_PURSE = 4
_SUMS = (3, 6, 12)
_FOLLOW_UPS = len(("choose", "place"))


def gifts(config: Config, rules: Rules) -> Gifts:
    def florins(points: int) -> Gift:
        amount = points * config.conversion_price
        return Gift(counted(amount, "florin"), MONEY, FLORINS, amount, ignorable=True)

    rounds = range(1, config.rounds + 1)
    sums = [florins(points) for points in _SUMS]
    # A landscape takes room, and a builder one of a seat's places for them.
    ignorable = set(range(LANDSCAPE)) - {BUILDER}
    items = [
        Gift(name, "auction items", stack, rounds=rounds, item=name, ignorable=stack in ignorable)
        for stack, name in enumerate(config.stacks)
    ]
    freedoms = [
        Gift(f"freedom {name}", "freedoms", good, item=name, ignorable=True)
        for good, name in enumerate(config.freedoms, FREEDOM)
    ]
    cards = [
        Gift(f"{called} {name}", f"{called} cards", thing, secret=True, ignorable=True)
        for deck, (called, names) in enumerate(zip(DECK_NAMES, config.decks, strict=True))
        for thing, name in enumerate(names, FIRST_CARD + deck * MAX_CARDS)
    ]
    things = [*items, *freedoms, *cards]
    points = max(config.extra_landscape_points, config.extra_builder_points)
    wealth = max(sums[-1].amount, points * config.sale_price)  # with which to raise more bids
    return Gifts(
        gifts=[florins(_PURSE), *things],
        peers=list(dict.fromkeys(gift.kind for gift in things)),
        currency="florins",
        sums=sums,
        extra_steps=_FOLLOW_UPS + wealth // config.bid_step + 1,
    )


@jit
def give(rules: Rules, state: State, seat: int, thing: int, amount: int, key: int) -> int:
    player = state.players[seat]
    if state.step == DISCARDING:
        return NOT_YET
    if thing < BUILDING:
        return give_item(rules, state, seat, thing)
    if thing >= FIRST_CARD:
        deck, card = divmod(thing - FIRST_CARD, MAX_CARDS)
        return give_card(rules, state, seat, deck, card)
    if thing == FLORINS:
        player.florins += amount
    elif may_add(state, player, thing):
        take(state, player, thing)
        player.holdings[FREEDOMS] += 1
    else:
        return REFUSED
    return TAKEN


@jit
def give_item(rules: Rules, state: State, seat: int, stack: int) -> int:
    """As if it had been won. The auctions begin once the seat has made any choice that follows."""
    player = state.players[seat]
    chooses = rules.one_landscape_stack & (stack == LANDSCAPE)
    if not (can_take(rules, state, player, stack) and (chooses or state.supply[stack] > 0)):
        return REFUSED
    state.mover = seat
    state.subject = stack
    if stack < LANDSCAPE:
        take_item(rules, state, seat, stack)
    elif chooses:
        state.step = CHOOSING
    else:
        take_landscape(state, player, stack)
    return TAKEN


@jit
def give_card(rules: Rules, state: State, seat: int, kind: int, card: int) -> int:
    """From its deck. All forget what lies there, or one who knew could tell which card has gone."""
    deck = state.decks[kind]
    player = state.players[seat]
    place = 0
    while place < deck.size and deck.cards[place] != card:
        place += 1
    if place == deck.size:
        return REFUSED
    copy_into(deck.cards[place:], deck.cards[place + 1 :])
    deck.size -= 1
    deck.cards[deck.size] = 0
    fill(deck.seen_by, NOBODY)
    player.cards[kind] = including(player.cards[kind], card)
    if kind == PROFESSION_DECK:
        player.holdings[HAND] += 1
        for anyone in state.players[: rules.players]:
            anyone.discards = 0
    elif kind == PRESTIGE_DECK:
        take(state, player, PRESTIGE)
    return TAKEN
