"""The map: its roads, its sites, and the pieces on them."""

from bombay_sim import text
from bombay_sim.drawing import icons
from bombay_sim.records import COLOUR_NAMES, MARKET_NAMES, NOBODY, NONE, Rules, State
from bombay_sim.schema import Config
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, PlayerNames

_ACROSS = 56  # from one site to the next
_DOWN = 78
_RADIUS = 20
_CITY_WIDTH = 52
_CITY_HEIGHT = 68
_PIECE = 0.72  # the scale of an elephant or a palace
_PIECES_IN_A_ROW = 3
_MOST_STARS = 4


def draw_map(
    config: Config, rules: Rules, state: State, names: PlayerNames, labelled: bool
) -> Canvas:
    """If it is `labelled`, every site has the name that the actions give it."""
    cells = text.site_cells(config)
    columns, rows = (1 + max(axis) for axis in zip(*cells, strict=True))
    canvas = Canvas(max(PANEL_WIDTH, columns * _ACROSS + 4), column=0, zoom=2)
    canvas.box(0, 0, canvas.width, rows * _DOWN + 4, Paint.MEADOW, stroke=None)
    left = (canvas.width - (columns - 1) * _ACROSS) / 2
    centres = [(left + column * _ACROSS, 3 + (row + 0.5) * _DOWN) for column, row in cells]
    sites = config.sites.names
    long_roads = []
    for here, there in text.roads(config):
        if text.is_long(cells[here], cells[there]):
            long_roads.append(f"{sites[here]} to {sites[there]}")
        else:
            canvas.line(centres[here], centres[there], stroke=Paint.BRONZE, weight=6)
    for site, (x, y) in enumerate(centres):
        _site(canvas, config, rules, state, site, x, y, labelled or bool(long_roads))
    for site, (x, y) in enumerate(centres):
        _pieces(canvas, rules, state, names, site, x, y)
    notes = [f"More roads, too long to draw: {'; '.join(long_roads)}."] * bool(long_roads)
    if config.palace_sites != "any":
        notes.append("Palaces stand only in open country: the white sites.")
    for note in notes:
        canvas.paragraph(4, canvas.bottom + 7, note, canvas.width - 8, size=10)
    return canvas


def _site(
    canvas: Canvas,
    config: Config,
    rules: Rules,
    state: State,
    number: int,
    x: float,
    y: float,
    labelled: bool,
) -> None:
    name = config.sites.names[number]
    site = rules.sites[number]
    plot = state.plots[number]
    label = name if labelled else text.proper_name(name)
    if state.players[state.mover].site != number:
        height = _CITY_HEIGHT if site.city != NONE else _CITY_WIDTH
        canvas.target(x - _CITY_WIDTH / 2, y - height / 2, _CITY_WIDTH, height, f"move {name}")
    if site.city != NONE:
        _city(canvas, rules, state, site.city, label or name, x, y - _CITY_HEIGHT / 2)
        return
    is_open = name in config.sites.bonus + config.sites.plain
    canvas.disc(x, y, _RADIUS, Paint.WHITE if is_open else Paint.SAND, stroke=Paint.BRONZE)
    if plot.post_colour != NONE:
        icons.post(canvas, x, y, plot.post_colour)
    elif plot.token != NONE:
        icons.bonus(canvas, rules, x, y, plot.token)
    elif name in config.sites.hills:
        icons.hill(canvas, x, y - 3)
    elif plot.palace_owner == NOBODY:
        icons.palm(canvas, x, y)
    canvas.text(x, y - _RADIUS - 6, label, size=10, anchor="middle", fit=_CITY_WIDTH)


