"""A quadrant of the board: who faces it, its resource, and its venue's spaces."""

from string import ascii_lowercase

from formaggio_sim import text
from formaggio_sim.records import (
    PLOT_NAMES,
    QUADRANTS,
    REGIONI,
    RESOURCE_NAMES,
    VENEZIA,
    VENUE_NAMES,
    VIGNETO,
    Player,
    Rules,
    State,
)
from formaggio_sim.rotation import quadrant_at
from formaggio_sim.schema import NOTHING, Config, GridSpace, Space
from formaggio_sim.venues.regioni import influence
from meeple_sim.kit import Canvas, Paint, has_bit

Point = tuple[float, float]

QUADRANT_WIDTH = 426
TYPE_PAINTS = {"soft": Paint.WHITE, "hard": Paint.YELLOW, "blue": Paint.SKY}

_COLUMNS, _PITCH = 7, 62
_SPACE_WIDTH, _SPACE_HEIGHT, _TAG_HEIGHT, _CANAL = 50, 42, 14, 12
_WEDGE = ((-17, 10), (-17, -1), (9, -12), (15, -8), (17, -1), (17, 10))
_GONDOLA = ((-20, 0), (-11, -3), (11, -3), (20, 0), (11, 3), (-11, 3))


def fits_half_a_page(config: Config) -> bool:
    spaces = [*config.venezia.spaces.values(), *config.banca.spaces.values()]
    return max(space.column for space in spaces) <= _COLUMNS


def draw_quadrant(
    canvas: Canvas,
    config: Config,
    rules: Rules,
    state: State,
    players: list[Player],
    quadrant: int,
    x: float,
    y: float,
) -> None:
    venue = state.venues[quadrant]
    _banner(canvas, rules, state, quadrant, x, y)
    _plots(canvas, rules, state, players, state.resources[quadrant], x, y + 34)

    spaces, tags = config.spaces[VENUE_NAMES[venue]], _tags(config, state, venue)
    height = _SPACE_HEIGHT + (_TAG_HEIGHT if any(tags) else 0)
    pitch = height + (_CANAL if venue == VENEZIA else 5)
    cells = [_cell(index, space) for index, space in enumerate(spaces.values())]
    corners = [(x + 2 + column * _PITCH, y + 66 + row * pitch) for row, column in cells]
    if venue == VENEZIA:
        _canals(canvas, config, text.afloat(state, players), corners)
    for index, ((name, space), corner) in enumerate(zip(spaces.items(), corners, strict=True)):
        owners = [seat for seat, each in enumerate(players) if has_bit(each.cheeses[venue], index)]
        if has_bit(rules.venues[venue].open, index):
            _space(canvas, name, space, tags[index], owners, corner, height)
        else:
            canvas.box(*corner, _SPACE_WIDTH, height, None)
            canvas.text(corner[0] + 4, corner[1] + 9, name, size=12, fill=Paint.MUTED)
            canvas.text(corner[0] + 4, corner[1] + 23, "closed", size=11, fill=Paint.MUTED)

    y = max(top for _, top in corners) + height + 14
    if venue == REGIONI:
        y = _regions(canvas, config, rules, state, players, x, y - 6) + 12
    notes = text.scoring(config, rules, venue)
    if venue == VENEZIA:
        notes = f"{text.tray(rules, state, players)} gondolas in the tray. {notes}"
    canvas.paragraph(x, y, notes, QUADRANT_WIDTH, size=11, fill=Paint.MUTED)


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
        left, ground = x + 78 + plot * 117, Paint.LINE if held > 0 else Paint.WHITE
        canvas.box(left, y, 113, 24, ground, radius=12, label=f"{PLOT_NAMES[plot]}: {offer}")


def _cell(index: int, space: Space) -> tuple[int, int]:
    """Its row and column."""
    if isinstance(space, GridSpace):
        return space.row - 1, space.column - 1
    return divmod(index, _COLUMNS)


def _region_letters(config: Config) -> dict[str, str]:
    """A space has room for no more than a letter for each region."""
    regions = config.regioni.regions
    short = all(len(region) == 1 for region in regions)
    return dict(zip(regions, regions if short else ascii_lowercase, strict=False))


def _tags(config: Config, state: State, venue: int) -> list[str]:
    """What the venue adds to each space: a wine's vintage, or the regions."""
    count = len(config.spaces[VENUE_NAMES[venue]])
    if venue == VIGNETO:
        tiles = list(zip(config.vigneto.vintages, state.vintages, strict=False))
        return [
            "".join(f"wine {name}" for name, spaces in tiles if has_bit(spaces, index))
            for index in range(count)
        ]
    if venue == REGIONI:
        letters, spaces = _region_letters(config), config.regioni.spaces.values()
        return [" ".join(letters[region] for region in space.regions) for space in spaces]
    return [""] * count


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
    canvas.box(x, y, _SPACE_WIDTH, height, fill, stroke=edge)
    canvas.text(x + 4, y + 9, name, size=12, bold=True)
    if space.icon != NOTHING:
        canvas.box(x + 24, y + 2, 24, 13, Paint.PURPLE, stroke=None, label=space.icon, size=9.5)
    for owner in owners:
        canvas.shape(x + _SPACE_WIDTH / 2, y + 29, _WEDGE, owner, stroke=None, label=owner)
    if not owners:
        canvas.text(x + 4, y + 22, space.type, size=11)
        canvas.text(x + 4, y + 34, space.age, size=11)
    canvas.text(x + 4, y + 48, tag, size=11, bold=True, fit=_SPACE_WIDTH - 7)


def _canals(canvas: Canvas, config: Config, afloat: int, corners: list[Point]) -> None:
    for canal, banks in enumerate(config.venezia.canals.values()):
        (left, top), (right, bottom) = (corners[space] for space in banks)
        x, y = (left + right + _SPACE_WIDTH) / 2, (top + bottom + _SPACE_HEIGHT) / 2
        upright = top == bottom
        if has_bit(afloat, canal):
            hull = [(down, along) for along, down in _GONDOLA] if upright else _GONDOLA
            canvas.shape(x, y, hull, Paint.INK)
        else:
            ends = [(x, y + end) if upright else (x + end, y) for end in (-16, 16)]
            canvas.line(*ends, stroke=Paint.BLUE, dashed=True)


def _regions(
    canvas: Canvas,
    config: Config,
    rules: Rules,
    state: State,
    players: list[Player],
    x: float,
    y: float,
) -> float:
    """Each region's token, and each seat's influence there. Returns the bottom."""
    for region, (name, letter) in enumerate(_region_letters(config).items()):
        row, column = divmod(region, 3)
        left, top = x + column * 143, y + row * 44
        canvas.box(left, top, 139, 40)
        title = name if name == letter else f"{letter} {name}"
        worth = f"{title}: {state.region_tokens[region]} points"
        canvas.text(left + 6, top + 11, worth, size=12, bold=True, fit=127)
        for seat, player in enumerate(players):
            if count := influence(rules, player, region):
                canvas.disc(left + 12 + seat * 33, top + 28, 7.5, seat, stroke=None, label=seat)
                canvas.text(left + 21 + seat * 33, top + 28, f"x{count}", size=11, fit=16)
    return top + 40
