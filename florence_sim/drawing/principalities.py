"""A player's grid and belongings."""

from string import ascii_lowercase

from florence_sim import text
from florence_sim.drawing.supplies import tile_paint
from florence_sim.faces import card_face, mark
from florence_sim.grid import free_cells, room_for_buildings
from florence_sim.outlines import FILLED
from florence_sim.purchases import building_price
from florence_sim.records import (
    BARE,
    DECK_NAMES,
    EMPTY_CELLS,
    OVER,
    PROFESSION_DECK,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import Canvas, Paint, has_bit, members_of

CELL = 20


def draw_purse(canvas: Canvas, state: State, seat: int, x: float, y: float, width: float) -> None:
    moving = state.step != OVER and state.mover == seat
    canvas.box(x, y, width, 28, stroke=seat, weight=4 if moving else 1)
    canvas.disc(x + 16, y + 14, 10, seat, stroke=None, label=seat)
    canvas.text(x + 33, y + 14, text.purse(seat, state.players[seat]), bold=True, fit=width - 40)


def draw_principality(
    canvas: Canvas,
    config: Config,
    rules: Rules,
    state: State,
    seat: int,
    face_up: bool,
    x: float,
    top: float,
    width: float,
) -> None:
    player = state.players[seat]
    indent = (rules.grid.width + 1) * CELL + 6
    draw_purse(canvas, state, seat, x, top, width)
    draw_grid(canvas, rules, player, x + CELL - 4, top + 36)
    y = top + 44
    for words, fill in _belongings(config, rules, player, face_up):
        y = 2 + canvas.paragraph(x + indent, y, words, width - indent, size=11, fill=fill)


def _belongings(
    config: Config, rules: Rules, player: Player, face_up: bool
) -> list[tuple[str, Paint]]:
    empty = player.holdings[EMPTY_CELLS]
    price = building_price(rules, player)
    lines = [(text.goods(config, player), Paint.INK)]
    works = player.holdings[WORKS]
    lines.append((f"builds for {price}; works {works}; empty cells {empty}", Paint.MUTED))
    for kind, name in enumerate(DECK_NAMES):
        cards, hidden = text.hand(player, kind, face_up)
        if cards or hidden:
            lines.append((f"{name.upper()} CARDS{f': {hidden} hidden' * bool(hidden)}", Paint.BLUE))
        lines += [(card_face(config, rules, kind, card, player), Paint.INK) for card in cards]
    if table := members_of(player.table):
        lines.append(("TABLE", Paint.BLUE))
        lines += [
            (card_face(config, rules, PROFESSION_DECK, card, None), Paint.INK) for card in table
        ]
    return lines + [(line, Paint.MUTED) for line in text.past_cards(config, player, face_up)]


def draw_grid(
    canvas: Canvas, rules: Rules, player: Player, x: float, y: float, side: float = CELL
) -> None:
    grid = rules.grid
    columns, rows = grid.width, grid.area // grid.width
    shunned = free_cells(rules, player) & ~room_for_buildings(rules, player)
    tiles = list(player.tiles[: grid.area])
    borders = []
    for cell, tile in enumerate(tiles):
        row, column = divmod(cell, columns)
        left, top = x + column * side, y + (rows - 1 - row) * side
        if has_bit(grid.palazzo, cell):
            fill = Paint.MUTED
            label = FILLED
        elif tile == BARE:
            fill = Paint.WHITE
            label = "·" if has_bit(shunned, cell) else ""
        else:
            fill = tile_paint(tile)
            label = mark(tile)
        canvas.box(left, top, side, side, fill, weight=0.5, radius=0, label=label, size=11)
        if column and tiles[cell - 1] != tile:
            borders.append(((left, top), (left, top + side)))
        if row and tiles[cell - columns] != tile:
            borders.append(((left, top + side), (left + side, top + side)))
    for border in borders:
        canvas.line(*border, stroke=Paint.INK, weight=1.5)
    canvas.box(x, y, columns * side, rows * side, None, stroke=Paint.INK, weight=1.5, radius=0)
    for row in range(rows):
        canvas.text(x - 5, y + (rows - row - 0.5) * side, row + 1, size=11, anchor="end")
    for column, letter in enumerate(ascii_lowercase[:columns]):
        canvas.text(x + (column + 0.5) * side, y + rows * side + 9, letter, anchor="middle")
