"""A player's grid and belongings."""

from string import ascii_lowercase

from florence_sim.drawing import icons
from florence_sim.faces import noun, orientations
from florence_sim.grid import free_cells, room_for_buildings
from florence_sim.outlines import cell_names
from florence_sim.records import (
    BARE,
    BUILDING,
    DECK_NAMES,
    FREEDOM,
    GOODS,
    LANDSCAPE,
    NONE,
    OVER,
    PLACING,
    PRESTIGE,
    PROFESSION_DECK,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import (
    PANEL_WIDTH,
    Canvas,
    Paint,
    PlayerNames,
    Tiling,
    count_bits,
    counted,
    has_bit,
    members_of,
)

_MARGIN = 5
_OWN_GRID = 203  # across
_RIVALS_GRID = 98
_LEAST_NAMED_CELL = 20


def draw_own(
    config: Config, rules: Rules, state: State, seat: int, names: PlayerNames, labelled: bool
) -> Canvas:
    """If it is `labelled`, the rows and columns have the names that the actions give them."""
    canvas = Canvas(PANEL_WIDTH, column=1)
    player = state.players[seat]
    columns = rules.grid.width
    rows = rules.grid.area // columns
    side = _OWN_GRID / max(columns, rows)
    x = _MARGIN + 9 * labelled
    y = 34
    _purse(canvas, state, seat, names, _MARGIN)
    _grid(canvas, config, rules, player, x, y, side)
    if state.step == PLACING and state.mover == seat:
        canvas.tiling = _tiling(rules, state.subject, x, y, side)
    for row in range(rows * labelled):
        canvas.text(x - 2, y + (rows - row - 0.5) * side, row + 1, size=10, anchor="end")
    for column, letter in enumerate(ascii_lowercase[: columns * labelled]):
        canvas.text(
            x + (column + 0.5) * side, y + rows * side + 7, letter, size=10, anchor="middle"
        )
    left = x + _OWN_GRID + 8
    at = y + 9
    for good in _goods(player, buildings=side < _LEAST_NAMED_CELL):
        name = config.holdings[good]
        count = player.holdings[good]
        icons.good(canvas, left + 9, at, good, name, 0.8)
        words = counted(count, noun(name)) if good < BUILDING else name
        canvas.text(left + 22, at, words, size=12, fit=PANEL_WIDTH - left - 26)
        at += 20
    _works(canvas, config, player, left, at, [])
    if free_cells(rules, player) & ~room_for_buildings(rules, player):
        words = "No new building may cover a dotted cell."
        canvas.text(_MARGIN, canvas.bottom + 9, words, size=11, fill=Paint.MUTED)
    return canvas


def draw_rival(config: Config, rules: Rules, state: State, seat: int, names: PlayerNames) -> Canvas:
    """Of its hand, only what everyone knows."""
    canvas = Canvas(PANEL_WIDTH, column=2)
    player = state.players[seat]
    left = _MARGIN + _RIVALS_GRID + 8
    side = _RIVALS_GRID / max(rules.grid.width, rules.grid.area // rules.grid.width)
    _grid(canvas, config, rules, player, _MARGIN, 4, side)
    _purse(canvas, state, seat, names, left)
    x = left + 8.0
    y = 41.0
    for good in _goods(player, buildings=False):
        if x > PANEL_WIDTH - 24:
            x = left + 8
            y += 19
        icons.good(canvas, x, y, good, config.holdings[good], 0.75)
        x += 20 if good >= FREEDOM else 23 + canvas.text(x + 10, y, player.holdings[good], size=11)
    held = [
        counted(count_bits(cards), f"{name} card")
        for name, cards in zip(DECK_NAMES, player.cards, strict=True)
        if cards
    ]
    built = [config.holdings[good] for good in range(BUILDING, FREEDOM) if player.holdings[good]]
    recruited = [config.decks[PROFESSION_DECK][card] for card in members_of(player.shown)]
    notes = {"Built": built, "Holds": held, "Recruited": recruited}
    lines = [f"{title}: {', '.join(items)}." for title, items in notes.items() if items]
    _works(canvas, config, player, left, y + 17, lines)
    return canvas


def _goods(player: Player, buildings: bool) -> list[int]:
    """Prestige cards are left out, since they lie with the other cards."""
    return [
        good
        for good in range(GOODS)
        if player.holdings[good]
        and good != PRESTIGE
        and (buildings or not BUILDING <= good < FREEDOM)
    ]


def _works(
    canvas: Canvas, config: Config, player: Player, x: float, y: float, before: list[str]
) -> None:
    table = [config.decks[PROFESSION_DECK][card] for card in members_of(player.table)]
    if away := player.holdings[WORKS] - len(table):
        table.append(counted(away, "recruiting card"))
    works = [f"Works: {', '.join(table)}."] * bool(table)
    canvas.paragraph(x, y, " ".join([*before, *works]), PANEL_WIDTH - _MARGIN - x, size=11)


def _purse(canvas: Canvas, state: State, seat: int, names: PlayerNames, x: float) -> None:
    player = state.players[seat]
    is_moving = state.step != OVER and state.mover == seat
    width = PANEL_WIDTH - _MARGIN - x
    canvas.box(x, 3, width, 25, stroke=seat, weight=3 if is_moving else 1)
    canvas.disc(x + 13, 15.5, 9, seat, stroke=None, label=names.initial(seat))
    icons.florin(canvas, x + 36, 15.5)
    best = f" · best work {player.best_work}" * (player.best_work != NONE)
    words = f"{player.florins:,} · {counted(player.points, 'point')}{best}"
    canvas.text(x + 48, 15.5, words, size=11.5, bold=True, fit=width - 52)


def _grid(
    canvas: Canvas, config: Config, rules: Rules, player: Player, x: float, y: float, side: float
) -> None:
    grid = rules.grid
    columns = grid.width
    rows = grid.area // columns
    shunned = free_cells(rules, player) & ~room_for_buildings(rules, player)
    tiles = list(player.tiles[: grid.area])
    corners = [
        (x + cell % columns * side, y + (rows - 1 - cell // columns) * side)
        for cell in range(grid.area)
    ]
    borders = []
    for cell, (tile, (left, top)) in enumerate(zip(tiles, corners, strict=True)):
        fill = Paint.MEADOW if tile == BARE else icons.tile_paint(tile)
        fill = Paint.WOOD if has_bit(grid.palazzo, cell) else fill
        edge = Paint.WHITE if fill == Paint.MEADOW else fill
        canvas.box(left, top, side, side, fill, stroke=edge, weight=0.6, radius=0)
        middle = (left + side / 2, top + side / 2)
        if has_bit(shunned, cell):
            canvas.disc(*middle, side / 14, Paint.MUTED, stroke=None)
        elif LANDSCAPE <= tile < BUILDING:
            icons.good(canvas, *middle, tile, config.holdings[tile], side / 30)
        if cell % columns and tiles[cell - 1] != tile:
            borders.append(((left, top), (left, top + side)))
        if cell >= columns and tiles[cell - columns] != tile:
            borders.append(((left, top + side), (left + side, top + side)))
    for border in borders:
        canvas.line(*border, stroke=Paint.INK, weight=side / 20)
    canvas.box(x, y, columns * side, rows * side, None, stroke=Paint.INK, radius=0)
    if side < _LEAST_NAMED_CELL:
        return
    for tile in sorted({tile for tile in tiles if tile >= BUILDING}):
        cells = [corner for corner, each in zip(corners, tiles, strict=True) if each == tile]
        _name(canvas, config.holdings[tile], cells, side, Paint.INK)
    if palazzo := [corners[cell] for cell in members_of(grid.palazzo)]:
        _name(canvas, "palazzo", palazzo, side, Paint.WHITE)


def _name(
    canvas: Canvas, name: str, corners: list[tuple[float, float]], side: float, ink: Paint
) -> None:
    """Across the tile's longest row."""
    tops = [top for _, top in corners]
    row = max(tops, key=tops.count)
    lefts = [left for left, top in corners if top == row]
    middle = (min(lefts) + max(lefts) + side) / 2
    fit = max(len(lefts), 1.5) * side - 2
    canvas.text(middle, row + side / 2, name.title(), size=11, anchor="middle", fill=ink, fit=fit)


def _tiling(rules: Rules, tile: int, x: float, y: float, side: float) -> Tiling:
    columns = rules.grid.width
    rows = rules.grid.area // columns
    placements = {
        f"place {number} {name}": [
            (corner % columns + across, rows - 1 - corner // columns - up) for across, up in cells
        ]
        for number, cells in orientations(rules, tile).items()
        for corner, name in enumerate(cell_names(rules.grid))
    }
    return Tiling(x, y, side, columns, rows, icons.tile_paint(tile).value, placements)
