"""Order cards: drawing them, and completing them with a new cheese."""

from formaggio_sim.records import NONE, ORDER_DRAW, ORDER_KINDS, ORDERS, Player, State, Turn
from meeple_sim.kit import below, derive, draw_kind, jit, local_ints, total


@jit
def cards_left(state: State, turn: Turn, kind: int) -> int:
    """In the deck as one player finds it: the rivals' draws of this turn are still there."""
    return state.deck[kind] - turn.drawn[kind]


@jit
def draw_order(state: State, seat: int, key: int) -> None:
    player = state.players[seat]
    deck = local_ints(ORDER_KINDS)
    for kind in range(ORDER_KINDS):
        deck[kind] = cards_left(state, player.this_turn, kind)
    cards = total(deck)
    draws = player.stock[ORDERS] + player.spent[ORDERS]
    this_draw = derive(derive(derive(key, ORDER_DRAW), seat), draws)
    kind = draw_kind(deck, cards, this_draw) if cards > 0 else below(this_draw, ORDER_KINDS)
    player.this_turn.drawn[kind] += cards > 0
    player.orders[kind] += 1
    player.stock[ORDERS] += 1


@jit
def discard_draws(state: State, turn: Turn) -> None:
    """Two players may both have drawn the last card of a kind."""
    for kind in range(ORDER_KINDS):
        state.deck[kind] = max(cards_left(state, turn, kind), 0)


@jit
def holds_order(player: Player, kind: int) -> bool:
    return kind != NONE and player.orders[kind] > 0


@jit
def complete_order(player: Player, kind: int) -> None:
    if holds_order(player, kind):
        player.orders[kind] -= 1
        player.stock[ORDERS] -= 1
        player.spent[ORDERS] += 1
