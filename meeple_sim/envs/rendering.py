"""A seat's view as text, or as a picture whose size never changes, as video recorders need."""

import itertools
import sys
import textwrap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim.envs.options import RENDER_MODES
from meeple_sim.state import State

Frame = str | NDArray[np.uint8]

WIDTH, HEIGHT = 1280, 960
_MARGIN = 12
_FONT_SIZES = range(16, 3, -1)
_FRAMES_PER_SECOND = 2


def render_metadata() -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": _FRAMES_PER_SECOND}


def render(state: State, seat: int, mode: str) -> Frame | None:
    if mode == "rgb_array" and state.game.definition.pictures.draw:
        from meeple_sim.engine.raster import rasterise

        return np.array(rasterise(state.position.draw(seat), WIDTH, HEIGHT))
    text = state.describe(seat)
    if mode == "human":
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), end="\n\n")
        return None
    return text if mode == "ansi" else picture(text)


def picture(text: str) -> NDArray[np.uint8]:
    """`text` in black on white, in one or two columns of the largest type at which it all fits."""
    from PIL import Image, ImageDraw

    from meeple_sim.engine.raster import load_font

    for size, columns in itertools.product(_FONT_SIZES, (1, 2)):
        font = load_font("DejaVuSansMono", size)
        line_height = sum(font.getmetrics())
        column_width = (WIDTH - _MARGIN) // columns
        lines = _wrapped(text, int((column_width - _MARGIN) / font.getlength("m")))
        rows = (HEIGHT - 2 * _MARGIN) // line_height
        if len(lines) <= rows * columns:
            break
    image = Image.new("RGB", (WIDTH, HEIGHT), "white")
    canvas = ImageDraw.Draw(image)
    for number, line in enumerate(lines):
        column, row = divmod(number, rows)
        corner = (_MARGIN + column * column_width, _MARGIN + row * line_height)
        canvas.text(corner, line, "black", font)
    return np.array(image)


def _wrapped(text: str, width: int) -> list[str]:
    wrapper = textwrap.TextWrapper(width, subsequent_indent="    ")
    return [part for line in text.splitlines() for part in wrapper.wrap(line) or [""]]
