"""The position as a picture. Nothing in Bombay is hidden, so every seat sees the same."""

from bombay_sim import text
from bombay_sim.records import (
    CITY_TOKEN,
    CLIENT_TOKEN,
    COLOUR_NAMES,
    MARKET_NAMES,
    NOBODY,
    NONE,
    RUPEES_TOKEN,
    Rules,
    State,
)
from bombay_sim.schema import Config
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, counted

_SILK = (Paint.YELLOW, Paint.PURPLE, Paint.SKY, Paint.ORANGE)
_MARGIN = 16
_GAP = 8
_SITE_WIDTH = 126
_SITE_HEIGHT = 92
_ROAD = 22
_BALE = 18
_LEGEND = (
    "A city shows its demand, top first, with the rupees and clients (c) that each sale pays; "
    "the ring counts its tokens."
)

# fmt: off
_ELEPHANT = (
    (-9, -5), (-6, -9), (5, -9), (8, -11), (12, -10), (14, -6), (14, 6), (11.5, 6), (11, -1),
    (8, 1), (7, 11), (3, 11), (3, 7), (-4, 7), (-4, 11), (-9, 11),
)
_PALACE = (
    (-11, 9), (-11, -9), (-8, -5), (-6, -5), (-5, -9), (0, -14), (5, -9), (6, -5), (8, -5),
    (11, -9), (11, 9),
)
# fmt: on
_HILL = ((-24, 9), (-9, -11), (0, -1), (8, -7), (24, 9))


def draw(config: Config, rules: Rules, state: State, seat: int | None) -> Canvas:
    canvas = _page(config)
    canvas.text(_MARGIN, 24, text.turn(rules, state), size=17, bold=True)
    _markets(canvas, rules, state, top=44)
    _map(canvas, config, rules, state, top=canvas.bottom + 16)
    top = canvas.bottom + 16
    width = (canvas.width - 2 * _MARGIN + _GAP) / rules.players - _GAP
    for number in range(rules.players):
        _player(canvas, config, rules, state, number, _MARGIN + number * (width + _GAP), top, width)
    _note(canvas, _reminders(config, rules), Paint.MUTED)
    return canvas


def panels(config: Config, rules: Rules, state: State, seat: int) -> dict[str, Canvas]:
    def elephant(number: int) -> Canvas:
        canvas = Canvas(PANEL_WIDTH)
        _player(canvas, config, rules, state, number, _GAP, _GAP, PANEL_WIDTH - 2 * _GAP)
        return canvas

    board = _page(config)
    _map(board, config, rules, state, top=_MARGIN)
    _note(board, _LEGEND, Paint.MUTED)
    rivals = {f"Seat {other}": elephant(other) for other in range(rules.players) if other != seat}
    return {"You": elephant(seat), "Markets": _market_rows(rules, state), "Map": board, **rivals}


def _map_width(config: Config) -> float:
    columns = 1 + max(column for column, _ in text.site_cells(config))
    return columns * (_SITE_WIDTH + _ROAD) - _ROAD


def _page(config: Config) -> Canvas:
    return Canvas(max(900, _map_width(config) + 2 * _MARGIN))


def _map(canvas: Canvas, config: Config, rules: Rules, state: State, top: float) -> None:
    names = config.sites.names
    cells = text.site_cells(config)
    left = (canvas.width - _map_width(config)) / 2
    corners = [
        (left + column * (_SITE_WIDTH + _ROAD), top + row * (_SITE_HEIGHT + _ROAD))
        for column, row in cells
    ]
    centres = [(x + _SITE_WIDTH / 2, y + _SITE_HEIGHT / 2) for x, y in corners]
    long_roads = []
    for here, there in text.roads(config):
        if text.is_long(cells[here], cells[there]):
            long_roads.append(f"{names[here]} to {names[there]}")
        else:
            canvas.line(centres[here], centres[there], stroke=Paint.MUTED, weight=5)
    for site, (x, y) in enumerate(corners):
        _site(canvas, config, rules, state, site, x, y)
    if long_roads:
        _note(canvas, f"More roads, too long to draw: {'; '.join(long_roads)}.", Paint.INK)


