"""The position as text, as one seat knows it or with every card shown."""

from collections.abc import Sequence
from string import ascii_lowercase

from florence_sim.auction import start_player
from florence_sim.decks import cards_in_reach
from florence_sim.faces import Cells, card_face, extent, mark, orientations
from florence_sim.hidden import secret_cards
from florence_sim.outlines import BLANK, FILLED
from florence_sim.purchases import building_price, recruitable
from florence_sim.records import (
    ACTING,
    BARE,
    BIDDING,
    CHOOSING,
    DECK_NAMES,
    DISCARDING,
    GOODS,
    KEEPING,
    MAY_RECRUIT,
    NONE,
    OPENING,
    OVER,
    PLACING,
    PROFESSION_DECK,
    RECRUITING,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import count_bits, has_bit, listing, members_of

UNSEEN = "?"


def describe(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    names = config.holdings
    supply = [f"{names[good]} {state.supply[good]}" for good in names if good < GOODS]
    lines = [*heading(config, rules, state, seat), f"Supply: {listing(supply)}"]
    for kind, deck in enumerate(state.decks):
        cards = known_deck(config, state, kind, seat)
        known = f": {listing(cards)}" if set(cards) - {UNSEEN} else ""
        lines.append(f"The {DECK_NAMES[kind]} deck has {deck.size}{known}")
    for number, player in enumerate(state.players[: rules.players]):
        lines.append(purse(number, player))
        notes = [goods(config, player), *_cards(config, player, seat in (None, number))]
        lines += [f"  {line}" for line in (*notes, *_grid(rules, player))]
    if state.step != OVER and seat in (None, state.mover):
        lines += _choices(config, rules, state)
    return "\n".join(lines)


def brief(config: Config, rules: Rules, state: State, seat: int) -> str:
    """The rivals get a line each, and the seat's grid is left out while it decides on cards."""
    lines = heading(config, rules, state, seat)
    for number, player in enumerate(state.players[: rules.players]):
        lines.append(f"{purse(number, player)}; {goods(config, player)}")
    if state.step in (OPENING, ACTING, PLACING, CHOOSING):
        lines += [f"  {line}" for line in _grid(rules, state.players[seat])]
    if state.step != OVER and seat == state.mover:
        lines += _choices(config, rules, state)
    return "\n".join(lines)


def _named(names: Sequence[str], members: int) -> list[str]:
    return [names[member] for member in members_of(members)]


def heading(config: Config, rules: Rules, state: State, seat: int | None) -> list[str]:
    if state.step == OVER:
        return ["The game is over"]
    lines = [
        f"Round {state.round + 1} of {rules.rounds}, start player {start_player(rules, state)}, "
        f"minimum value {rules.minimum_values[state.round]}: "
        f"seat {state.mover} {_decision(config, rules, state, seat)}"
    ]
    if state.buyers or state.sold:
        sold = listing(_named(config.stacks, state.sold))
        lines.append(f"Seats yet to buy: {listing(members_of(state.buyers))}; sold: {sold}")
    elif state.step != DISCARDING:
        lines.append(
            f"Left this turn: actions {state.actions_left}, "
            f"freedoms {state.freedoms_left}, hires {state.hires_left}"
        )
    return lines


def _decision(config: Config, rules: Rules, state: State, seat: int | None) -> str:
    step = state.step
    subject = state.subject
    if step == DISCARDING:
        return "discards a profession"
    if step == OPENING:
        return "opens an auction or declines"
    if step == BIDDING:
        return (
            f"bids or passes on {config.stacks[subject]}; seat {state.leader} leads "
            f"at {state.bid}, against {listing(members_of(state.bidders))}"
        )
    if step == ACTING:
        return "acts"
    if step == CHOOSING:
        return "chooses a landscape"
    if step == MAY_RECRUIT:
        return "recruits at once, or holds the card"
    if step == PLACING:
        return f"places the {config.holdings[subject]} ({mark(subject)})"
    if step == KEEPING:
        drawn = known_deck(config, state, subject, seat)[
            : cards_in_reach(rules, state.decks[subject])
        ]
        return f"keeps a {DECK_NAMES[subject]} card of {listing(drawn)}"
    return f"has the {list(config.professions)[subject]} at work, at value {state.work_value}"


def known_deck(config: Config, state: State, kind: int, seat: int | None) -> list[str]:
    deck = state.decks[kind]
    names = config.decks[kind]
    places = zip(deck.cards[: deck.size], deck.seen_by, strict=False)
    return [names[card] if seat in (None, seen_by) else UNSEEN for card, seen_by in places]


def purse(seat: int, player: Player) -> str:
    best = f", best work this round {player.best_work}" if player.best_work != NONE else ""
    return f"Seat {seat}: florins {player.florins}, points {player.points}{best}"


def goods(config: Config, player: Player) -> str:
    owned = []
    for good, name in config.holdings.items():
        if good < GOODS and (count := player.holdings[good]):
            marked = f" ({mark(good)})" if name in (*config.landscapes, *config.buildings) else ""
            owned.append(f"{name}{marked}{f' x{count}' if count > 1 else ''}")
    return f"owns: {listing(owned)}"


def hand(player: Player, kind: int, face_up: bool) -> tuple[list[int], int]:
    """The cards of one kind that can be seen, and how many more cannot."""
    hidden = 0 if face_up else secret_cards(player, kind)
    return members_of(player.cards[kind] & ~hidden), count_bits(hidden)


def past_cards(config: Config, player: Player, face_up: bool) -> list[str]:
    professions, bonus_cards, _ = config.decks
    groups = {
        # Each has left a recruiting card on the table, which counts as a work.
        "recruited away": _named(professions, player.worked & ~player.table & ~player.shown),
        "bonus cards played": _named(bonus_cards, player.played),
        "discarded": _named(professions, player.discards if face_up else 0),
    }
    return [f"{title}: {listing(cards)}" for title, cards in groups.items() if cards]


def drawn_faces(config: Config, rules: Rules, state: State) -> list[str]:
    """The cards from which the mover keeps one, which only the mover may see."""
    deck = state.decks[state.subject]
    player = state.players[state.mover]
    drawn = deck.cards[: cards_in_reach(rules, deck)]
    return [card_face(config, rules, state.subject, card, player, drawn=True) for card in drawn]


def _cards(config: Config, player: Player, face_up: bool) -> list[str]:
    substitutes = ["recruiting card"] * (player.holdings[WORKS] - count_bits(player.table))
    table = [*_named(config.decks[PROFESSION_DECK], player.table), *substitutes]
    lines = [f"table: {listing(table)}"] if table else []
    lines += past_cards(config, player, face_up)
    for kind, names in enumerate(config.decks):
        visible, hidden = hand(player, kind, face_up)
        if held := [names[card] for card in visible] + [UNSEEN] * hidden:
            lines.append(f"{DECK_NAMES[kind]} cards held: {listing(held)}")
    return lines


def _choices(config: Config, rules: Rules, state: State) -> list[str]:
    """What the mover would read off the printed cards and tiles."""
    player = state.players[state.mover]
    cards = [(kind, card) for kind, held in enumerate(player.cards) for card in members_of(held)]
    sections = {"Cards held": [card_face(config, rules, *card, player) for card in cards]}
    if state.step == KEEPING:
        sections["Cards drawn"] = drawn_faces(config, rules, state)
    elif state.step == PLACING:
        title = "Orientations, each placed by the lower left corner of its box"
        sections[title] = _tiles(orientations(rules, state.subject))
    elif state.step in (ACTING, MAY_RECRUIT):
        recruits = recruitable(rules, state, player) if player.holdings[RECRUITING] else 0
        sections["Recruits"] = [
            card_face(config, rules, PROFESSION_DECK, card, player) for card in members_of(recruits)
        ]
    if state.step == ACTING:
        sections["Prices"] = [
            f"build {building_price(rules, player)}, freedom {rules.freedom_price}, "
            f"hire {rules.hire_price}, bonus {rules.bonus_price}"
        ]
    return [
        line
        for title, lines in sections.items()
        if lines
        for line in (f"{title} (seat {state.mover})", *(f"  {line}" for line in lines))
    ]


def _tiles(shapes: dict[int, Cells]) -> list[str]:
    """Side by side, under their numbers."""
    side = 1 + max(max(cell) for cells in shapes.values() for cell in cells)
    rows = [[str(number) for number in shapes]]
    for row in reversed(range(side)):
        rows.append([_tile_row(cells, row) for cells in shapes.values()])
    lines = ("".join(part.ljust(2 * side + 2) for part in row).rstrip() for row in rows)
    return [line for line in lines if line]


def _tile_row(cells: Cells, row: int) -> str:
    columns, rows = extent(cells)
    marks = (FILLED if (column, row) in cells else BLANK for column in range(columns))
    return " ".join(marks) if row < rows else ""


def _grid(rules: Rules, player: Player) -> list[str]:
    grid = rules.grid
    width = rules.grid.width
    marks = [
        FILLED if has_bit(grid.palazzo, cell) else BLANK if tile == BARE else mark(tile)
        for cell, tile in enumerate(player.tiles[: grid.area])
    ]
    rows = [
        f"{row + 1:2} {' '.join(marks[row * width : (row + 1) * width])}"
        for row in range(grid.area // width)
    ]
    return [*reversed(rows), f"   {' '.join(ascii_lowercase[:width])}"]
