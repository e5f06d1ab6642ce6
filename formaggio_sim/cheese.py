"""Placing a cheese, with a worker or from a milking parlour."""

from formaggio_sim.orders import complete_order
from formaggio_sim.records import (
    DOCK,
    FRUIT,
    LIVESTOCK,
    MAKE,
    MAX_COST,
    PARLOURS,
    TYPES,
    Player,
    Rules,
    State,
)
from formaggio_sim.resources import gain, spend
from formaggio_sim.structures import has_dock_at
from formaggio_sim.venues import dispatch
from formaggio_sim.workers import in_hand, send_away
from meeple_sim.kit import has_bit, jit


@jit
def icons(rules: Rules, venue: int) -> int:
    return rules.venues[venue].fruit_icons | rules.venues[venue].jam_icons


@jit
def usable_spaces(rules: Rules, state: State, player: Player, venue: int) -> int:
    """The open, empty spaces for which the player has a token, and fruit if they need it."""
    empty = rules.venues[venue].open & ~(state.filled[venue] | player.cheeses[venue])
    unaffordable = icons(rules, venue) * (player.stock[FRUIT] < rules.icon_cost)
    return (empty & ~unaffordable) * (player.tokens > 0)


@jit
def worker_spaces(rules: Rules, state: State, player: Player, venue: int) -> int:
    """The spaces that suit a worker in hand, unless this turn's cheese is made."""
    spaces = 0
    for worker in range(TYPES):
        spaces |= rules.venues[venue].of_type[worker] * in_hand(state, player, worker)
    return spaces * (not player.this_turn.made)


@jit
def parlour_spaces(rules: Rules, player: Player, parlour: int, venue: int) -> int:
    return rules.boards[player.board].parlours[parlour].spaces[venue]


@jit
def usable_parlours(rules: Rules, player: Player, venue: int, usable: int) -> int:
    """A bit for each that is unused and affordable, and whose cheese would have a space."""
    with_space = 0
    for parlour in range(PARLOURS):
        with_space |= (parlour_spaces(rules, player, parlour, venue) & usable != 0) << parlour
    livestock = min(player.stock[LIVESTOCK], MAX_COST)
    return rules.boards[player.board].parlours_within[livestock] & ~player.milked & with_space


@jit
def milk(rules: Rules, player: Player, parlour: int) -> None:
    """Pay for a parlour, whose cheese is placed next."""
    spend(player, LIVESTOCK, rules.boards[player.board].parlours[parlour].cost)
    player.milked |= 1 << parlour
    player.this_turn.must_put = True
    player.this_turn.parlour = parlour


@jit
def space_of(rules: Rules, venue: int, action: int) -> int:
    """The space that a `make` or a `put` names."""
    first_action = MAKE if action < rules.first_put else rules.first_put
    return action - first_action - rules.venues[venue].first_space


@jit
def place_cheese(rules: Rules, state: State, seat: int, venue: int, index: int, key: int) -> None:
    """Place a cheese, complete an order, and pay the dock.

    The dock pays after the order is completed, so a cheese never fills a card that it drew.
    """
    player = state.players[seat]
    space = rules.venues[venue].spaces[index]
    if not player.this_turn.must_put:
        player.this_turn.made = True
        send_away(state, player, space.type, rules.ageing[space.age])
    player.this_turn.must_put = False
    player.cheeses[venue] |= 1 << index
    player.tokens -= 1
    spend(player, FRUIT, rules.icon_cost * has_bit(icons(rules, venue), index))
    complete_order(player, space.order)
    if has_dock_at(rules, player, venue):
        dock = rules.boards[player.board].structures[DOCK]
        gain(rules, state, seat, dock.resource, dock.gain, key)
    dispatch.after_cheese(rules, state, venue, seat, index)
