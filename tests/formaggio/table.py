"""Arranges positions for the scenarios."""

import functools

import meeple_sim as ms
from formaggio_sim.records import AGE_NAMES, ORDER_NAMES, RESOURCE_NAMES, TYPE_NAMES, VENUE_NAMES
from tests.support import legal, load_edition


@functools.cache
def _shipped(players, edition):
    return load_edition("formaggio", edition, players)


def load(players=4, overrides=None, edition=2):
    if not overrides:
        return _shipped(players, edition)
    return load_edition("formaggio", edition, players, **overrides)


def mixed(players=4, overrides=None, **venues):
    """Edition 2 with other venues, each given as the (edition, venue) whose table it takes."""
    tables = {name: load(edition=edition).rules[other] for name, (edition, other) in venues.items()}
    return ms.load_game("formaggio", players, load().rules | tables, overrides)


def table(
    venue="vigneto", resource="livestock", board=1, players=4, overrides=None, seed=0, edition=2
):
    """A new game in which seat 0 has `board` and faces `venue` and `resource`.

    Nobody holds anything, and no gondola is afloat. Venues and boards follow on clockwise.
    """
    empty = {"start_resources": {"left": 0, "opposite": 0}, "venezia.start_gondolas": 0}
    state = load(players, empty | (overrides or {}), edition).new_state(seed)
    record = state.record
    record.venues = [(VENUE_NAMES.index(venue) + step) % 4 for step in range(4)]
    record.resources = [(RESOURCE_NAMES.index(resource) + step) % 4 for step in range(4)]
    for seat in range(players):
        record.players[seat].board = record.turn_start[seat].board = (board - 1 + seat) % 4
    return state


load_1 = functools.partial(load, edition=1)
table_1 = functools.partial(table, edition=1)


def layout(extras):
    """A venue's spaces, in place of all the shipped ones."""
    return {str(n): False for n in range(1, 22)} | {
        str(n): {"type": TYPE_NAMES[n % 3], "age": AGE_NAMES[n % 4], "min_players": 1, **extra}
        for n, extra in enumerate(extras, 1)
    }


def _both(state, seat):
    return state.record.players[seat], state.record.turn_start[seat]


def give(state, seat=0, orders=(), **resources):
    for player in _both(state, seat):
        for name, count in {**resources, "orders": len(orders)}.items():
            player.stock[RESOURCE_NAMES.index(name)] += count
        for order in orders:
            player.orders[ORDER_NAMES.index(order)] += 1
    return state


def cover(state, venue, *spaces, seat=0):
    """Lay cheeses as if in earlier turns, with no other effect."""
    index = VENUE_NAMES.index(venue)
    mask = sum(1 << space - 1 for space in spaces)
    state.record.filled[index] |= mask
    for player in _both(state, seat):
        player.cheeses[index] |= mask
        player.tokens -= len(spaces)
    return state


def deal_wine(state, tiles):
    """Put a tile with these icons on each space, swapping it with the one that is there."""
    venue = state.game.config.vigneto
    dealt = state.record.wine_tiles
    printed = [(colour, icons) for colour, own in venue.tiles.items() for icons in own.icons]
    for space, icons in tiles.items():
        tile = printed.index((venue.spaces[str(space)].age, icons))
        dealt[list(dealt).index(tile)] = dealt[space - 1]
        dealt[space - 1] = tile
    return state


def float_gondolas(state, *canals):
    names = list(state.game.config.venezia.banks)
    state.record.gondolas |= sum(1 << names.index(canal) for canal in canals)
    return state


def rotate(state, times=1):
    for _ in range(times):
        for seat in state.to_move:
            state.apply("end", seat)
    return state


def stock(state, resource, seat=0):
    return state.record.players[seat].stock[RESOURCE_NAMES.index(resource)]


def open_orders(state, seat=0):
    counts = zip(ORDER_NAMES, state.record.players[seat].orders, strict=True)
    return [name for name, count in counts for _ in range(count)]


def deck(state):
    return {name: n for name, n in zip(ORDER_NAMES, state.record.deck, strict=True) if n}


def only_cards(cards):
    """Overrides for a deck of just these cards."""
    return {f"order_deck.{name.replace(' ', '.')}": cards.get(name, 0) for name in ORDER_NAMES}


def offered(state, verb, seat=0):
    """What follows `verb` in the seat's legal actions."""
    prefix = f"{verb} "
    return {name.removeprefix(prefix) for name in legal(state, seat) if name.startswith(prefix)}


def spaces(state, verb="make", seat=0):
    return {int(name.split()[1]) for name in offered(state, verb, seat)}


def workers(state, seat=0):
    """Those that could gather now."""
    return {name.split()[1] for name in offered(state, "gather", seat)}


def points(state, part):
    return state.score_parts()[part].tolist()


def position(state):
    return state.to_dict()["position"]
