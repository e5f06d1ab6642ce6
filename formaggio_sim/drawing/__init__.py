"""The position as a picture. A seat sees its rivals as they stood when the turn began."""

from formaggio_sim import text
from formaggio_sim.drawing.boards import draw_board
from formaggio_sim.drawing.quadrants import QUADRANT_WIDTH, draw_quadrant, fits_half_a_page
from formaggio_sim.records import AGE_NAMES, Rules, State
from formaggio_sim.schema import Config
from meeple_sim.kit import Canvas, Paint

_MARGIN, _WIDTH = 16, 868
_RIGHT = _MARGIN + _WIDTH - QUADRANT_WIDTH


def draw(config: Config, rules: Rules, state: State, seat: int | None) -> Canvas:
    canvas, players = Canvas(), text.known_players(rules, state, seat)
    moving = text.known_movers(rules, state, seat)
    canvas.text(_MARGIN, 24, text.heading(rules, state, moving), size=17, bold=True)

    # The board stays still, clockwise from the top left, and the seats go round it.
    rows = [[0, 1], [3, 2]] if fits_half_a_page(config) else [[0], [1], [2], [3]]
    for row in rows:
        top = canvas.bottom + 14
        for x, quadrant in zip((_MARGIN, _RIGHT), row, strict=False):
            draw_quadrant(canvas, config, rules, state, players, quadrant, x, top)
    for number, player in enumerate(players):
        if number % 2 == 0:
            top = canvas.bottom + 14
        x = _RIGHT if number % 2 else _MARGIN
        draw_board(canvas, config, rules, state, number, player, number in moving, x, top)

    ageing = ", ".join(f"{age} {n}" for age, n in zip(AGE_NAMES, rules.ageing, strict=True))
    orders = text.ladder(config.order_points)
    for note in (
        f"Turns that a worker is away: {ageing}. A fruit or jam space costs {rules.icon_cost} "
        f"fruit. Completed orders score {orders}.",
        f"Order deck: {text.order_deck(state, players)}.",
    ):
        canvas.paragraph(_MARGIN, canvas.bottom + 16, note, _WIDTH, fill=Paint.MUTED)
    return canvas
