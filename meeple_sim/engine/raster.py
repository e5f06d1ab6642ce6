"""A canvas as pixels. It knows only the elements that `Canvas` makes."""

import itertools
import math
from pathlib import Path
from xml.etree.ElementTree import Element

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from meeple_sim.engine.canvas import DASH, GAP, Canvas, Paint, Point

_OVERSAMPLING = 2  # Pillow does not smooth the edges of shapes
_NARROWING = 0.9  # DejaVu is wider than the faces that a canvas is laid out for
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


def load_font(face: str, size: float) -> ImageFont.FreeTypeFont:
    """One of the faces that come with Matplotlib, so that every machine draws alike."""
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{face}.ttf")
    return ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)


def rasterise(canvas: Canvas, width: int, height: int) -> Image.Image:
    """The whole canvas, as large as fits, at the top of the frame and centred across it."""
    image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), Paint.PAPER.value)
    scale = min(image.width / canvas.width, image.height / canvas.height)
    painter = _Painter(image, scale, left=(image.width - canvas.width * scale) / 2)
    for element in canvas.elements:
        getattr(painter, element.tag)(element)
    return image.reduce(_OVERSAMPLING)


class _Painter:
    """A method for each SVG tag."""

    def __init__(self, image: Image.Image, scale: float, left: float) -> None:
        self._draw = ImageDraw.Draw(image)
        self._scale = scale
        self._left = left
        self._fonts: dict[tuple[str, int], ImageFont.FreeTypeFont] = {}

    def rect(self, element: Element) -> None:
        x, y = self._place(element, "x", "y")
        width, height, radius = (self._length(element, key) for key in ("width", "height", "rx"))
        if min(width, height) > 0:
            corners = (round(x), round(y), round(x + width), round(y + height))
            self._draw.rounded_rectangle(corners, radius, *self._style(element))

    def circle(self, element: Element) -> None:
        x, y = self._place(element, "cx", "cy")
        radius = self._length(element, "r")
        self._draw.ellipse((x - radius, y - radius, x + radius, y + radius), *self._style(element))

    def polygon(self, element: Element) -> None:
        corners = self._points(element)
        fill, stroke, weight = self._style(element)
        if fill:
            self._draw.polygon(corners, fill)
        if stroke:  # Pillow's own wide outline costs two whole images
            self._draw.line([*corners, corners[0]], stroke, weight)

    def polyline(self, element: Element) -> None:
        points = self._points(element)
        _, stroke, weight = self._style(element)
        dashed = "stroke-dasharray" in element.attrib
        for stretch in self._dashes(points) if dashed else [points]:
            if stroke:
                self._draw.line(stretch, stroke, weight, joint="curve")

    def text(self, element: Element) -> None:
        words = element.text or ""
        size = self._length(element, "font-size") * _NARROWING
        face = "DejaVuSans-Bold" if "font-weight" in element.attrib else "DejaVuSans"
        if "textLength" in element.attrib:
            width = max(self._font(face, size).getlength(words), 1)
            size *= min(self._length(element, "textLength") / width, 1)
        self._draw.text(
            self._place(element, "x", "y"),
            words,
            self._style(element)[0],
            self._font(face, size),
            _ANCHORS[element.get("text-anchor", "start")],
        )

    def _font(self, face: str, size: float) -> ImageFont.FreeTypeFont:
        if (key := (face, max(int(size), 1))) not in self._fonts:
            self._fonts[key] = load_font(*key)
        return self._fonts[key]

    def _dashes(self, points: list[Point]) -> list[list[Point]]:
        dashes = []
        for (x, y), (to_x, to_y) in itertools.pairwise(points):
            length = math.hypot(to_x - x, to_y - y) / self._scale
            for start in range(0, math.ceil(length), DASH + GAP):
                shares = (start / length, min((start + DASH) / length, 1))
                dashes.append([(x + (to_x - x) * s, y + (to_y - y) * s) for s in shares])
        return dashes

    def _length(self, element: Element, key: str) -> float:
        return float(element.attrib[key]) * self._scale

    def _place(self, element: Element, across: str, down: str) -> Point:
        return self._left + self._length(element, across), self._length(element, down)

    def _points(self, element: Element) -> list[Point]:
        pairs = (map(float, pair.split(",")) for pair in element.attrib["points"].split())
        return [(self._left + x * self._scale, y * self._scale) for x, y in pairs]

    def _style(self, element: Element) -> tuple[str | None, str | None, int]:
        fill, stroke = (element.get(key, "none") for key in ("fill", "stroke"))
        weight = max(round(float(element.get("stroke-width", 1)) * self._scale), 1)
        return None if fill == "none" else fill, None if stroke == "none" else stroke, weight
