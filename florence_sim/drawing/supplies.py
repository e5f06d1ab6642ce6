"""What is for sale: the auction's stacks, the buildings, the freedoms and the decks."""

from collections.abc import Iterator

from florence_sim.drawing import icons
from florence_sim.faces import orientations
from florence_sim.purchases import building_price
from florence_sim.records import (
    BIDDING,
    BONUS_DECK,
    BUILDING,
    FREEDOM,
    LANDSCAPE,
    PROFESSION_DECK,
    Rules,
    State,
)
from florence_sim.schema import Config
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, PlayerNames, counted, has_bit

_GAP = 5
_PER_ROW = 4
_WIDTH = (PANEL_WIDTH - _GAP) / _PER_ROW - _GAP
_HEIGHT = 66
_STACK_HEIGHT = 80


def _places(height: float, top: float = _GAP) -> Iterator[tuple[float, float]]:
    """Corners, row by row, without end."""
    while True:
        for column in range(_PER_ROW):
            yield _GAP + column * (_WIDTH + _GAP), top
        top += height + _GAP


def _ware(canvas: Canvas, x: float, y: float, title: str, left: int, *actions: str) -> None:
    canvas.box(x, y, _WIDTH, _HEIGHT, Paint.WHITE if left else Paint.PANEL)
    _caption(canvas, x, y, title, left)
    canvas.target(x, y, _WIDTH, _HEIGHT, *actions)


def _caption(canvas: Canvas, x: float, y: float, title: str, left: int) -> None:
    middle = x + _WIDTH / 2
    canvas.text(middle, y + 11, title.title(), size=11, anchor="middle", bold=True, fit=_WIDTH - 6)
    canvas.text(middle, y + 57, f"{left} left", size=11, anchor="middle", fill=Paint.MUTED)


def draw_auction(config: Config, rules: Rules, state: State, names: PlayerNames) -> Canvas:
    """A box for each item. Where landscapes are one stack, each shows that stack's sale."""
    canvas = Canvas(PANEL_WIDTH, column=0)
    for item, (x, y) in zip(range(rules.landscapes_end), _places(_STACK_HEIGHT), strict=False):
        name = config.holdings[item]
        stack = min(item, rules.stacks_end - 1)
        is_contested = state.step == BIDDING and state.subject == stack
        is_gone = has_bit(state.sold, stack) or not state.supply[item]
        edge = state.leader if is_contested else Paint.LINE
        ground = Paint.PANEL if is_gone else Paint.WHITE
        canvas.box(x, y, _WIDTH, _STACK_HEIGHT, ground, stroke=edge, weight=1 + 3 * is_contested)
        _caption(canvas, x, y, name, state.supply[item])
        if item >= LANDSCAPE:
            icons.good(canvas, x + 19, y + 35, item, name, 1.1)
            icons.tile(canvas, x + 54, y + 35, _shape(rules, item), item, 30)
        else:
            icons.good(canvas, x + _WIDTH / 2, y + 35, item, name, 1.3)
        opening = [f"open {config.stacks[stack]}"] * (state.supply[item] > 0)
        canvas.target(x, y, _WIDTH, _STACK_HEIGHT, *opening, f"choose {name}")
        for seat, price in _sale(rules, state, stack):
            canvas.disc(x + 12, y + 70, 7.5, seat, stroke=None, label=names.initial(seat))
            words = f"{'bid' if is_contested else 'paid'} {price:,}"
            canvas.text(x + 22, y + 70, words, size=11, bold=True, fit=_WIDTH - 25)
    return canvas


def _sale(rules: Rules, state: State, stack: int) -> list[tuple[int, int]]:
    """Who leads the bidding or has bought it in this round, if anyone, and at what price."""
    if state.step == BIDDING and state.subject == stack:
        return [(state.leader, state.bid)]
    players = enumerate(state.players[: rules.players] if has_bit(state.sold, stack) else [])
    number = state.round
    return [(seat, each.prices[number]) for seat, each in players if each.items[number] == stack]


def _shape(rules: Rules, tile: int) -> list[tuple[int, int]]:
    return next(iter(orientations(rules, tile).values()))


def draw_market(config: Config, rules: Rules, state: State, seat: int) -> Canvas:
    """What an action can buy."""
    canvas = Canvas(PANEL_WIDTH, column=0)
    price = building_price(rules, state.players[seat])
    _heading(canvas, f"Buildings: {price:,} florins, for {counted(rules.building_points, 'point')}")
    places = _places(_HEIGHT, canvas.bottom + _GAP)
    for (tile, name), (x, y) in zip(enumerate(config.buildings, BUILDING), places, strict=False):
        _ware(canvas, x, y, name, state.supply[tile], f"build {name}")
        icons.tile(canvas, x + _WIDTH / 2, y + 35, _shape(rules, tile), tile, 29)

    _heading(canvas, f"Freedoms: {rules.freedom_price:,} florins")
    places = _places(_HEIGHT, canvas.bottom + _GAP)
    for (good, name), (x, y) in zip(enumerate(config.freedoms, FREEDOM), places, strict=False):
        _ware(canvas, x, y, name, state.supply[good], f"freedom {name}")
        icons.good(canvas, x + _WIDTH / 2, y + 35, good, name, 1.2)

    _heading(canvas, f"A profession: {rules.hire_price:,}. A bonus card: {rules.bonus_price:,}")
    decks = [(PROFESSION_DECK, "profession", "hire"), (BONUS_DECK, "bonus card", "bonus")]
    places = _places(_HEIGHT, canvas.bottom + _GAP)
    for (deck, title, action), (x, y) in zip(decks, places, strict=False):
        _ware(canvas, x, y, title, state.decks[deck].size, action)
        icons.card(canvas, x + _WIDTH / 2, y + 35, deck, 1.2)
    return canvas


def _heading(canvas: Canvas, words: str) -> None:
    canvas.text(_GAP, canvas.bottom + 11, words, size=11, fit=PANEL_WIDTH - 2 * _GAP)
