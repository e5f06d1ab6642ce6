"""Drawing: look at the top of a deck, keep one card, and put the others underneath."""

from florence_sim.records import HAND, KEEP, KEEPING, NOBODY, PROFESSION_DECK, Deck, Rules, State
from meeple_sim.kit import Actions, copy_into, including, jit, local


@jit
def cards_in_reach(rules: Rules, deck: Deck) -> int:
    return min(rules.cards_drawn, deck.size)


@jit
def draw(rules: Rules, state: State, seat: int, kind: int) -> None:
    """Whoever put these cards under the deck now loses track of them."""
    deck = state.decks[kind]
    for place in range(cards_in_reach(rules, deck)):
        deck.seen_by[place] = seat
    state.step = KEEPING
    state.subject = kind


@jit
def offer_drawn_cards(rules: Rules, state: State, actions: Actions) -> int:
    deck = state.decks[state.subject]
    count = cards_in_reach(rules, deck)
    for place in range(count):
        actions[place] = rules.base[KEEP] + rules.first_card[state.subject] + deck.cards[place]
    return count


@jit
def keep(rules: Rules, state: State, seat: int, card: int) -> None:
    deck = state.decks[state.subject]
    player = state.players[seat]
    drawn = cards_in_reach(rules, deck)
    size = deck.size
    others = local(Deck).cards
    count = 0
    for other in deck.cards[:drawn]:
        others[count] = other
        count += other != card
    copy_into(deck.cards, deck.cards[drawn:])
    copy_into(deck.seen_by, deck.seen_by[drawn:])
    for index in range(count):
        deck.cards[size - drawn + index] = others[index]
        deck.seen_by[size - drawn + index] = seat
    deck.size = size - 1
    # Leave no trace of a secret.
    deck.cards[deck.size] = 0
    deck.seen_by[deck.size] = NOBODY
    player.cards[state.subject] = including(player.cards[state.subject], card)
    player.holdings[HAND] += state.subject == PROFESSION_DECK
