"""The position as a picture, as one seat knows it or with every card shown."""

from florence_sim import text
from florence_sim.drawing.principalities import CELL, draw_principality
from florence_sim.drawing.supplies import draw_buildings, draw_stacks, tile_paint
from florence_sim.faces import extent, orientations
from florence_sim.records import (
    DECK_NAMES,
    FREEDOM,
    KEEPING,
    PLACING,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import Canvas, Paint

_MARGIN = 16
_GAP = 8
_WIDTH = 868
_PER_ROW = 10  # of buildings


def draw(config: Config, rules: Rules, state: State, seat: int | None) -> Canvas:
    canvas = Canvas()
    heading, *rest = text.heading(config, rules, state, seat)
    y = canvas.paragraph(_MARGIN, 24, heading, _WIDTH, size=16)
    canvas.text(_MARGIN, y, " ".join(rest), fit=_WIDTH)
    draw_stacks(canvas, config, rules, state, _MARGIN, y + 14, rules.landscapes_end)
    draw_buildings(canvas, config, rules, state, _MARGIN, canvas.bottom + _GAP, _PER_ROW)
    _other_supplies(canvas, config, state)
    _principalities(canvas, config, rules, state, seat)
    if state.step == PLACING:
        _tile_to_place(canvas, config, rules, state.subject)
    elif state.step == KEEPING and seat in (None, state.mover):
        _section(canvas, f"Seat {state.mover} keeps one of")
        for face in text.drawn_faces(config, rules, state):
            _note(canvas, face, Paint.INK)
    for kind, name in enumerate(DECK_NAMES):
        if set(cards := text.known_deck(config, state, kind, seat)) - {text.UNSEEN}:
            _note(canvas, f"The {name} deck, from the top: {', '.join(cards)}", Paint.MUTED)
    key = "A profession lists its wishes = its value now, before bonus cards."
    _note(canvas, f"{key} No new building may cover a dotted cell. # is the palazzo.", Paint.MUTED)
    return canvas


def _note(canvas: Canvas, words: str, fill: Paint) -> None:
    canvas.paragraph(_MARGIN, canvas.bottom + 14, words, _WIDTH, fill=fill)


def _section(canvas: Canvas, title: str) -> None:
    canvas.text(_MARGIN, canvas.bottom + 20, title, size=15, bold=True, fit=_WIDTH)


def _other_supplies(canvas: Canvas, config: Config, state: State) -> None:
    freedoms = ", ".join(
        f"{name} {state.supply[good]}" for good, name in enumerate(config.freedoms, FREEDOM)
    )
    professions, bonus_cards, _ = (deck.size for deck in state.decks)
    supplies = (
        f"freedom costs {config.freedom_price} (left: {freedoms}); "
        f"hire costs {config.hire_price} ({professions} professions left); "
        f"bonus costs {config.bonus_price} ({bonus_cards} cards left)"
    )
    canvas.paragraph(_MARGIN, canvas.bottom + 16, supplies, _WIDTH, size=13)


def _principalities(
    canvas: Canvas, config: Config, rules: Rules, state: State, seat: int | None
) -> None:
    grid_width = (rules.grid.width + 1) * CELL
    per_row = 2 if grid_width <= 200 else 1
    width = (_WIDTH + 2 * _GAP) / per_row - 2 * _GAP
    for number in range(rules.players):
        if number % per_row == 0:
            top = canvas.bottom + 12
        x = _MARGIN + number % per_row * (width + 2 * _GAP)
        face_up = seat in (None, number)
        draw_principality(canvas, config, rules, state, number, face_up, x, top, width)


def _tile_to_place(canvas: Canvas, config: Config, rules: Rules, tile: int) -> None:
    name = config.holdings[tile]
    _section(canvas, f"The {name}: place <orientation> <the cell under the ring>")
    top = canvas.bottom + 16
    for number, cells in orientations(rules, tile).items():
        columns, rows = extent(cells)
        side = min(CELL, 84 / max(columns, rows))
        x = _MARGIN + number * _WIDTH / 8
        canvas.text(x, top, f"place {number}", bold=True)
        bottom = top + 12 + rows * side
        for column, row in cells:
            corner = (x + column * side, bottom - (row + 1) * side)
            canvas.box(*corner, side, side, tile_paint(tile), stroke=Paint.INK, radius=0)
        canvas.disc(x + side / 2, bottom - side / 2, side / 4)
