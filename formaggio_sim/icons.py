"""Formaggio's goods as icons, each about 20 units across and drawn about its centre."""

from formaggio_sim.records import AGE_NAMES
from meeple_sim.kit import Canvas, Paint, PlayerNames

AGE_PAINTS = dict(
    zip(AGE_NAMES, (Paint.BRONZE, Paint.SILVER, Paint.GOLD, Paint.PLATINUM), strict=True)
)

# fmt: off
_WEDGE = ((-11, 7), (-11, 0), (6, -8), (10, -5), (11, 0), (11, 7))
_WHEEL = ((-10, -3), (10, -3), (10, 4), (6, 6.5), (0, 7.3), (-6, 6.5), (-10, 4))
_WHEEL_TOP = ((-10, -3), (-7, -6), (0, -7.2), (7, -6), (10, -3), (7, 0), (0, 1), (-7, 0))
_BLOCK = ((-9, 7), (-9, -3), (-5, -7), (10, -7), (10, 3), (6, 7))
_COW = ((-10, -9), (-5, -6), (5, -6), (10, -9), (8, -3), (6, -2), (5, 6), (3, 9), (-3, 9), (-5, 6),
        (-6, -2), (-8, -3))
_SHED = ((0, -9), (10, -2), (8, -2), (8, 8), (3, 8), (3, 1), (-3, 1), (-3, 8), (-8, 8), (-8, -2),
         (-10, -2))
_NOTE = ((-7, -9), (3, -9), (7, -5), (7, 9), (-7, 9))
_LEAF = ((0, -5), (2, -10), (7, -10), (4, -6))
_JAR = ((-5, -8), (5, -8), (5, -5), (7, -3), (7, 8), (-7, 8), (-7, -3), (-5, -5))
_GOBLET = ((-7, -9), (7, -9), (7, -2), (1, 3), (1, 7), (5, 9), (-5, 9), (-1, 7), (-1, 3), (-7, -2))
_FLUTE = ((-4, -10), (4, -10), (3, 1), (1, 3), (1, 7), (4, 9), (-4, 9), (-1, 7), (-1, 3), (-3, 1))
_STAR = ((0, -10), (2.9, -4), (9.5, -3.1), (4.8, 1.5), (5.9, 8.1), (0, 5), (-5.9, 8.1), (-4.8, 1.5),
         (-9.5, -3.1), (-2.9, -4))
_BOTTLE = ((-1.5, -10), (1.5, -10), (1.5, -5), (4, -2), (4, 10), (-4, 10), (-4, -2), (-1.5, -5))
_FLAG = ((-5, 10), (-5, -10), (9, -5), (-3, 0), (-3, 10))
# fmt: on

_WINES = {"red": (_GOBLET, Paint.WINE), "white": (_FLUTE, Paint.WHITE), "wild": (_STAR, Paint.SKY)}
_RESOURCES = {
    "livestock": (_COW, Paint.WHITE),
    "orders": (_NOTE, Paint.SAND),
    "structures": (_SHED, Paint.WOOD),
    "jam": (_JAR, Paint.PURPLE),
}


def cheese(canvas: Canvas, x: float, y: float, kind: str, scale: float = 1) -> None:
    """A soft wheel, a hard wedge with holes, or a blue block with veins."""
    if kind == "soft":
        canvas.shape(x, y, _WHEEL, Paint.WHITE, scale=scale, weight=0.8)
        canvas.shape(x, y, _WHEEL_TOP, Paint.PAPER, scale=scale, weight=0.6)
    elif kind == "hard":
        canvas.shape(x, y, _WEDGE, Paint.YELLOW, scale=scale, weight=0.8)
        for across, down in ((-4, 3), (5, 0)):
            canvas.disc(x + across * scale, y + down * scale, 2 * scale, Paint.ORANGE, stroke=None)
    else:
        canvas.shape(x, y, _BLOCK, Paint.SKY, scale=scale, weight=0.8)
        vein = ((-6, 3), (-2, -2), (1, 3), (6, -3))
        canvas.line(*((x + a * scale, y + b * scale) for a, b in vein), stroke=Paint.INK)


def age(canvas: Canvas, x: float, y: float, name: str) -> None:
    """One pip for bronze, and up to four for platinum."""
    pips = AGE_NAMES.index(name) + 1
    for pip in range(pips):
        canvas.disc(x + 6 * pip - 3 * (pips - 1), y, 2.2, Paint.INK, stroke=None)


def good(canvas: Canvas, x: float, y: float, name: str, scale: float = 1) -> None:
    """A resource, or jam."""
    if name == "fruit":
        canvas.disc(x, y + 2 * scale, 7 * scale, Paint.RED, stroke=None)
        canvas.shape(x, y, _LEAF, Paint.GREEN, stroke=None, scale=scale)
        return
    outline, paint = _RESOURCES[name]
    canvas.shape(x, y, outline, paint, scale=scale, weight=0.7)
    if name == "livestock":
        canvas.disc(x, y + 5.5 * scale, 3.3 * scale, Paint.PURPLE, stroke=None)
        for eye in (-2.5, 2.5):
            canvas.disc(x + eye * scale, y - 1.5 * scale, scale, Paint.INK, stroke=None)
    elif name == "orders":
        for down in (-3, 1, 5):
            ends = ((x + across * scale, y + down * scale) for across in (-4, 4))
            canvas.line(*ends, stroke=Paint.INK, weight=0.7)


def wine(canvas: Canvas, x: float, y: float, name: str, scale: float = 1) -> None:
    outline, paint = _WINES[name]
    canvas.shape(x, y, outline, paint, scale=scale, weight=0.6)


def bottle(canvas: Canvas, x: float, y: float, scale: float = 1) -> None:
    canvas.shape(x, y, _BOTTLE, Paint.GREEN, stroke=None, scale=scale)


def flag(canvas: Canvas, x: float, y: float, scale: float = 1) -> None:
    canvas.shape(x, y, _FLAG, Paint.RED, stroke=None, scale=scale)


def token(canvas: Canvas, x: float, y: float, seat: int, label: str, scale: float = 1) -> None:
    """A player's own cheese."""
    canvas.shape(x, y, _WEDGE, seat, stroke=Paint.WHITE, scale=scale)
    canvas.text(x + 2 * scale, y + scale, label, size=12, fill=Paint.WHITE, anchor="middle")


def chip(canvas: Canvas, x: float, y: float, seat: int, names: PlayerNames) -> None:
    canvas.disc(x, y, 8, seat, stroke=None, label=names.initial(seat))
