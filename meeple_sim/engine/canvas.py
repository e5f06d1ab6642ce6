"""The surface on which a game draws a position, and the colours that it may use."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

_NOT_XML = re.compile("[^\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]|[\x85\u2028\u2029]")
SMALLEST_TYPE = 10  # in a panel, this is 11 pixels on a phone
_LINE_SPACING = 1.35
_FOOT = 6
_LENGTHS = ("width", "height", "r", "rx", "font-size", "textLength", "stroke-width")
DASH = 5
GAP = 4
# One position differs little from the next, so most of a picture has been drawn before.
_remembered = functools.lru_cache(maxsize=4096)


class Paint(Enum):
    """Okabe and Ito's colour-blind-safe hues, and neutrals. Still, never let one speak alone.

    A number in place of one is that seat's colour.
    """

    INK = "#1f2328"
    MUTED = "#5c6168"
    LINE = "#aaa69c"
    PANEL = "#ece8de"
    PAPER = "#faf8f2"
    WHITE = "#ffffff"
    YELLOW = "#f0e442"
    ORANGE = "#e69f00"
    RED = "#d55e00"
    PURPLE = "#cc79a7"
    SKY = "#56b4e9"
    BLUE = "#0072b2"
    GREEN = "#009e73"
    # Materials, for the look of a piece.
    SAND = "#f1e2bd"
    MEADOW = "#dfeccf"
    WATER = "#d5eaf5"
    WOOD = "#8a5a2b"
    WINE = "#8c1d40"
    BRONZE = "#e3b08a"
    SILVER = "#d3d7dc"
    GOLD = "#f5cf58"
    PLATINUM = "#d9cff2"


# After Paul Tol's schemes. All are dark, so that a seat's piece is not taken for a component.
SEAT_COLOURS = (
    "#332288",
    "#117733",
    "#aa3311",
    "#333333",
    "#aa4499",
    "#1b7c8c",
    "#77701a",
    "#882255",
)
_DARK = (Paint.INK, Paint.MUTED, Paint.RED, Paint.BLUE, Paint.GREEN, Paint.WOOD, Paint.WINE)

Fill = Paint | int | None  # a number is that seat's colour


@dataclass(frozen=True)
class Target:
    """A box on which a person may click to play one of these actions, if it is legal."""

    x: float
    y: float
    width: float
    height: float
    actions: tuple[str, ...]


@dataclass(frozen=True)
class Tiling:
    """A grid on which a person turns, flips and places a tile."""

    x: float
    y: float
    side: float  #: of a cell
    columns: int
    rows: int
    colour: str
    placements: Mapping[str, Sequence[tuple[int, int]]]  #: by action: (column, row from the top)


class _Mark(NamedTuple):
    element: Element  # shared between pictures, so never changed
    svg: str
    bottom: float


class Canvas:
    """A picture `width` units wide, which grows downwards to hold what is drawn on it.

    A box is placed by its top left corner, a disc by its centre, and text by its middle height.
    """

    def __init__(self, width: float = 900, *, column: int | None = None, zoom: float = 1) -> None:
        """A panel may name its `column` on a wide screen, and be shown `zoom` times as large."""
        self.width = width
        self.column = column
        self.zoom = zoom
        self.bottom = 0.0  # of all that is drawn so far
        self._marks: list[_Mark] = []
        # For play in the browser. Neither is part of the picture.
        self.targets: list[Target] = []
        self.tiling: Tiling | None = None

    @property
    def elements(self) -> list[Element]:
        return [mark.element for mark in self._marks]

    @property
    def height(self) -> int:
        """That of all that is drawn so far, with a margin."""
        return round(self.bottom) + _FOOT

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: Fill = Paint.WHITE,
        *,
        stroke: Fill = Paint.LINE,
        weight: float = 1,
        radius: float = 4,
        label: object = "",
        size: float = 12,
    ) -> None:
        """A rectangle, with `label` in its middle."""
        self._add(_rect(x, y, width, height, radius, fill, stroke, weight))
        self._label(x + width / 2, y + height / 2, label, size, fill, width - 3)

    def disc(
        self,
        x: float,
        y: float,
        radius: float,
        fill: Fill = Paint.WHITE,
        *,
        stroke: Fill = Paint.INK,
        label: object = "",
    ) -> None:
        """A circle, with `label` in its middle."""
        self._add(_circle(x, y, radius, fill, stroke))
        self._label(x, y, label, max(radius * 1.2, SMALLEST_TYPE), fill, radius * 1.8)

    def shape(
        self,
        x: float,
        y: float,
        outline: Sequence[Point],
        fill: Fill = Paint.WHITE,
        *,
        stroke: Fill = Paint.INK,
        label: object = "",
        scale: float = 1,
        weight: float = 1,
    ) -> None:
        """A polygon whose corners are measured from (x, y), where `label` goes."""
        corners = tuple((x + across * scale, y + down * scale) for across, down in outline)
        self._add(_path("polygon", corners, fill, stroke, weight, False))
        self._label(x, y, label, max(12 * scale, SMALLEST_TYPE), fill, None)

    def line(
        self, *points: Point, stroke: Fill = Paint.LINE, weight: float = 1, dashed: bool = False
    ) -> None:
        """Straight lines from each of the points to the next."""
        self._add(_path("polyline", tuple((x, y) for x, y in points), None, stroke, weight, dashed))

    def text(
        self,
        x: float,
        y: float,
        words: object,
        *,
        size: float = 13,
        fill: Fill = Paint.INK,
        anchor: Anchor = "start",
        bold: bool = False,
        fit: float | None = None,
    ) -> float:
        """One line, shrunk if need be to the width `fit`. Returns about how wide it is."""
        if not (content := str(words)):
            return 0
        mark, width = _text(x, y, content, size, fill, anchor, bold, fit)
        self._add(mark)
        return width

    def paragraph(
        self,
        x: float,
        y: float,
        words: str,
        width: float,
        *,
        size: float = 12,
        fill: Fill = Paint.INK,
    ) -> float:
        """Text wrapped to `width`. Returns the y of the line that would come next."""
        for line in _wrapped(words, width, size):
            self.text(x, y, line, size=size, fill=fill, fit=width)
            y += size * _LINE_SPACING
        return y

    def target(self, x: float, y: float, width: float, height: float, *actions: str) -> None:
        """Mark a box with the names of the actions that it stands for."""
        self.targets.append(Target(x, y, width, height, actions))

    def paste(self, other: "Canvas", x: float, y: float) -> None:
        """Copy another picture, at its zoom, with its top left corner at (x, y)."""
        for mark in other._marks:
            self._add(_moved(mark, x, y, other.zoom))

    def to_svg(self, title: str) -> str:
        """A self-contained picture with one element on each line. `title` is for screen readers."""
        width, height = _number(self.width), _number(self.height)
        svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
        svg.attrib |= {
            "width": width,
            "role": "img",
            "aria-label": _NOT_XML.sub(" ", title),
            "font-family": "Helvetica, Arial, sans-serif",
        }
        SubElement(svg, "rect", width=width, height=height, fill=Paint.PAPER.value).tail = "\n"
        svg.text = "\n"
        opening = tostring(svg, encoding="unicode").removesuffix("</svg>")
        return "".join([opening, *(mark.svg for mark in self._marks), "</svg>"])

    def _label(
        self, x: float, y: float, label: object, size: float, ground: Fill, fit: float | None
    ) -> None:
        if words := str(label):
            ink = Paint.WHITE if isinstance(ground, int) or ground in _DARK else Paint.INK
            self._add(_text(x, y, words, size, ink, "middle", True, fit)[0])

    def _add(self, mark: _Mark) -> None:
        self._marks.append(mark)
        self.bottom = max(self.bottom, mark.bottom)


def _mark(tag: str, bottom: float, text: str | None, /, **attributes: float | str) -> _Mark:
    element = Element(tag)
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value if isinstance(value, str) else _number(value))
    element.text = text
    element.tail = "\n"
    return _Mark(element, tostring(element, encoding="unicode"), bottom)


@_remembered
def _moved(mark: _Mark, x: float, y: float, zoom: float) -> _Mark:
    shifts = dict.fromkeys(_LENGTHS, 0.0) | {"x": x, "cx": x, "y": y, "cy": y}
    attributes: dict[str, float | str] = {
        name: shifts[name] + zoom * float(value) if name in shifts else value
        for name, value in mark.element.items()
    }
    if pairs := mark.element.get("points"):
        points = (map(float, pair.split(",")) for pair in pairs.split())
        attributes["points"] = _points((x + zoom * a, y + zoom * b) for a, b in points)
    return _mark(mark.element.tag, y + zoom * mark.bottom, mark.element.text, **attributes)


@_remembered
def _rect(
    x: float,
    y: float,
    width: float,
    height: float,
    radius: float,
    fill: Fill,
    stroke: Fill,
    weight: float,
) -> _Mark:
    style = _style(fill, stroke, weight)
    return _mark("rect", y + height, None, x=x, y=y, width=width, height=height, rx=radius, **style)


@_remembered
def _circle(x: float, y: float, radius: float, fill: Fill, stroke: Fill) -> _Mark:
    return _mark("circle", y + radius, None, cx=x, cy=y, r=radius, **_style(fill, stroke, 1))


@_remembered
def _path(
    tag: str, points: tuple[Point, ...], fill: Fill, stroke: Fill, weight: float, dashed: bool
) -> _Mark:
    style = _style(fill, stroke, weight) | ({"stroke_dasharray": f"{DASH} {GAP}"} if dashed else {})
    return _mark(tag, max(y for _, y in points), None, points=_points(points), **style)


@_remembered
def _text(
    x: float,
    y: float,
    words: str,
    size: float,
    fill: Fill,
    anchor: Anchor,
    bold: bool,
    fit: float | None,
) -> tuple[_Mark, float]:
    """With its width."""
    content = _NOT_XML.sub(" ", words)  # a line break would put one element on two lines
    extras: dict[str, float | str] = {"font_weight": "bold"} if bold else {}
    if anchor != "start":
        extras["text_anchor"] = anchor
    ems = _ems(content) * (1.08 if bold else 1)
    if fit is not None and ems * size > fit:
        size = max(fit / ems, min(size, SMALLEST_TYPE))
        extras |= {"textLength": fit, "lengthAdjust": "spacingAndGlyphs"}
    place = {"x": x, "y": y + 0.35 * size, "font_size": size}
    mark = _mark("text", y + size / 2, content, **place, fill=_colour(fill), **extras)
    return mark, ems * size if fit is None else min(ems * size, fit)


@_remembered
def _wrapped(words: str, width: float, size: float) -> tuple[str, ...]:
    lines: list[str] = []
    for word in words.split():
        if lines and _ems(f"{lines[-1]} {word}") * size <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return tuple(lines)


def _colour(fill: Fill) -> str:
    return "none" if fill is None else fill.value if isinstance(fill, Paint) else SEAT_COLOURS[fill]


def _style(fill: Fill, stroke: Fill, weight: float) -> dict[str, float | str]:
    style: dict[str, float | str] = {"fill": _colour(fill), "stroke": _colour(stroke)}
    return style if weight == 1 else style | {"stroke_width": weight}


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{_number(x)},{_number(y)}" for x, y in points)


@_remembered
def _ems(words: str) -> float:
    """A generous guess at the width of text, since the viewer chooses the font."""
    return sum(map(_letter_ems, words))


def _letter_ems(letter: str) -> float:
    if letter in " .,:;'!|()-fijlrtI":
        return 0.31
    if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF":
        return 0.92
    return 0.72 if letter.isupper() else 0.57
