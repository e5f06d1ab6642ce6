"""Florence's goods as icons, each about 20 units across and drawn about its centre."""

from florence_sim.faces import Cells, extent
from florence_sim.records import (
    BUILDER,
    BUILDING,
    FREEDOM,
    JESTER,
    LANDSCAPE,
    PRESTIGE,
    RECRUITING,
)
from meeple_sim.kit import Canvas, Paint

_LANDSCAPE_PAINTS = (Paint.GREEN, Paint.SKY, Paint.YELLOW, Paint.PURPLE, Paint.BLUE, Paint.RED)

# fmt: off
_CAP = ((-8, 8), (-7, 1), (-11, -2), (-7, -6), (-3, -1), (0, -10), (3, -1), (7, -6), (11, -2),
        (7, 1), (8, 8))
_HAMMER = ((-8, -9), (7, -9), (9, -3), (2, -3), (2, 10), (-2, 10), (-2, -3), (-8, -3))
_CROWN = ((-9, 7), (-10, -6), (-4, 0), (0, -9), (4, 0), (10, -6), (9, 7))
_ARROW = ((-10, -3), (1, -3), (1, -9), (10, 0), (1, 9), (1, 3), (-10, 3))
_TREE = ((0, -10), (6, -2), (3, -2), (8, 6), (2, 6), (2, 10), (-2, 10), (-2, 6), (-8, 6), (-3, -2),
         (-6, -2))
_DROP = ((0, -10), (6, 0), (7, 4), (4, 9), (-4, 9), (-7, 4), (-6, 0))
_TULIP = ((-6, -9), (-3, -5), (0, -10), (3, -5), (6, -9), (6, -2), (1, 2), (1, 6), (7, 3), (1, 10),
          (-1, 10), (-1, 2), (-6, -2))
_HOUSE = ((0, -10), (10, -2), (7, -2), (7, 9), (2, 9), (2, 2), (-2, 2), (-2, 9), (-7, 9), (-7, -2),
          (-10, -2))
_SAIL = ((0, -10), (8, 2), (1, 2), (1, 4), (10, 4), (6, 9), (-6, 9), (-10, 4), (0, 4))
_CANDLE = ((0, -11), (3, -6), (1, -3), (4, -3), (4, 7), (8, 7), (8, 10), (-8, 10), (-8, 7), (-4, 7),
           (-4, -3), (-1, -3), (-3, -6))
_SPEECH = ((-9, -8), (9, -8), (9, 4), (0, 4), (-6, 10), (-5, 4), (-9, 4))
_BANNER = ((-8, -9), (8, -9), (8, 9), (0, 4), (-8, 9))
_BUST = ((-3, -9), (3, -9), (5, -5), (3, 0), (9, 4), (9, 9), (-9, 9), (-9, 4), (-3, 0), (-5, -5))
_PLUS = ((-3, -9), (3, -9), (3, -3), (9, -3), (9, 3), (3, 3), (3, 9), (-3, 9), (-3, 3), (-9, 3),
         (-9, -3), (-3, -3))
# fmt: on

_ITEMS = {
    JESTER: (_CAP, Paint.RED),
    BUILDER: (_HAMMER, Paint.WOOD),
    PRESTIGE: (_CROWN, Paint.GOLD),
    RECRUITING: (_ARROW, Paint.PURPLE),
}
# A rules file may name others, which get a plain banner.
_BY_NAME = {
    "forest": _TREE,
    "lake": _DROP,
    "park": _TULIP,
    "travel": _SAIL,
    "religion": _CANDLE,
    "opinion": _SPEECH,
}
_CARDS = ((_BUST, Paint.WOOD), (_PLUS, Paint.GREEN), (_CROWN, Paint.GOLD))  # by deck


def tile_paint(tile: int) -> Paint:
    return Paint.BRONZE if tile >= BUILDING else _LANDSCAPE_PAINTS[tile - LANDSCAPE]


def good(canvas: Canvas, x: float, y: float, number: int, name: str, scale: float = 1) -> None:
    if number in _ITEMS:
        outline, paint = _ITEMS[number]
    elif number >= FREEDOM:
        outline, paint = _BY_NAME.get(name, _BANNER), Paint.PLATINUM
    else:
        outline = _HOUSE if number >= BUILDING else _BY_NAME.get(name, _BANNER)
        paint = tile_paint(number)
    canvas.shape(x, y, outline, paint, scale=scale, weight=0.7)


def card(canvas: Canvas, x: float, y: float, deck: int, scale: float = 1) -> None:
    outline, paint = _CARDS[deck]
    canvas.shape(x, y, outline, paint, scale=scale, weight=0.7)


def florin(canvas: Canvas, x: float, y: float) -> None:
    canvas.disc(x, y, 8, Paint.GOLD, stroke=Paint.WOOD, label="ƒ")


def tile(canvas: Canvas, x: float, y: float, cells: Cells, number: int, size: float) -> None:
    """Its outline, no more than `size` across."""
    columns, rows = extent(cells)
    side = min(10, size / max(columns, rows))
    left = x - columns * side / 2
    bottom = y + rows * side / 2
    for column, row in cells:
        corner = (left + column * side, bottom - (row + 1) * side)
        canvas.box(*corner, side, side, tile_paint(number), stroke=Paint.INK, weight=0.6, radius=0)
