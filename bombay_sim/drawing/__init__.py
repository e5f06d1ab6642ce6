"""The position as pictures. Nothing in Bombay is hidden, so every seat sees the same."""

from bombay_sim import text
from bombay_sim.drawing import icons
from bombay_sim.drawing.board import draw_map, draw_markets
from bombay_sim.records import Rules, State
from bombay_sim.schema import Config
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, PlayerNames, arrange

_MOST_SPACES = 5  # on an elephant; any more are shown as counts


def draw(config: Config, rules: Rules, state: State, seat: int | None) -> Canvas:
    return arrange(
        text.turn(rules, state), panels(config, rules, state, 0, PlayerNames(), labelled=True)
    )


def panels(
    config: Config,
    rules: Rules,
    state: State,
    seat: int,
    names: PlayerNames,
    labelled: bool = False,
) -> dict[str, Canvas]:
    seats = [(seat + step) % rules.players for step in range(rules.players)]
    own, *rivals = (
        (names.owning(each, "elephant"), _player(config, rules, state, names, each))
        for each in seats
    )
    board = ("Map", draw_map(config, rules, state, names, labelled))
    return dict([board, own, ("Markets", draw_markets(rules, state)), *rivals])


def _player(config: Config, rules: Rules, state: State, names: PlayerNames, seat: int) -> Canvas:
    canvas = Canvas(PANEL_WIDTH, column=1)
    player = state.players[seat]
    is_moving = state.set < rules.sets and seat == state.mover
    canvas.box(4, 3, PANEL_WIDTH - 8, 46, stroke=seat, weight=3 if is_moving else 1, radius=6)
    icons.elephant(canvas, 28, 27, seat, names.initial(seat), 1.4)
    _load(canvas, rules, list(player.bales), 66, 26)
    icons.rupees(canvas, 190, 26, player.rupees, 14)
    icons.client(canvas, 224, 26, 1.8)
    canvas.text(236, 26, player.clients, size=15, bold=True, fit=24)
    icons.palace(canvas, 276, 28, seat, "", 0.9)
    canvas.text(290, 26, f"{player.palaces} of {rules.palaces}", size=13, fit=42)
    if tokens := text.city_tokens(config, player):
        icons.city_token(canvas, 14, 60, 0.65)
        listed = ", ".join(token.title() for token in tokens)
        canvas.paragraph(24, 60, listed, PANEL_WIDTH - 30, size=11)
    else:
        canvas.text(8, 60, "No city tokens", size=11, fill=Paint.MUTED)
    return canvas


def _load(canvas: Canvas, rules: Rules, bales: list[int], x: float, y: float) -> None:
    if rules.elephant_capacity > _MOST_SPACES:
        for colour, count in enumerate(bales):
            icons.bale(canvas, x + colour * 26, y - 8, colour)
            canvas.text(x + colour * 26, y + 11, count, size=12, anchor="middle")
        return
    carried = [colour for colour, count in enumerate(bales) for _ in range(count)]
    for space in range(rules.elephant_capacity):
        if space < len(carried):
            icons.bale(canvas, x + space * 23, y, carried[space], 20)
        else:
            canvas.box(x + space * 23 - 10, y - 10, 20, 20, None, radius=3)
