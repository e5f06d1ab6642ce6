"""Setting up a game, and the opening discards."""

from florence_sim.auction import begin_auctions
from florence_sim.records import (
    DEAL,
    DECKS,
    DISCARD_SHUFFLE,
    DISCARDING,
    EMPTY_CELLS,
    FREEDOM,
    FREEDOM_DRAW,
    HAND,
    MAX_FREEDOMS,
    NOBODY,
    NONE,
    PROFESSION_DECK,
    Deck,
    Rules,
    State,
)
from meeple_sim.kit import (
    count_bits,
    derive,
    draw_kind,
    fill,
    including,
    jit,
    local_ints,
    shuffle,
    shuffled,
    total,
    without,
)


@jit
def reset(rules: Rules, state: State, key: int) -> None:
    state.supply = rules.supply
    draw_freedoms(rules, state, derive(key, FREEDOM_DRAW))
    for kind in range(DECKS):
        deck = state.decks[kind]
        deck.size = rules.deck_sizes[kind]
        shuffled(deck.cards, deck.size, derive(derive(key, DEAL), kind))
        fill(deck.seen_by, NOBODY)
    for seat, player in enumerate(state.players[: rules.players]):
        player.florins = rules.start_florins[seat]
        player.covered = rules.grid.palazzo
        player.holdings[EMPTY_CELLS] = rules.grid.area - count_bits(rules.grid.palazzo)
        player.best_work = NONE
        fill(player.items, NONE)
        fill(player.work_values, NONE)
        player.cards[PROFESSION_DECK] = deal(state.decks[PROFESSION_DECK], rules.professions_dealt)
        player.holdings[HAND] = rules.professions_dealt
    state.step = DISCARDING
    if rules.professions_discarded == 0:
        begin_auctions(rules, state)


@jit
def draw_freedoms(rules: Rules, state: State, key: int) -> None:
    pool = local_ints(MAX_FREEDOMS)[: rules.freedoms_end - FREEDOM]
    fill(pool, rules.freedom_pool)
    for draw in range(rules.freedoms_drawn):
        kind = draw_kind(pool, total(pool), derive(key, draw))
        pool[kind] -= 1
        state.supply[FREEDOM + kind] += 1


@jit
def deal(deck: Deck, count: int) -> int:
    hand = 0
    for _ in range(count):
        deck.size -= 1
        hand = including(hand, deck.cards[deck.size])
        deck.cards[deck.size] = 0
    return hand


@jit
def discard(rules: Rules, state: State, seat: int, profession: int, key: int) -> None:
    player = state.players[seat]
    deck = state.decks[PROFESSION_DECK]
    player.cards[PROFESSION_DECK] = without(player.cards[PROFESSION_DECK], profession)
    player.discards = including(player.discards, profession)
    player.holdings[HAND] -= 1
    deck.cards[deck.size] = profession
    deck.size += 1
    if count_bits(player.discards) < rules.professions_discarded:
        return
    if seat + 1 < rules.players:
        state.mover = seat + 1
    else:
        shuffle(deck.cards[: deck.size], derive(key, DISCARD_SHUFFLE))
        begin_auctions(rules, state)


def most_of_a_freedom(rules: Rules) -> int:
    """The largest supply that one freedom can begin with."""
    return rules.supply[FREEDOM] + min(rules.freedoms_drawn, rules.freedom_pool)
