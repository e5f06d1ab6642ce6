"""A quadrant of the board: who faces it, its resource, and its venue's spaces."""

from typing import Any

from formaggio_sim import text
from formaggio_sim.records import (
    PLOT_NAMES,
    QUADRANTS,
    RESOURCE_NAMES,
    TYPE_NAMES,
    VENUE_NAMES,
    Player,
    Rules,
    State,
)
from formaggio_sim.rotation import quadrant_at
from formaggio_sim.sections import NOTHING, Space
from formaggio_sim.venues.view import (
    COLUMNS,
    QUADRANT_WIDTH,
    SPACE_HEIGHT,
    SPACE_WIDTH,
    Point,
    View,
)
from meeple_sim.kit import Canvas, Paint, has_bit

TYPE_PAINTS = {"soft": Paint.WHITE, "hard": Paint.YELLOW, "blue": Paint.SKY}

_PITCH = 62
_TAG_HEIGHT = 14
_WEDGE = ((-17, 10), (-17, -1), (9, -12), (15, -8), (17, -1), (17, 10))


def _last_column(view: View[Any]) -> float:
    return max(column for _, column in view.cells())


def fits_half_a_page(view: View[Any]) -> bool:
    return _last_column(view) < COLUMNS


def draw_quadrant(canvas: Canvas, view: View[Any], quadrant: int, x: float, y: float) -> None:
    rules = view.rules
    state = view.state
    spaces = view.config.spaces
    _banner(canvas, rules, state, quadrant, x, y)
    _plots(canvas, rules, state, view.players, state.resources[quadrant], x, y + 34)

    tags = [view.tag(index) for index in range(len(spaces))]
    height = SPACE_HEIGHT + (_TAG_HEIGHT if any(tags) else 0)
    across, down = float(_PITCH), height + view.row_gap
    if fits_half_a_page(view):  # an indented row must fit too
        across = min(across, (QUADRANT_WIDTH - SPACE_WIDTH - 2) / max(_last_column(view), 1))
    corners = [(x + 2 + column * across, y + 66 + row * down) for row, column in view.cells()]
    for index, ((name, space), corner) in enumerate(zip(spaces.items(), corners, strict=True)):
        if has_bit(rules.venues[view.venue].open, index):
            _space(canvas, name, space, tags[index], text.owners(view, index), corner, height)
            where = f"{VENUE_NAMES[view.venue]} {name}"
            canvas.target(*corner, SPACE_WIDTH, height, f"make {where}", f"put {where}")
        else:
            canvas.box(*corner, SPACE_WIDTH, height, None)
            canvas.text(corner[0] + 4, corner[1] + 9, name, size=12, fill=Paint.MUTED)
            canvas.text(corner[0] + 4, corner[1] + 23, "closed", size=11, fill=Paint.MUTED)

    y = view.draw(canvas, corners, x, max(top for _, top in corners) + height)
    canvas.paragraph(x, y + 14, text.scoring(view), QUADRANT_WIDTH, size=11, fill=Paint.MUTED)


def _banner(canvas: Canvas, rules: Rules, state: State, quadrant: int, x: float, y: float) -> None:
    canvas.box(x, y, QUADRANT_WIDTH, 28, Paint.PANEL)
    canvas.text(x + 8, y + 14, VENUE_NAMES[state.venues[quadrant]], size=16, bold=True)
    for seat, place in enumerate(rules.places[: rules.players] if state.moving else []):
        turns = (quadrant_at(state, place) - quadrant) % QUADRANTS
        if turns == 0:
            canvas.disc(x + 112, y + 14, 10, seat, stroke=None, label=seat)
            canvas.text(x + 128, y + 14, f"seat {seat} is here", bold=True)
        elif turns == 1:
            coming = f"next turn: seat {seat}"
            canvas.text(x + QUADRANT_WIDTH - 8, y + 14, coming, size=12, anchor="end")


def _plots(
    canvas: Canvas,
    rules: Rules,
    state: State,
    players: list[Player],
    resource: int,
    x: float,
    y: float,
) -> None:
    canvas.text(x + 2, y + 12, RESOURCE_NAMES[resource], bold=True)
    for plot, held in enumerate(text.plots_held(rules, state, players, resource)):
        terms = rules.plots[plot]
        offer = f"held for {held}" if held > 0 else f"+{terms.gain}, away {terms.turns}"
        left = x + 78 + plot * 117
        ground = Paint.LINE if held > 0 else Paint.WHITE
        canvas.box(left, y, 113, 24, ground, radius=12, label=f"{PLOT_NAMES[plot]}: {offer}")
        gathers = (f"gather {PLOT_NAMES[plot]} {worker}" for worker in TYPE_NAMES)
        canvas.target(left, y, 113, 24, *gathers)


def _space(
    canvas: Canvas,
    name: str,
    space: Space,
    tag: str,
    owners: list[int],
    corner: Point,
    height: float,
) -> None:
    x, y = corner
    fill, edge = (Paint.PANEL, Paint.LINE) if owners else (TYPE_PAINTS[space.type], Paint.INK)
    canvas.box(x, y, SPACE_WIDTH, height, fill, stroke=edge)
    canvas.text(x + 4, y + 9, name, size=12, bold=True)
    if space.icon != NOTHING:
        canvas.box(x + 24, y + 2, 24, 13, Paint.PURPLE, stroke=None, label=space.icon, size=9.5)
    for owner in owners:
        canvas.shape(x + SPACE_WIDTH / 2, y + 29, _WEDGE, owner, stroke=None, label=owner)
    if not owners:
        canvas.text(x + 4, y + 22, space.type, size=11)
        canvas.text(x + 4, y + 34, space.age, size=11)
    canvas.text(x + 4, y + 48, tag, size=11, bold=True, fit=SPACE_WIDTH - 7)
