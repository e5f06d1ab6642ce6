"""Deals again every card that a seat cannot see, uniformly over what it remembers.

Unseen cards are pooled as a set before anything is drawn, so that where they really lay leaves no
trace in the result.
"""

from typing import Annotated

from florence_sim.records import (
    BONUS_DECK,
    DECKS,
    MAX_CARDS,
    MAX_MINIMUM,
    NOBODY,
    PROFESSION_DECK,
    WORKING,
    Player,
    Rules,
    State,
)
from florence_sim.works import shortfall, value_of_bonus
from meeple_sim.kit import (
    Array,
    Record,
    below,
    count_bits,
    derive,
    including,
    including_if,
    jit,
    local,
    lowest_bit,
    without,
    without_lowest,
)

_HANDS, _DECK, _DISCARDS, _WORKER = range(4)
_ANY_RANK = 2**63 - 1


class Hands(Record):
    """``ways[size][value]``: the hands of that size, from a pool, worth at least that value."""

    ways: Annotated[Array[Array[int]], MAX_CARDS + 1, MAX_MINIMUM + 1]


@jit
def determinize(rules: Rules, state: State, seat: int, key: int) -> None:
    for kind in range(DECKS):
        redeal(rules, state, seat, kind, derive(key, kind))


@jit
def secret_cards(player: Player, kind: int) -> int:
    return player.cards[kind] & ~(player.shown if kind == PROFESSION_DECK else 0)


@jit
def unseen_cards(rules: Rules, state: State, seat: int, kind: int) -> int:
    deck = state.decks[kind]
    pool = 0
    for other, player in enumerate(state.players[: rules.players]):
        pool |= secret_cards(player, kind) if other != seat else 0
    for place in range(deck.size):
        pool = including_if(pool, deck.cards[place], deck.seen_by[place] != seat)
    return pool


@jit
def redeal(rules: Rules, state: State, seat: int, kind: int, key: int) -> None:
    discarded = state.players[seat].discards if kind == PROFESSION_DECK else 0
    pool = unseen_cards(rules, state, seat, kind) & ~discarded
    # A rival's work that is still short of the minimum shows that its bonus cards can make it up.
    worker = NOBODY
    if kind == BONUS_DECK and state.step == WORKING and state.mover != seat:
        worker = state.mover
        hand = sufficient_hand(rules, state, pool, derive(key, _WORKER))
        state.players[worker].cards[kind] = hand
        pool &= ~hand
    for other, player in enumerate(state.players[: rules.players]):
        if other != seat and other != worker:
            secret = secret_cards(player, kind)
            hand = random_cards(pool, count_bits(secret), derive(derive(key, _HANDS), other))
            player.cards[kind] = (player.cards[kind] & ~secret) | hand
            pool &= ~hand
    if kind == PROFESSION_DECK:
        redeal_discards(rules, state, seat, pool, derive(key, _DISCARDS))
    deck = state.decks[kind]
    pool = pool | discarded
    for place in range(deck.size):
        if deck.seen_by[place] != seat:
            deck.cards[place] = random_card(pool, derive(derive(key, _DECK), place))
            pool = without(pool, deck.cards[place])


@jit
def redeal_discards(rules: Rules, state: State, seat: int, in_deck: int, key: int) -> None:
    for other, player in enumerate(state.players[: rules.players]):
        if other != seat:
            player.discards = random_cards(in_deck, count_bits(player.discards), derive(key, other))
            in_deck &= ~player.discards


@jit
def random_card(pool: int, key: int) -> int:
    for _ in range(below(key, count_bits(pool))):
        pool = without_lowest(pool)
    return lowest_bit(pool)


@jit
def random_cards(pool: int, count: int, key: int) -> int:
    cards = 0
    for draw in range(count):
        cards = including(cards, random_card(pool & ~cards, derive(key, draw)))
    return cards


@jit
def sufficient_hand(rules: Rules, state: State, pool: int, key: int) -> int:
    """One of the hands of bonus cards that would complete the work, each as likely as any other.

    Drawing until one would do might take for ever, so this counts them and picks one by its rank.
    """
    worker = state.players[state.mover]
    size = count_bits(worker.cards[BONUS_DECK])
    needed = shortfall(rules, state)
    ways = local(Hands).ways
    ways[0][0] = 1
    cards = pool
    while cards:
        value = value_of_bonus(rules, worker, lowest_bit(cards), 0)
        for held in range(size, 0, -1):
            for worth in range(needed + 1):
                ways[held][worth] += ways[held - 1][max(worth - value, 0)]
        cards = without_lowest(cards)
    rank = (key & _ANY_RANK) % ways[size][needed]
    hand = 0
    while size > 0:
        card = lowest_bit(pool)
        value = value_of_bonus(rules, worker, card, 0)
        pool = without_lowest(pool)
        for held in range(1, size + 1):  # take the card out of the counts again
            for worth in range(needed + 1):
                ways[held][worth] -= ways[held - 1][max(worth - value, 0)]
        with_card = ways[size - 1][max(needed - value, 0)]
        if rank < with_card:
            hand = including(hand, card)
            size = size - 1
            needed = max(needed - value, 0)
        else:
            rank -= with_card
    return hand
