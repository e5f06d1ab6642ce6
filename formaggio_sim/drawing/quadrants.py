"""A quadrant of the board: its resource, and its venue's spaces."""

from typing import Any

from formaggio_sim import icons, text
from formaggio_sim.records import PLOT_NAMES, RESOURCE_NAMES, TYPE_NAMES, VENUE_NAMES
from formaggio_sim.sections import NOTHING
from formaggio_sim.venues.view import COLUMNS, MARGIN, SPACE_HEIGHT, SPACE_WIDTH, View
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, counted, has_bit

_PITCH = 48
_PLOT_WIDTH = 84
_PLOT_HEIGHT = 37
_TAG_HEIGHT = 16


def draw_quadrant(view: View[Any], quadrant: int, column: int, labelled: bool) -> Canvas:
    """If it is `labelled`, each space has the number that the actions give it."""
    cells = view.cells()
    last = max(column for _, column in cells)
    width = PANEL_WIDTH if last < COLUMNS else last * _PITCH + SPACE_WIDTH + 2 * MARGIN
    canvas = Canvas(width, column=column)
    _plots(canvas, view, view.state.resources[quadrant])

    spaces = range(len(cells))
    height = SPACE_HEIGHT + _TAG_HEIGHT * any(map(view.tag, spaces))
    across = min(_PITCH, (width - 2 * MARGIN - SPACE_WIDTH) / max(last, 1))
    top = canvas.bottom + 7
    corners = [(MARGIN + x * across, top + y * (height + view.row_gap)) for y, x in cells]
    for index, name in enumerate(view.config.spaces):
        x, y = corners[index]
        if has_bit(view.rules.venues[view.venue].open, index):
            _space(canvas, view, index, x, y, height)
            where = f"{VENUE_NAMES[view.venue]} {name}"
            canvas.target(x, y, SPACE_WIDTH, height, f"make {where}", f"put {where}")
        else:
            canvas.box(x, y, SPACE_WIDTH, height, None, stroke=Paint.PANEL)
        if labelled:
            canvas.text(x + 2, y + 6, name, size=8)
    view.draw(canvas, corners)
    scoring = text.scoring(view)
    canvas.paragraph(
        MARGIN, canvas.bottom + 11, scoring, width - 2 * MARGIN, size=10.5, fill=Paint.MUTED
    )
    return canvas


def _plots(canvas: Canvas, view: View[Any], resource: int) -> None:
    name = RESOURCE_NAMES[resource]
    icons.good(canvas, 36, 14, name)
    canvas.text(36, 32, name, size=11, anchor="middle", bold=True)
    for plot, held in enumerate(text.plots_held(view.rules, view.state, view.players, resource)):
        terms = view.rules.plots[plot]
        x = PANEL_WIDTH - MARGIN + 4 - (len(PLOT_NAMES) - plot) * (_PLOT_WIDTH + 4)
        middle = x + _PLOT_WIDTH / 2
        canvas.box(x, 3, _PLOT_WIDTH, _PLOT_HEIGHT, Paint.PANEL if held > 0 else Paint.MEADOW)
        canvas.text(middle - 2, 14, f"+{terms.gain}", size=13, anchor="end", bold=True)
        icons.good(canvas, middle + 10, 14, name, 0.75)
        time = f"taken for {held}" if held > 0 else counted(terms.turns, "turn")
        canvas.text(middle, 31, time, size=11, anchor="middle", fit=_PLOT_WIDTH - 4)
        gathers = (f"gather {PLOT_NAMES[plot]} {worker}" for worker in TYPE_NAMES)
        canvas.target(x, 3, _PLOT_WIDTH, _PLOT_HEIGHT, *gathers)


def _space(canvas: Canvas, view: View[Any], index: int, x: float, y: float, height: float) -> None:
    space = list(view.config.spaces.values())[index]
    owners = text.owners(view, index)
    middle = x + SPACE_WIDTH / 2
    ground = Paint.PANEL if owners else icons.AGE_PAINTS[space.age]
    canvas.box(x, y, SPACE_WIDTH, height, ground, stroke=Paint.LINE if owners else Paint.MUTED)
    for owner in owners:
        icons.token(canvas, middle, y + 18, owner, view.names.initial(owner), 1.5)
    if not owners:
        icons.cheese(canvas, middle - 2, y + 17, space.type)
    icons.age(canvas, middle, y + 33, space.age)
    if space.icon != NOTHING:
        icons.good(canvas, x + SPACE_WIDTH - 7, y + 8, space.icon, 0.65)
    view.decorate(canvas, index, middle, y + SPACE_HEIGHT + 6)
