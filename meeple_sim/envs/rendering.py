"""A game's text view as a picture whose size never changes, as video recorders need."""

import itertools
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim.envs.options import RENDER_MODES

Frame = str | NDArray[np.uint8]

WIDTH, HEIGHT = 1280, 960
_MARGIN = 12
_FONT_SIZES = range(16, 3, -1)
_FRAMES_PER_SECOND = 2


def render_metadata() -> dict[str, Any]:
    return {"render_modes": list(RENDER_MODES), "render_fps": _FRAMES_PER_SECOND}


def picture(text: str) -> NDArray[np.uint8]:
    """`text` in black on white, in one or two columns of the largest type at which it all fits."""
    import matplotlib
    from PIL import Image, ImageDraw, ImageFont

    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf")
    for size, columns in itertools.product(_FONT_SIZES, (1, 2)):
        font = ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)
        line_height, column_width = sum(font.getmetrics()), (WIDTH - _MARGIN) // columns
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
