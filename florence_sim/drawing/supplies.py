"""What is for sale: the auction's stacks and the buildings."""

from florence_sim.faces import Cells, extent, mark, orientations
from florence_sim.records import (
    BIDDING,
    BUILDING,
    LANDSCAPE,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import Canvas, Paint, has_bit

_LANDSCAPES = (Paint.GREEN, Paint.SKY, Paint.YELLOW, Paint.PURPLE, Paint.BLUE, Paint.RED)
_GAP = 8


def tile_paint(tile: int) -> Paint:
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
        canvas.box(*corner, side, side, tile_paint(tile), stroke=Paint.INK, weight=0.6, radius=0)


def draw_stacks(
    canvas: Canvas,
    config: Config,
    rules: Rules,
    state: State,
    margin: float,
    top: float,
    per_row: int,
) -> None:
    """A box for each item. Where landscapes are one stack, the first shows its sale."""
    width = (canvas.width - 2 * margin + _GAP) / per_row - _GAP
    for item in range(rules.landscapes_end):
        name = config.holdings[item]
        stack = min(item, rules.stacks_end - 1)
        row, column = divmod(item, per_row)
        x, y = margin + column * (width + _GAP), top + row * (62 + _GAP)
        sale = _sale(rules, state, stack)
        contested = state.step == BIDDING and state.subject == stack
        ground = Paint.PANEL if (sale and not contested) or not state.supply[item] else Paint.WHITE
        edge = state.leader if contested else Paint.LINE
        canvas.box(x, y, width, 62, ground, stroke=edge, weight=4 if contested else 1)
        if state.supply[item]:
            canvas.target(x, y, width, 62, f"open {config.stacks[stack]}", f"choose {name}")
        if item >= LANDSCAPE:
            name = f"{name} ({mark(item)})"
            cells = next(iter(orientations(rules, item).values()))
            _outline(canvas, cells, item, x + width - 36, y + 21, 30, 20)
        canvas.text(x + 7, y + 13, name, bold=True, fit=width - 14)
        canvas.text(x + 7, y + 31, f"{state.supply[item]} left", size=12)
        sale = sale if item == stack else f"in {config.holdings[stack]}'s stack"
        canvas.text(x + 7, y + 50, sale, size=12, bold=contested, fit=width - 14)


def _sale(rules: Rules, state: State, stack: int) -> str:
    if state.step == BIDDING and state.subject == stack:
        return f"seat {state.leader} bids {state.bid}"
    if has_bit(state.sold, stack):
        for seat, player in enumerate(state.players[: rules.players]):
            if player.items[state.round] == stack:
                return f"seat {seat} paid {player.prices[state.round]}"
    return ""


def draw_buildings(
    canvas: Canvas,
    config: Config,
    rules: Rules,
    state: State,
    margin: float,
    top: float,
    per_row: int,
) -> None:
    width = (canvas.width - 2 * margin + _GAP) / per_row - _GAP
    for place, (name, building) in enumerate(config.buildings.items()):
        row, column = divmod(place, per_row)
        x = margin + column * (width + _GAP)
        y = top + row * (76 + _GAP)
        tile = BUILDING + place
        canvas.box(x, y, width, 76, Paint.WHITE if state.supply[tile] else Paint.PANEL)
        canvas.target(x, y, width, 76, f"build {name}")
        canvas.text(x + width / 2, y + 12, name, size=12, anchor="middle", bold=True, fit=width - 6)
        canvas.text(x + 6, y + 39, mark(tile), bold=True)
        cells = next(iter(orientations(rules, tile).values()))
        _outline(canvas, cells, tile, x + 18, y + 23, width - 30, 32)
        left = f"{building.size}, {state.supply[tile]} left"
        canvas.text(x + width / 2, y + 66, left, size=11, anchor="middle", fit=width - 6)
