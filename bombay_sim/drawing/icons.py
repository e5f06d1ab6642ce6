"""Bombay's pieces, each drawn about its centre."""

from bombay_sim.records import CITY_TOKEN, CLIENT_TOKEN, RUPEES_TOKEN, Rules
from meeple_sim.kit import Canvas, Paint

_SILK = (Paint.YELLOW, Paint.PURPLE, Paint.SKY, Paint.ORANGE)

# fmt: off
_ELEPHANT = (
    (-11, -4), (-8, -9), (3, -9), (6, -12), (11, -11), (13, -6), (13, 6), (15, 8), (11, 9),
    (10, 0), (7, 2), (7, 11), (2, 11), (2, 7), (-5, 7), (-5, 11), (-10, 11),
)
_PALACE = (
    (-11, 10), (-11, -7), (-9.5, -11), (-8, -7), (-8, -3), (-6, -3), (-6, -8), (-3, -11), (0, -15),
    (3, -11), (6, -8), (6, -3), (8, -3), (8, -7), (9.5, -11), (11, -7), (11, 10),
)
_STAR = (
    (0, -10), (2.9, -4), (9.5, -3.1), (4.8, 1.5), (5.9, 8.1), (0, 5), (-5.9, 8.1), (-4.8, 1.5),
    (-9.5, -3.1), (-2.9, -4),
)
# A weave for each colour of silk, so that colour never speaks alone.
_WEAVES = (
    ((-2, -2), (2, -2), (2, 2), (-2, 2)),
    ((0, -4), (4, 0), (0, 4), (-4, 0)),
    ((-4.5, 0), (-2, -2.5), (2, 0), (4.5, -2), (4.5, 0.5), (2, 2.5), (-2, 0), (-4.5, 2.5)),
    ((0, -3.5), (4, 3), (-4, 3)),
)
# fmt: on
_SHOULDERS = ((-4.5, 6), (-4, 1), (0, -1), (4, 1), (4.5, 6))
_HILLS = ((-17, 8), (-7, -10), (0, 0), (6, -6), (17, 8))
_AWNING = ((-15, 0), (0, -9), (15, 0))
_FRONDS = ((0, -3), (-9, 0), (-5, -6), (-8, -10), (0, -7), (8, -10), (5, -6), (9, 0))


def bale(canvas: Canvas, x: float, y: float, colour: int, side: float = 18) -> None:
    half = side / 2
    canvas.box(
        x - half, y - half, side, side, _SILK[colour], stroke=Paint.INK, weight=0.6, radius=3
    )
    canvas.shape(x, y, _WEAVES[colour], Paint.INK, stroke=None, scale=side / 15)


def rupees(canvas: Canvas, x: float, y: float, amount: object, radius: float = 9) -> None:
    canvas.disc(x, y, radius, Paint.GOLD, stroke=Paint.WOOD, label=amount)


def client(canvas: Canvas, x: float, y: float, scale: float = 1) -> None:
    canvas.shape(x, y, _SHOULDERS, Paint.BLUE, stroke=None, scale=scale)
    canvas.disc(x, y - 3.5 * scale, 2.6 * scale, Paint.BLUE, stroke=None)


def city_token(canvas: Canvas, x: float, y: float, scale: float = 1) -> None:
    canvas.shape(x, y, _STAR, Paint.RED, stroke=Paint.WHITE, scale=scale, weight=0.5)


def elephant(canvas: Canvas, x: float, y: float, seat: int, initial: str, scale: float) -> None:
    canvas.shape(x, y, _ELEPHANT, seat, stroke=Paint.WHITE, label=initial, scale=scale, weight=0.7)


def palace(canvas: Canvas, x: float, y: float, seat: int, initial: str, scale: float) -> None:
    canvas.shape(x, y, _PALACE, seat, stroke=Paint.WHITE, label=initial, scale=scale, weight=0.7)


def hill(canvas: Canvas, x: float, y: float) -> None:
    canvas.shape(x, y, _HILLS, Paint.WOOD, stroke=None)


def palm(canvas: Canvas, x: float, y: float) -> None:
    canvas.line((x + 1, y + 9), (x, y - 4), stroke=Paint.WOOD, weight=2)
    canvas.shape(x, y, _FRONDS, Paint.GREEN, stroke=None)


def post(canvas: Canvas, x: float, y: float, colour: int) -> None:
    canvas.shape(x, y - 7, _AWNING, Paint.WOOD, stroke=None)
    bale(canvas, x, y + 3, colour)


def bonus(canvas: Canvas, rules: Rules, x: float, y: float, token: int) -> None:
    if token == CITY_TOKEN:
        city_token(canvas, x, y, 1.2)
    elif token == RUPEES_TOKEN:
        rupees(canvas, x, y, rules.bonus.rupees, 10)
    elif token == CLIENT_TOKEN:
        client(canvas, x + 6, y, 1.5)
        canvas.text(x - 2, y, f"+{rules.bonus.clients}", size=10, anchor="end", bold=True)
    else:
        canvas.box(x - 12, y - 9, 24, 18, stroke=Paint.INK, weight=0.6, radius=3)
        canvas.text(x, y, "free", size=10, anchor="middle")
