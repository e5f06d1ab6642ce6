"""A game's panels side by side: in columns for a wide screen, or as one picture."""

from collections.abc import Mapping

from meeple_sim.engine.canvas import Canvas, Paint
from meeple_sim.engine.guide import PANEL_WIDTH

_MARGIN = 16
_GAP = 10
_COLUMNS = 3


def columns_of(panels: Mapping[str, Canvas]) -> list[int]:
    """The column of each panel: its own choice, or else they take turns in as many as fit."""
    widest = max((panel.width * panel.zoom for panel in panels.values()), default=PANEL_WIDTH)
    count = max(int(_COLUMNS * PANEL_WIDTH // widest), 1)
    return [
        place % count if panel.column is None else panel.column
        for place, panel in enumerate(panels.values())
    ]


def arrange(heading: str, panels: Mapping[str, Canvas]) -> Canvas:
    """One picture of all the panels, each under its title. It serves as a game's `draw`."""
    columns: dict[int, dict[str, Canvas]] = {}
    for column, title in zip(columns_of(panels), panels, strict=True):
        columns.setdefault(column, {})[title] = panels[title]
    ordered = [columns[column] for column in sorted(columns)]
    widths = [max(panel.width * panel.zoom for panel in each.values()) for each in ordered]
    sheet = Canvas(sum(widths) + _GAP * (len(widths) - 1) + 2 * _MARGIN)
    top = sheet.paragraph(_MARGIN, 24, heading, sheet.width - 2 * _MARGIN, size=16)
    x = float(_MARGIN)
    for stack, width in zip(ordered, widths, strict=True):
        y = top
        for title, panel in stack.items():
            sheet.text(x + 4, y + 6, title, size=12, fill=Paint.MUTED, bold=True, fit=width - 8)
            sheet.paste(panel, x, y + 14)
            y += 14 + panel.height * panel.zoom + _GAP
        x += width + _GAP
    return sheet
