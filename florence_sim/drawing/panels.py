"""What one seat sees, in panels, with its cards laid out to be picked."""

import math

from florence_sim import text
from florence_sim.decks import cards_in_reach
from florence_sim.drawing.principalities import CELL, draw_grid, draw_principality, draw_purse
from florence_sim.drawing.supplies import draw_buildings, draw_stacks, tile_paint
from florence_sim.faces import card_face, orientations
from florence_sim.outlines import cell_names
from florence_sim.purchases import building_price, recruitable
from florence_sim.records import (
    BONUS_DECK,
    DECK_NAMES,
    FREEDOM,
    KEEPING,
    PLACING,
    PROFESSION_DECK,
    RECRUITING,
    WORKING,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from florence_sim.works import value_of_bonus
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, Tiling, listing, members_of

_GAP = 8
_WIDTH = PANEL_WIDTH - 2 * _GAP
_GRID_WIDTH = 224
_LARGE_CELL = 32
_CARDS_PER_ROW = 3
_CARD_HEIGHT = 74
_CARD_LETTERS = 62  # that fit on a card before its type must shrink
_DECK_PAINTS = (Paint.MUTED, Paint.GREEN, Paint.PURPLE)

Card = tuple[int, int]  # its deck, and its number there


def panels(
    config: Config, rules: Rules, state: State, seat: int, openly: bool
) -> dict[str, Canvas]:
    buildings = Canvas(PANEL_WIDTH)
    draw_buildings(buildings, config, rules, state, _GAP, _GAP, per_row=5)
    price = building_price(rules, state.players[seat])
    terms = f"A building costs you {price:,} and scores {rules.building_points}."
    buildings.text(_GAP, buildings.bottom + 16, terms, fill=Paint.MUTED)
    found = {
        "Auction, freedoms and decks": _market(config, rules, state),
        "Buildings": buildings,
        "Your principality": _own_principality(config, rules, state, seat),
        "Your cards": _own_cards(config, rules, state, seat),
    }
    is_wide = (rules.grid.width + 1) * CELL > _WIDTH / 2
    for rival in range(rules.players):
        if rival != seat:
            canvas = found[f"Seat {rival}"] = Canvas(PANEL_WIDTH * (1 + is_wide))
            width = canvas.width - 2 * _GAP
            draw_principality(canvas, config, rules, state, rival, openly, _GAP, _GAP, width)
    return found


def _market(config: Config, rules: Rules, state: State) -> Canvas:
    canvas = Canvas(PANEL_WIDTH)
    draw_stacks(canvas, config, rules, state, _GAP, _GAP, per_row=4)
    wares = [
        (f"freedom {name}", name, rules.freedom_price, state.supply[good])
        for good, name in enumerate(config.freedoms, FREEDOM)
    ]
    wares.append(("hire", "profession", rules.hire_price, state.decks[PROFESSION_DECK].size))
    wares.append(("bonus", "bonus card", rules.bonus_price, state.decks[BONUS_DECK].size))
    top = canvas.bottom + _GAP
    per_row = 5
    width = (_WIDTH + _GAP) / per_row - _GAP
    for place, (action, title, price, left) in enumerate(wares):
        row, column = divmod(place, per_row)
        x, y = _GAP + column * (width + _GAP), top + row * (40 + _GAP)
        canvas.box(x, y, width, 40, Paint.WHITE if left else Paint.PANEL)
        canvas.text(x + 6, y + 13, title, size=12, bold=True, fit=width - 10)
        canvas.text(x + 6, y + 29, f"{price:,}; {left} left", size=11, fit=width - 10)
        canvas.target(x, y, width, 40, action)
    return canvas


def _own_principality(config: Config, rules: Rules, state: State, seat: int) -> Canvas:
    canvas = Canvas(PANEL_WIDTH)
    player = state.players[seat]
    columns = rules.grid.width
    side = min(_LARGE_CELL, _GRID_WIDTH / columns)
    x = _GAP + 16.0
    y = _GAP + 38.0
    draw_purse(canvas, state, seat, _GAP, _GAP, _WIDTH)
    draw_grid(canvas, rules, player, x, y, side)
    if state.step == PLACING and state.mover == seat:
        canvas.tiling = _tiling(rules, state.subject, x, y, side)
    table = listing(config.decks[PROFESSION_DECK][card] for card in members_of(player.table))
    notes = [text.goods(config, player), f"works: {player.holdings[WORKS]}; on the table: {table}"]
    x, y = x + columns * side + 12, y + 8
    for note in (*notes, *text.past_cards(config, player, face_up=True)):
        y = 6 + canvas.paragraph(x, y, note, PANEL_WIDTH - _GAP - x, size=13)
    key = "# is the palazzo. No building may cover a dotted cell."
    canvas.paragraph(x, y, key, PANEL_WIDTH - _GAP - x, size=11, fill=Paint.MUTED)
    return canvas


def _tiling(rules: Rules, tile: int, x: float, y: float, side: float) -> Tiling:
    columns, rows = rules.grid.width, rules.grid.area // rules.grid.width
    placements = {
        f"place {number} {name}": [
            (corner % columns + across, rows - 1 - corner // columns - up) for across, up in cells
        ]
        for number, cells in orientations(rules, tile).items()
        for corner, name in enumerate(cell_names(rules.grid))
    }
    return Tiling(x, y, side, columns, rows, tile_paint(tile).value, placements)


def _own_cards(config: Config, rules: Rules, state: State, seat: int) -> Canvas:
    canvas = Canvas(PANEL_WIDTH)
    player = state.players[seat]
    held = [(kind, card) for kind, cards in enumerate(player.cards) for card in members_of(cards)]
    sections: list[tuple[str, list[Card], tuple[str, ...]]] = []
    if state.step == KEEPING and state.mover == seat:
        deck = state.decks[state.subject]
        drawn = [(state.subject, card) for card in deck.cards[: cards_in_reach(rules, deck)]]
        sections.append(("Drawn: keep one", drawn, ("keep",)))
    sections.append(
        ("In hand" if held else "Your hand is empty", held, ("discard", "work", "play"))
    )
    if player.holdings[RECRUITING] and (rivals := members_of(recruitable(rules, state, player))):
        recruits = [(PROFESSION_DECK, card) for card in rivals]
        sections.append(("On rivals' tables, to recruit", recruits, ("recruit",)))
    width = (_WIDTH + _GAP) / _CARDS_PER_ROW - _GAP
    is_working = state.step == WORKING and state.mover == seat
    for title, cards, verbs in sections:
        canvas.text(_GAP, canvas.bottom + 16, title, size=12, fill=Paint.MUTED)
        top = canvas.bottom + 6
        for place, card in enumerate(cards):
            row, column = divmod(place, _CARDS_PER_ROW)
            x, y = _GAP + column * (width + _GAP), top + row * (_CARD_HEIGHT + _GAP)
            name = _card(canvas, config, rules, player, card, "keep" in verbs, x, y, width)
            if card[0] == BONUS_DECK:  # what it would add to the work in progress, or the next
                adds = max(value_of_bonus(rules, player, card[1], to_table=int(not is_working)), 0)
                canvas.disc(x + width - 14, y + 13, 9, Paint.GREEN, stroke=None, label=f"+{adds}")
            canvas.target(x, y, width, _CARD_HEIGHT, *(f"{verb} {name}" for verb in verbs))
    return canvas


def _card(
    canvas: Canvas,
    config: Config,
    rules: Rules,
    player: Player,
    card: Card,
    drawn: bool,
    x: float,
    y: float,
    width: float,
) -> str:
    """Returns its name."""
    kind, number = card
    name = config.decks[kind][number]
    paint = _DECK_PAINTS[kind]
    effect = card_face(config, rules, kind, number, player, drawn).removeprefix(f"{name}: ")
    canvas.box(x, y, width, _CARD_HEIGHT, stroke=paint)
    canvas.text(x + 7, y + 13, name.replace("_", " "), bold=True, fit=width - 40)
    if kind != PROFESSION_DECK:
        effect = f"{DECK_NAMES[kind]}: {effect}".replace("_", " ")
        size = 10.5 * min(1, math.sqrt(_CARD_LETTERS / len(effect)))
        canvas.paragraph(x + 7, y + 32, effect, width - 12, size=size)
        return name
    canvas.disc(x + width - 17, y + 17, 12, paint, stroke=None, label=effect.rpartition("= ")[2])
    wishes = rules.professions[number]
    for line, good in enumerate((wishes.building, wishes.landscape, wishes.freedom)):
        met = player.holdings[good] > 0
        at = y + 32 + line * 15
        canvas.disc(x + 12, at, 4, Paint.INK if met else None)
        fill = Paint.INK if met else Paint.MUTED
        canvas.text(x + 21, at, config.holdings[good], size=12, fill=fill, bold=met, fit=width - 28)
    return name
