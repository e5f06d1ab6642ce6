"""The surface on which a game draws a position, and the colours that it may use."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

_NOT_XML = re.compile("[^\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]|[\x85\u2028\u2029]")
_SMALLEST_TYPE = 9
_LINE_SPACING = 1.35
_FOOT = 14
DASH, GAP = 5, 4


class Paint(Enum):
    """Okabe and Ito's colour-blind-safe hues, and neutrals. Still, never let one speak alone."""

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
_DARK = (Paint.INK, Paint.MUTED, Paint.RED, Paint.BLUE, Paint.GREEN)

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
    side: float  # of a cell
    columns: int
    rows: int
    colour: str
    placements: Mapping[str, Sequence[tuple[int, int]]]  # by action: (column, row from the top)


class Canvas:
    """A picture `width` units wide, which grows downwards to hold what is drawn on it.

    A box is placed by its top left corner, a disc by its centre, and text by its middle height.
    """

    def __init__(self, width: float = 900) -> None:
        self.width = width
        self.bottom = 0.0  # of all that is drawn so far
        self.elements: list[Element] = []
        # For a table in the browser. Neither is part of the picture.
        self.targets: list[Target] = []
        self.tiling: Tiling | None = None

    @property
    def height(self) -> int:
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
        style = _style(fill, stroke, weight)
        self._add("rect", y + height, x=x, y=y, width=width, height=height, rx=radius, **style)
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
        self._add("circle", y + radius, cx=x, cy=y, r=radius, **_style(fill, stroke, 1))
        self._label(x, y, label, radius * 1.3, fill, radius * 1.8)

    def shape(
        self,
        x: float,
        y: float,
        outline: Sequence[Point],
        fill: Fill = Paint.WHITE,
        *,
        stroke: Fill = Paint.INK,
        label: object = "",
    ) -> None:
        """A polygon whose corners are measured from (x, y), where `label` goes."""
        corners = [(x + across, y + down) for across, down in outline]
        bottom = max(down for _, down in corners)
        self._add("polygon", bottom, points=_points(corners), **_style(fill, stroke, 1))
        self._label(x, y, label, 12, fill, None)

    def line(
        self, *points: Point, stroke: Fill = Paint.LINE, weight: float = 1, dashed: bool = False
    ) -> None:
        style = _style(None, stroke, weight) | (
            {"stroke_dasharray": f"{DASH} {GAP}"} if dashed else {}
        )
        self._add("polyline", max(y for _, y in points), points=_points(points), **style)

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
        # A line break would break the promise of one element to a line.
        if not (content := _NOT_XML.sub(" ", str(words))):
            return 0
        extras: dict[str, float | str] = {"font_weight": "bold"} if bold else {}
        if anchor != "start":
            extras["text_anchor"] = anchor
        ems = _ems(content) * (1.08 if bold else 1)
        if fit is not None and ems * size > fit:
            size = max(fit / ems, min(size, _SMALLEST_TYPE))
            extras |= {"textLength": fit, "lengthAdjust": "spacingAndGlyphs"}
        place = {"x": x, "y": y + 0.35 * size, "font_size": size}
        self._add("text", y + size / 2, **place, fill=_colour(fill), **extras).text = content
        return ems * size if fit is None else min(ems * size, fit)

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
        lines: list[str] = []
        for word in words.split():
            if lines and _ems(f"{lines[-1]} {word}") * size <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        for line in lines:
            self.text(x, y, line, size=size, fill=fill, fit=width)
            y += size * _LINE_SPACING
        return y

    def target(self, x: float, y: float, width: float, height: float, *actions: str) -> None:
        """Mark a box with the names of the actions that it stands for."""
        self.targets.append(Target(x, y, width, height, actions))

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
        svg.extend(self.elements)
        return tostring(svg, encoding="unicode")

    def _label(
        self, x: float, y: float, label: object, size: float, ground: Fill, fit: float | None
    ) -> None:
        ink = Paint.WHITE if isinstance(ground, int) or ground in _DARK else Paint.INK
        self.text(x, y, label, size=size, fill=ink, anchor="middle", bold=True, fit=fit)

    def _add(self, tag: str, bottom: float, **attributes: float | str) -> Element:
        element = Element(tag)
        for name, value in attributes.items():
            element.set(name.replace("_", "-"), value if isinstance(value, str) else _number(value))
        element.tail = "\n"
        self.elements.append(element)
        self.bottom = max(self.bottom, bottom)
        return element


def _colour(fill: Fill) -> str:
    return "none" if fill is None else fill.value if isinstance(fill, Paint) else SEAT_COLOURS[fill]


def _style(fill: Fill, stroke: Fill, weight: float) -> dict[str, float | str]:
    style: dict[str, float | str] = {"fill": _colour(fill), "stroke": _colour(stroke)}
    return style if weight == 1 else style | {"stroke_width": weight}


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{_number(x)},{_number(y)}" for x, y in points)


def _ems(words: str) -> float:
    """A generous guess at the width of text, since the viewer chooses the font."""
    return sum(map(_letter_ems, words))


def _letter_ems(letter: str) -> float:
    if letter in " .,:;'!|()-fijlrtI":
        return 0.31
    if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF":
        return 0.92
    return 0.72 if letter.isupper() else 0.57
