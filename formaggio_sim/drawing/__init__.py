"""The position as a picture. A seat sees its rivals as they stood when the turn began."""

from formaggio_sim import text
from formaggio_sim.drawing.boards import draw_board
from formaggio_sim.drawing.quadrants import draw_quadrant, fits_half_a_page
from formaggio_sim.records import AGE_NAMES, QUADRANTS, Rules, State
from formaggio_sim.rotation import facing_venue, quadrant_at
from formaggio_sim.schema import Config
from formaggio_sim.venues.view import QUADRANT_WIDTH
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, counted

_MARGIN = 16
_WIDTH = 868
_RIGHT = _MARGIN + _WIDTH - QUADRANT_WIDTH


def draw(config: Config, rules: Rules, state: State, seat: int | None) -> Canvas:
    canvas = Canvas()
    players = text.known_players(rules, state, seat)
    moving = text.known_movers(rules, state, seat)
    views = text.venue_views(config, rules, state, players)
    canvas.text(_MARGIN, 24, text.heading(rules, state, moving), size=17, bold=True)

    # The board stays still, clockwise from the top left, and the seats go round it.
    rows = [[0, 1], [3, 2]] if all(map(fits_half_a_page, views)) else [[0], [1], [2], [3]]
    for row in rows:
        top = canvas.bottom + 14
        for x, quadrant in zip((_MARGIN, _RIGHT), row, strict=False):
            draw_quadrant(canvas, views[state.venues[quadrant]], quadrant, x, top)
    for number in range(rules.players):
        if number % 2 == 0:
            top = canvas.bottom + 14
        x = _RIGHT if number % 2 else _MARGIN
        facing = views[facing_venue(rules, state, number)]
        draw_board(canvas, config, facing, number, number in moving, x, top)

    ageing = ", ".join(f"{age} {n}" for age, n in zip(AGE_NAMES, rules.ageing, strict=True))
    for note in (
        f"Turns that a worker is away: {ageing}. A fruit or jam space costs {rules.icon_cost} "
        f"fruit. Completed orders score {config.order_points}.",
        f"Order deck: {text.order_deck(state, players)}.",
    ):
        canvas.paragraph(_MARGIN, canvas.bottom + 16, note, _WIDTH, fill=Paint.MUTED)
    return canvas


def panels(
    config: Config, rules: Rules, state: State, seat: int, viewer: int | None
) -> dict[str, Canvas]:
    """The seat's quadrant and board, the quadrants in the order that they come, and the rivals."""
    views = text.venue_views(config, rules, state, text.known_players(rules, state, viewer))
    moving = text.known_movers(rules, state, viewer)
    inset = (PANEL_WIDTH - QUADRANT_WIDTH) / 2

    def quadrant(turns: int) -> Canvas:
        number = (quadrant_at(state, rules.places[seat]) - turns) % QUADRANTS
        view = views[state.venues[number]]
        canvas = Canvas(PANEL_WIDTH if fits_half_a_page(view) else 2 * PANEL_WIDTH)
        draw_quadrant(canvas, view, number, inset, inset)
        return canvas

    def board(number: int) -> Canvas:
        canvas = Canvas(PANEL_WIDTH)
        facing = views[facing_venue(rules, state, number)]
        draw_board(canvas, config, facing, number, number in moving, inset, inset)
        return canvas

    later = {f"In {counted(turns, 'turn')}": quadrant(turns) for turns in range(1, QUADRANTS)}
    rivals = {f"Seat {other}": board(other) for other in range(rules.players) if other != seat}
    # A `gather` or a `build` names no quadrant or board, so only the seat's own keep their marks.
    for canvas in (*later.values(), *rivals.values()):
        canvas.targets.clear()
    return {"In front of you": quadrant(0), "Your board": board(seat), **later, **rivals}
