"""A game's text view as a picture whose size never changes, as video recorders need."""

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
    """`text` in black on white, in the largest type at which all of it fits."""
    import matplotlib
    from PIL import Image, ImageDraw, ImageFont

    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf")
    for size in _FONT_SIZES:
        font = ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
        line_height = sum(font.getmetrics())
        lines = _wrapped(text, int((WIDTH - 2 * _MARGIN) / font.getlength("m")))
        if len(lines) * line_height <= HEIGHT - 2 * _MARGIN:
            break
    image = Image.new("RGB", (WIDTH, HEIGHT), "white")
    canvas = ImageDraw.Draw(image)
    for number, line in enumerate(lines):
        canvas.text((_MARGIN, _MARGIN + number * line_height), line, "black", font)
    return np.array(image)


def _wrapped(text: str, columns: int) -> list[str]:
    return [
        line[start : start + columns]
        for line in text.splitlines()
        for start in range(0, max(len(line), 1), columns)
    ]