def _city(
    canvas: Canvas, rules: Rules, state: State, city: int, name: str, x: float, top: float
) -> None:
    """Its demand from the top down, with what each sale would pay, under its tokens."""
    left = x - _CITY_WIDTH / 2
    canvas.box(left, top, _CITY_WIDTH, _CITY_HEIGHT, Paint.SAND, stroke=Paint.WOOD, radius=5)
    canvas.text(x, top + 10, name, size=10, anchor="middle", fit=_CITY_WIDTH - 3)
    for place, colour in enumerate(state.cities[city].demand):
        y = top + 22 + place * 13
        sale = rules.sales[place]
        bonus = rules.sale_bonus[colour]
        icons.bale(canvas, left + 9, y, colour, 11.5)
        icons.rupees(canvas, left + 24, y, sale.rupees + bonus.rupees, 6)
        if (clients := sale.clients + bonus.clients) > 2:
            canvas.text(left + 41, y, clients, size=10, fit=10)
        for each in range(1 if clients > 2 else clients):
            icons.client(canvas, left + 36 + 9 * each, y, 0.9)
    tokens = state.cities[city].tokens
    stars = 1 if tokens > _MOST_STARS else tokens
    for star in range(stars):
        icons.city_token(canvas, x + 10 * star - 5 * (stars - 1), top, 0.5)
    if stars < tokens:
        canvas.text(x + 6, top + 1, tokens, size=10, bold=True)


def _pieces(
    canvas: Canvas, rules: Rules, state: State, names: PlayerNames, site: int, x: float, y: float
) -> None:
    owner = state.plots[site].palace_owner
    is_city = rules.sites[site].city != NONE
    seats = [seat for seat in range(rules.players) if state.players[seat].site == site]
    pieces = [(icons.elephant, seat) for seat in seats]
    if owner != NOBODY and is_city:
        pieces.insert(0, (icons.palace, owner))
    elif owner != NOBODY:
        is_bare = rules.sites[site].entry_cost < 2 and state.plots[site].post_colour == NONE
        corner = (x, y + 1) if is_bare else (x + 17, y - 11)
        icons.palace(canvas, *corner, owner, names.initial(owner), 1 if is_bare else _PIECE)
    for place, (icon, seat) in enumerate(pieces):
        row, column = divmod(place, _PIECES_IN_A_ROW)
        in_row = min(len(pieces) - row * _PIECES_IN_A_ROW, _PIECES_IN_A_ROW)
        across = x + 18 * column - 9 * (in_row - 1)
        down = y + (29 if is_city else 22) - 18 * row
        icon(canvas, across, down, seat, names.initial(seat), _PIECE)


def draw_markets(rules: Rules, state: State) -> Canvas:
    canvas = Canvas(PANEL_WIDTH, column=1)
    for market, name in enumerate(MARKET_NAMES):
        top = 2 + market * 40
        price = rules.prices[market]
        canvas.box(4, top, PANEL_WIDTH - 8, 37, Paint.SAND, stroke=None)
        canvas.text(10, top + 11, name.title(), size=12, bold=True)
        canvas.text(10, top + 26, f"{price.action_points} AP and", size=11)
        icons.rupees(canvas, 68, top + 25, price.rupees, 8)
        x = 88
        for colour, stock in enumerate(state.stock):
            if stock and state.market[colour] == market:
                icons.bale(canvas, x + 22, top + 13, colour)
                canvas.text(x + 35, top + 13, stock, size=14, bold=True, fit=22)
                canvas.text(x + 30, top + 29, COLOUR_NAMES[colour], size=10, anchor="middle")
                if state.must_take:
                    canvas.target(x, top, 58, 37, f"take {COLOUR_NAMES[colour]}")
                x += 61
    y = canvas.bottom + 11
    icons.rupees(canvas, 14, y, "", 6)
    icons.client(canvas, 80, y)
    icons.city_token(canvas, 138, y, 0.6)
    icons.palm(canvas, 216, y)
    for x, words in {24: "rupees", 88: "client", 147: "city token", 229: "open country"}.items():
        canvas.text(x, y, words, size=11, fill=Paint.MUTED)
    return canvas