def _note(canvas: Canvas, words: str, fill: Paint) -> None:
    canvas.paragraph(_MARGIN, canvas.bottom + 16, words, canvas.width - 2 * _MARGIN, fill=fill)


def _bale(canvas: Canvas, x: float, y: float, colour: int) -> None:
    letter = COLOUR_NAMES[colour][0].upper()
    canvas.box(x, y - _BALE / 2, _BALE, _BALE, _SILK[colour], stroke=Paint.INK, label=letter)


def _markets(canvas: Canvas, rules: Rules, state: State, top: float) -> None:
    width = (canvas.width - 2 * _MARGIN + _GAP) / len(MARKET_NAMES) - _GAP
    for market, name in enumerate(MARKET_NAMES):
        x = _MARGIN + market * (width + _GAP)
        canvas.box(x, top, width, 54, Paint.PANEL)
        canvas.text(x + 8, top + 14, f"{name} market", bold=True)
        canvas.text(x + width - 8, top + 14, text.price(rules, market), anchor="end")
        _stock(canvas, state, market, x + 8, top + 37)


def _market_rows(rules: Rules, state: State) -> Canvas:
    canvas = Canvas(PANEL_WIDTH)
    for market, name in enumerate(MARKET_NAMES):
        top = _GAP + market * 38
        canvas.box(_GAP, top, PANEL_WIDTH - 2 * _GAP, 34, Paint.PANEL)
        canvas.text(16, top + 17, name, bold=True)
        canvas.text(68, top + 17, text.price(rules, market), fit=110)
        _stock(canvas, state, market, 186, top + 17)
    return canvas


def _stock(canvas: Canvas, state: State, market: int, x: float, y: float) -> None:
    for colour, stock in enumerate(state.stock):
        if stock and state.market[colour] == market:
            _bale(canvas, x, y, colour)
            canvas.text(x + 22, y, f"x {stock}", size=14)
            canvas.target(x - 4, y - 14, 56, 28, f"take {COLOUR_NAMES[colour]}")
            x += 62


def _site(
    canvas: Canvas, config: Config, rules: Rules, state: State, number: int, x: float, y: float
) -> None:
    name = config.sites.names[number]
    site = rules.sites[number]
    plot = state.plots[number]
    seats = [seat for seat in range(rules.players) if state.players[seat].site == number]
    ground = Paint.PANEL if site.city == NONE else Paint.WHITE
    if state.set < rules.sets and state.mover in seats:
        canvas.box(x, y, _SITE_WIDTH, _SITE_HEIGHT, ground, stroke=state.mover, weight=4, radius=8)
    else:
        edge = Paint.LINE if site.city == NONE else Paint.INK
        canvas.box(x, y, _SITE_WIDTH, _SITE_HEIGHT, ground, stroke=edge, radius=8)
    canvas.target(x, y, _SITE_WIDTH, _SITE_HEIGHT, f"move {name}")
    if state.mover in seats:
        trades = (f"{verb} {colour}" for verb in ("sell", "build") for colour in COLOUR_NAMES)
        canvas.target(x, y, _SITE_WIDTH, _SITE_HEIGHT, "buy", *trades)
    canvas.text(x + 8, y + 14, name, size=14, bold=True, fit=_SITE_WIDTH - 40)
    if plot.palace_owner != NOBODY:
        owner = plot.palace_owner
        canvas.shape(x + _SITE_WIDTH - 17, y + 18, _PALACE, owner, stroke=None, label=owner)

    if site.city != NONE:
        _demand(canvas, rules, state, site.city, x + 8, y + 38)
    elif plot.post_colour != NONE:
        _post(canvas, state, plot.post_colour, x + 8, y + 42)
    elif plot.token != NONE:
        token = _token(rules, plot.token)
        canvas.box(x + 8, y + 32, _SITE_WIDTH - 16, 21, radius=10, label=token, size=11)
    elif name in config.sites.hills:
        canvas.shape(x + 32, y + 42, _HILL, Paint.LINE, stroke=None)
        canvas.text(x + 62, y + 44, f"{site.entry_cost} AP in", size=12, fit=58)

    step = min(27, (_SITE_WIDTH - 32) / max(len(seats) - 1, 1))
    for place, seat in enumerate(seats):
        canvas.shape(x + 15 + place * step, y + 77, _ELEPHANT, seat, stroke=None, label=seat)


