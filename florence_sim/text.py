"""The position as text, as one seat knows it or with every card shown."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase, ascii_uppercase

from florence_sim.auction import start_player
from florence_sim.decks import cards_in_reach
from florence_sim.hidden import secret_cards
from florence_sim.outlines import BLANK, FILLED
from florence_sim.records import (
    ACTING,
    BARE,
    BIDDING,
    BUILDING,
    DECK_NAMES,
    DISCARDING,
    GOODS,
    KEEPING,
    LANDSCAPE,
    NONE,
    OPENING,
    OVER,
    PLACING,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from florence_sim.sets import members_of
from meeple_sim.kit import count_bits, has_bit

UNSEEN = "?"


def describe(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    names = config.holdings
    supply = [f"{names[good]} {state.supply[good]}" for good in names if good < GOODS]
    lines = [*_step(config, rules, state, seat), f"Supply: {_listed(supply)}"]
    for kind, deck in enumerate(state.decks):
        cards = _deck(config, state, kind, seat)
        known = f": {_listed(cards)}" if set(cards) - {UNSEEN} else ""
        lines.append(f"The {DECK_NAMES[kind]} deck has {deck.size}{known}")
    for number, player in enumerate(state.players[: rules.players]):
        best = f", best work this round {player.best_work}" if player.best_work != NONE else ""
        lines.append(f"Seat {number}: florins {player.florins}, points {player.points}{best}")
        notes = [*_goods(config, player), *_cards(config, player, seat in (None, number))]
        lines += [f"  {line}" for line in (*notes, *_grid(rules, player))]
    return "\n".join(lines)


def _listed(names: Iterable[object]) -> str:
    return ", ".join(map(str, names)) or "none"


def _named(names: Sequence[str], members: int) -> list[str]:
    return [names[member] for member in members_of(members)]


def _step(config: Config, rules: Rules, state: State, seat: int | None) -> list[str]:
    if state.step == OVER:
        return ["The game is over"]
    lines = [
        f"Round {state.round + 1} of {rules.rounds}, start player {start_player(rules, state)}, "
        f"minimum value {rules.minimum_values[state.round]}: "
        f"seat {state.mover} {_decision(config, rules, state, seat)}"
    ]
    if state.buyers or state.sold:
        sold = _listed(_named(config.stacks, state.sold))
        lines.append(f"Seats yet to buy: {_listed(members_of(state.buyers))}; sold: {sold}")
    elif state.step != DISCARDING:
        lines.append(
            f"Left this turn: actions {state.actions_left}, "
            f"freedoms {state.freedoms_left}, hires {state.hires_left}"
        )
    return lines


def _decision(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    step, subject = state.step, state.subject
    if step == DISCARDING:
        return "discards a profession"
    if step == OPENING:
        return "opens an auction or declines"
    if step == BIDDING:
        return (
            f"bids or passes on {config.stacks[subject]}; seat {state.leader} leads "
            f"at {state.bid}, against {_listed(members_of(state.bidders))}"
        )
    if step == ACTING:
        return "acts"
    if step == PLACING:
        return f"places the {config.holdings[subject]} ({_mark(subject)})"
    if step == KEEPING:
        drawn = _deck(config, state, subject, seat)[: cards_in_reach(rules, state.decks[subject])]
        return f"keeps a {DECK_NAMES[subject]} card of {_listed(drawn)}"
    return f"has the {list(config.professions)[subject]} at work, at value {state.work_value}"


def _deck(config: Config, state: State, kind: int, seat: int | None) -> list[str]:
    deck, names = state.decks[kind], config.decks[kind]
    places = zip(deck.cards[: deck.size], deck.seen_by, strict=False)
    return [names[card] if seat in (None, seen_by) else UNSEEN for card, seen_by in places]


def _mark(tile: int) -> str:
    """What marks a tile on the grid: a capital for a building, a digit for a landscape."""
    return ascii_uppercase[tile - BUILDING] if tile >= BUILDING else str(tile - LANDSCAPE + 1)


def _goods(config: Config, player: Player) -> list[str]:
    owned = []
    for good, name in config.holdings.items():
        if good < GOODS and (count := player.holdings[good]):
            mark = f" ({_mark(good)})" if name in (*config.landscapes, *config.buildings) else ""
            owned.append(f"{name}{mark}{f' x{count}' if count > 1 else ''}")
    return [f"owns: {_listed(owned)}"]


def _cards(config: Config, player: Player, face_up: bool) -> list[str]:
    professions, bonus_cards, _ = config.decks
    substitutes = ["recruiting card"] * (player.holdings[WORKS] - count_bits(player.table))
    groups = {
        "table": [*_named(professions, player.table), *substitutes],
        "recruited away": _named(professions, player.worked & ~player.table),
        "bonus cards played": _named(bonus_cards, player.played),
        "discarded": _named(professions, player.discards if face_up else 0),
    }
    for kind, names in enumerate(config.decks):
        hidden = 0 if face_up else secret_cards(player, kind)
        visible = _named(names, player.cards[kind] ^ hidden)
        groups[f"{DECK_NAMES[kind]} cards held"] = visible + [UNSEEN] * count_bits(hidden)
    return [f"{title}: {_listed(cards)}" for title, cards in groups.items() if cards]


def _grid(rules: Rules, player: Player) -> list[str]:
    grid, width = rules.grid, rules.grid.width
    marks = [
        FILLED if has_bit(grid.palazzo, cell) else BLANK if tile == BARE else _mark(tile)
        for cell, tile in enumerate(player.tiles[: grid.area])
    ]
    rows = [
        f"{row + 1:2} {' '.join(marks[row * width : (row + 1) * width])}"
        for row in range(grid.area // width)
    ]
    return [*reversed(rows), f"   {' '.join(ascii_lowercase[:width])}"]
