"""The position as a picture, as one seat knows it or with every card shown."""

from string import ascii_lowercase

from florence_sim import text
from florence_sim.faces import Cells, card_face, extent, mark, orientations
from florence_sim.grid import free_cells, room_for_buildings
from florence_sim.outlines import FILLED
from florence_sim.purchases import building_price
from florence_sim.records import (
    BARE,
    BIDDING,
    BUILDING,
    DECK_NAMES,
    EMPTY_CELLS,
    FREEDOM,
    KEEPING,
    LANDSCAPE,
    OVER,
    PLACING,
    PROFESSION_DECK,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import Canvas, Paint, has_bit, members_of

_LANDSCAPES = (Paint.GREEN, Paint.SKY, Paint.YELLOW, Paint.PURPLE, Paint.BLUE, Paint.RED)
_MARGIN, _GAP, _WIDTH = 16, 8, 868
_CELL = 20
_PER_ROW = 10  # of stacks or buildings


def draw(config: Config, rules: Rules, state: State, seat: int | None) -> Canvas:
    canvas = Canvas()
    heading, *rest = text.heading(config, rules, state, seat)
    y = canvas.paragraph(_MARGIN, 24, heading, _WIDTH, size=16)
    canvas.text(_MARGIN, y, " ".join(rest), fit=_WIDTH)
    _stacks(canvas, config, rules, state, top=y + 14)
    _buildings(canvas, config, rules, state, top=canvas.bottom + _GAP)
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


def _paint(tile: int) -> Paint:
    return Paint.ORANGE if tile >= BUILDING else _LANDSCAPES[tile - LANDSCAPE]


def _outline(
    canvas: Canvas, cells: Cells, tile: int, x: float, y: float, width: float, height: float
) -> None:
    """A small picture of a tile, centred in a space of this size."""
    columns, rows = extent(cells)
    side = min(10, width / columns, height / rows)
    left, bottom = x + (width - columns * side) / 2, y + (height + rows * side) / 2
    for column, row in cells:
        corner = (left + column * side, bottom - (row + 1) * side)
        canvas.box(*corner, side, side, _paint(tile), stroke=Paint.INK, weight=0.6, radius=0)


def _stacks(canvas: Canvas, config: Config, rules: Rules, state: State, top: float) -> None:
    """A box for each item. Where landscapes are one stack, the first shows its sale."""
    width = (_WIDTH + _GAP) / rules.landscapes_end - _GAP
    for item in range(rules.landscapes_end):
        name, stack = config.holdings[item], min(item, rules.stacks_end - 1)
        x, sale = _MARGIN + item * (width + _GAP), _sale(rules, state, stack)
        contested = state.step == BIDDING and state.subject == stack
        ground = Paint.PANEL if (sale and not contested) or not state.supply[item] else Paint.WHITE
        edge = state.leader if contested else Paint.LINE
        canvas.box(x, top, width, 62, ground, stroke=edge, weight=4 if contested else 1)
        if item >= LANDSCAPE:
            name = f"{name} ({mark(item)})"
            cells = next(iter(orientations(rules, item).values()))
            _outline(canvas, cells, item, x + width - 36, top + 21, 30, 20)
        canvas.text(x + 7, top + 13, name, bold=True, fit=width - 14)
        canvas.text(x + 7, top + 31, f"{state.supply[item]} left", size=12)
        sale = sale if item == stack else f"in {config.holdings[stack]}'s stack"
        canvas.text(x + 7, top + 50, sale, size=12, bold=contested, fit=width - 14)


def _sale(rules: Rules, state: State, stack: int) -> str:
    if state.step == BIDDING and state.subject == stack:
        return f"seat {state.leader} bids {state.bid}"
    if has_bit(state.sold, stack):
        for seat, player in enumerate(state.players[: rules.players]):
            if player.items[state.round] == stack:
                return f"seat {seat} paid {player.prices[state.round]}"
    return ""


def _buildings(canvas: Canvas, config: Config, rules: Rules, state: State, top: float) -> None:
    width = (_WIDTH + _GAP) / _PER_ROW - _GAP
    for place, (name, building) in enumerate(config.buildings.items()):
        row, column = divmod(place, _PER_ROW)
        x, y, tile = _MARGIN + column * (width + _GAP), top + row * (76 + _GAP), BUILDING + place
        canvas.box(x, y, width, 76, Paint.WHITE if state.supply[tile] else Paint.PANEL)
        canvas.text(x + width / 2, y + 12, name, size=12, anchor="middle", bold=True, fit=width - 6)
        canvas.text(x + 6, y + 39, mark(tile), bold=True)
        cells = next(iter(orientations(rules, tile).values()))
        _outline(canvas, cells, tile, x + 18, y + 23, width - 30, 32)
        left = f"{building.size}, {state.supply[tile]} left"
        canvas.text(x + width / 2, y + 66, left, size=11, anchor="middle", fit=width - 6)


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
    grid_width = (rules.grid.width + 1) * _CELL
    per_row = 2 if grid_width <= 200 else 1
    width = (_WIDTH + 2 * _GAP) / per_row - 2 * _GAP
    for number, player in enumerate(state.players[: rules.players]):
        if number % per_row == 0:
            top = canvas.bottom + 12
        x = _MARGIN + number % per_row * (width + 2 * _GAP)
        moving = state.step != OVER and state.mover == number
        canvas.box(x, top, width, 28, stroke=number, weight=4 if moving else 1)
        canvas.disc(x + 16, top + 14, 10, number, stroke=None, label=number)
        canvas.text(x + 33, top + 14, text.purse(number, player), bold=True, fit=width - 40)
        _grid(canvas, rules, player, x + _CELL - 4, top + 36)
        y, face_up = top + 44, seat in (None, number)
        for words, fill in _belongings(config, rules, player, face_up):
            y = 2 + canvas.paragraph(
                x + grid_width + 6, y, words, width - grid_width - 6, size=11, fill=fill
            )


def _belongings(
    config: Config, rules: Rules, player: Player, face_up: bool
) -> list[tuple[str, Paint]]:
    empty, price = player.holdings[EMPTY_CELLS], building_price(rules, player)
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


def _grid(canvas: Canvas, rules: Rules, player: Player, x: float, y: float) -> None:
    grid = rules.grid
    columns, rows = grid.width, grid.area // grid.width
    shunned = free_cells(rules, player) & ~room_for_buildings(rules, player)
    tiles, borders = list(player.tiles[: grid.area]), []
    for cell, tile in enumerate(tiles):
        row, column = divmod(cell, columns)
        left, top = x + column * _CELL, y + (rows - 1 - row) * _CELL
        if has_bit(grid.palazzo, cell):
            fill, label = Paint.MUTED, FILLED
        elif tile == BARE:
            fill, label = Paint.WHITE, "·" if has_bit(shunned, cell) else ""
        else:
            fill, label = _paint(tile), mark(tile)
        canvas.box(left, top, _CELL, _CELL, fill, weight=0.5, radius=0, label=label, size=11)
        if column and tiles[cell - 1] != tile:
            borders.append(((left, top), (left, top + _CELL)))
        if row and tiles[cell - columns] != tile:
            borders.append(((left, top + _CELL), (left + _CELL, top + _CELL)))
    for border in borders:
        canvas.line(*border, stroke=Paint.INK, weight=1.5)
    canvas.box(x, y, columns * _CELL, rows * _CELL, None, stroke=Paint.INK, weight=1.5, radius=0)
    for row in range(rows):
        canvas.text(x - 5, y + (rows - row - 0.5) * _CELL, row + 1, size=11, anchor="end")
    for column, letter in enumerate(ascii_lowercase[:columns]):
        canvas.text(x + (column + 0.5) * _CELL, y + rows * _CELL + 9, letter, anchor="middle")


def _tile_to_place(canvas: Canvas, config: Config, rules: Rules, tile: int) -> None:
    name = config.holdings[tile]
    _section(canvas, f"The {name}: place <orientation> <the cell under the ring>")
    top = canvas.bottom + 16
    for number, cells in orientations(rules, tile).items():
        columns, rows = extent(cells)
        side = min(_CELL, 84 / max(columns, rows))
        x = _MARGIN + number * _WIDTH / 8
        canvas.text(x, top, f"place {number}", bold=True)
        bottom = top + 12 + rows * side
        for column, row in cells:
            corner = (x + column * side, bottom - (row + 1) * side)
            canvas.box(*corner, side, side, _paint(tile), stroke=Paint.INK, radius=0)
        canvas.disc(x + side / 2, bottom - side / 2, side / 4)