def _demand(canvas: Canvas, rules: Rules, state: State, city: int, x: float, y: float) -> None:
    """The column lies on its side, top first, and says what each sale would pay."""
    for place, colour in enumerate(state.cities[city].demand):
        pay = text.payment(rules, place, colour)
        _bale(canvas, x + 3 + place * 30, y, colour)
        canvas.text(x + 12 + place * 30, y + 18, pay, size=11, anchor="middle", fit=29)
    canvas.disc(x + 101, y + 3, 9, label=state.cities[city].tokens)


def _post(canvas: Canvas, state: State, colour: int, x: float, y: float) -> None:
    _bale(canvas, x, y, colour)
    canvas.text(x + 24, y - 6, f"sells {COLOUR_NAMES[colour]}", size=12)
    stock = state.stock[colour]
    supply = f"{stock} in {MARKET_NAMES[state.market[colour]]}" if stock else "sold out"
    canvas.text(x + 24, y + 8, supply, size=11, fill=Paint.MUTED)


def _token(rules: Rules, token: int) -> str:
    if token == CITY_TOKEN:
        return "city token"
    if token == CLIENT_TOKEN:
        return f"+{counted(rules.bonus.clients, 'client')}"
    return f"+{counted(rules.bonus.rupees, 'rupee')}" if token == RUPEES_TOKEN else "free bale"


def _player(
    canvas: Canvas,
    config: Config,
    rules: Rules,
    state: State,
    seat: int,
    x: float,
    top: float,
    width: float,
) -> None:
    player = state.players[seat]
    moving = state.set < rules.sets and seat == state.mover
    canvas.box(x, top, width, 30, stroke=seat, weight=4 if moving else 1)
    canvas.shape(x + 17, top + 15, _ELEPHANT, seat, stroke=None, label=seat)
    title = f"seat {seat} at {config.sites.names[player.site]}"
    canvas.text(x + 38, top + 15, title, bold=True, fit=width - 44)
    purse = f"{counted(player.rupees, 'rupee')}, {counted(player.clients, 'client')}"
    canvas.text(x + 4, top + 45, purse, size=14, fit=width - 8)
    canvas.text(x + 4, top + 63, f"{player.palaces} of {rules.palaces} palaces built", size=12)
    _load(canvas, rules, list(player.bales), x + 4, top + 84, width - 8)
    tokens = ", ".join(text.city_tokens(config, player)) or "none"
    canvas.paragraph(x + 4, top + 106, f"city tokens: {tokens}", width - 8)


def _load(canvas: Canvas, rules: Rules, bales: list[int], x: float, y: float, width: float) -> None:
    """A space for each bale that the elephant can carry, or counts if they would not fit."""
    if rules.elephant_capacity * 22 > width:
        for colour, count in enumerate(bales):
            _bale(canvas, x + colour * 40, y, colour)
            canvas.text(x + colour * 40 + 21, y, count, size=12)
        return
    carried = [colour for colour, count in enumerate(bales) for _ in range(count)]
    for space in range(rules.elephant_capacity):
        if space < len(carried):
            _bale(canvas, x + space * 22, y, carried[space])
        else:
            canvas.box(x + space * 22, y - _BALE / 2, _BALE, _BALE, None)


def _reminders(config: Config, rules: Rules) -> str:
    costs = config.costs
    palaces = "anywhere" if config.palace_sites == "any" else "on bonus and plain sites"
    return (
        f"Bales: {', '.join(f'{name[0].upper()} {name}' for name in COLOUR_NAMES)}. "
        f"{_LEGEND} AP: move {costs.move}, sell {costs.sell}, "
        f"build {costs.build} ({palaces}). An elephant carries {rules.elephant_capacity}."
    )
