"""A player's board: stock, workers, orders, parlours and structures."""

from formaggio_sim import icons
from formaggio_sim.records import (
    AGE_NAMES,
    BARN,
    ORDER_NAMES,
    ORDERS,
    PARLOUR_NAMES,
    RESOURCE_NAMES,
    STRUCTURE_NAMES,
    TYPE_NAMES,
    Player,
    State,
)
from formaggio_sim.schema import Board
from formaggio_sim.sections import ANY
from formaggio_sim.venues.view import MARGIN
from meeple_sim.kit import PANEL_WIDTH, Canvas, Paint, PlayerNames, counted, has_bit

_WIDTH = PANEL_WIDTH - 2 * MARGIN
_TILE_WIDTH = (_WIDTH + 4) / 4 - 4
_CARD_WIDTH = 30


def draw_own(state: State, board: Board, player: Player, seat: int, names: PlayerNames) -> Canvas:
    canvas = Canvas(PANEL_WIDTH, column=0)
    _stock(canvas, player, seat, names)
    _workers(canvas, state, player, canvas.bottom + 4)
    _parlours(canvas, board, player, canvas.bottom + 6)
    _structures(canvas, board, player, canvas.bottom + 5)
    done = counted(player.spent[ORDERS], "order")
    canvas.text(MARGIN, canvas.bottom + 11, f"{done} completed. Open:", size=11)
    _orders(canvas, player, 150, canvas.bottom - 11)
    y = canvas.bottom + 12
    for number, age in enumerate(AGE_NAMES):
        x = MARGIN + number * 80
        canvas.box(x, y - 6, 28, 12, icons.AGE_PAINTS[age], stroke=None)
        icons.age(canvas, x + 14, y, age)
        canvas.text(x + 31, y, age, size=11, fill=Paint.MUTED)
    return canvas


def draw_rival(state: State, player: Player, seat: int, names: PlayerNames) -> Canvas:
    canvas = Canvas(PANEL_WIDTH, column=2)
    _stock(canvas, player, seat, names)
    top = canvas.bottom + 3
    for worker, name in enumerate(TYPE_NAMES):
        x = MARGIN + worker * 44
        away = player.back_on[worker] - state.turn
        icons.cheese(canvas, x + 20, top + 8, name, 0.75)
        words = f"in {away}" if away > 0 else "ready"
        canvas.text(x + 20, top + 22, words, size=10, anchor="middle", bold=away <= 0)
    _orders(canvas, player, 150, top)
    built = [name for number, name in enumerate(STRUCTURE_NAMES) if has_bit(player.built, number)]
    used = counted(player.milked.bit_count(), "parlour")
    done = counted(player.spent[ORDERS], "order")
    words = f"{used} used, {done} done" + f"; {', '.join(built)}" * bool(built)
    canvas.paragraph(MARGIN, canvas.bottom + 8, words, _WIDTH, size=10.5, fill=Paint.MUTED)
    return canvas


def _stock(canvas: Canvas, player: Player, seat: int, names: PlayerNames) -> None:
    canvas.box(MARGIN, 3, _WIDTH, 27, stroke=seat, weight=1.5)
    icons.token(canvas, MARGIN + 19, 16, seat, names.initial(seat), 1.2)
    canvas.text(MARGIN + 37, 17, f"{player.tokens} to place", bold=True)
    for kind, name in enumerate(RESOURCE_NAMES):
        x = 150 + kind * 48
        icons.good(canvas, x, 16, name, 0.9)
        canvas.text(x + 12, 17, player.stock[kind], size=14, bold=True, fit=24)


def _workers(canvas: Canvas, state: State, player: Player, y: float) -> None:
    pitch = (_WIDTH + 4) / len(TYPE_NAMES)
    for worker, name in enumerate(TYPE_NAMES):
        x = MARGIN + worker * pitch
        away = player.back_on[worker] - state.turn
        ground, edge = (Paint.PANEL, None) if away > 0 else (Paint.WHITE, Paint.INK)
        canvas.box(x, y, pitch - 4, 32, ground, stroke=edge, radius=16)
        icons.cheese(canvas, x + 18, y + 16, name)
        canvas.text(x + 34, y + 10, f"{name} worker", size=11, bold=away <= 0)
        canvas.text(x + 34, y + 23, f"back in {away}" if away > 0 else "ready", size=11)


def _orders(canvas: Canvas, player: Player, left: float, top: float) -> None:
    """As small cards, which look like the spaces that complete them."""
    x = left
    for name, count in zip(ORDER_NAMES, player.orders, strict=True):
        if not count:
            continue
        if x + _CARD_WIDTH > PANEL_WIDTH:
            x = left
            top += 31
        kind, age = name.split()
        canvas.box(x, top, _CARD_WIDTH, 28, icons.AGE_PAINTS[age], stroke=Paint.MUTED)
        icons.cheese(canvas, x + 14, top + 11, kind, 0.8)
        icons.age(canvas, x + 15, top + 23, age)
        if count > 1:
            canvas.disc(x + _CARD_WIDTH - 1, top + 5, 6, Paint.INK, label=count)
        x += _CARD_WIDTH + 7
    if not any(player.orders):
        canvas.text(x, top + 11, "no orders", size=11, fill=Paint.MUTED)


def _tile(
    canvas: Canvas, x: float, y: float, height: float, title: str, done: str, *actions: str
) -> None:
    canvas.target(x, y, _TILE_WIDTH, height, *actions)
    grounds = {"": Paint.WHITE, "used": Paint.PANEL, "built": Paint.MEADOW}
    canvas.box(x, y, _TILE_WIDTH, height, grounds[done])
    canvas.text(x + 4, y + 10, title, size=11, bold=True, fit=_TILE_WIDTH - 7)
    canvas.text(x + 4, y + 25, done, size=11)


def _price(canvas: Canvas, x: float, y: float, cost: int, resource: str) -> None:
    icons.good(canvas, x + 13 + canvas.text(x + 4, y + 25, cost, size=12), y + 25, resource, 0.7)


def _parlours(canvas: Canvas, board: Board, player: Player, y: float) -> None:
    for number, (_, parlour) in enumerate(board.parlours):
        x = MARGIN + number * (_TILE_WIDTH + 4)
        is_used = has_bit(player.milked, number)
        _tile(canvas, x, y, 48, "Parlour", "used" * is_used, f"milk {PARLOUR_NAMES[number]}")
        if not is_used:
            _price(canvas, x, y, parlour.cost, "livestock")
        if parlour.type != ANY:
            icons.cheese(canvas, x + _TILE_WIDTH - 15, y + 25, parlour.type, 0.8)
        makes = f"{parlour.type} {parlour.age}".replace(f"{ANY} {ANY}", "any cheese")
        canvas.text(x + 4, y + 40, makes, size=10.5, fit=_TILE_WIDTH - 7)


def _structures(canvas: Canvas, board: Board, player: Player, y: float) -> None:
    headquarters = board.headquarters
    effects = (
        (f"+{board.barn.gain}", "for a worker"),
        (f"+{board.dock.gain}", f"in {board.dock.venue.title()}"),
        (f"+{board.greenhouse.gain}", "more, per turn"),
        (f"{counted(headquarters.points, 'point')} a", "that you use"),
    )
    for number, (name, (amount, when)) in enumerate(zip(STRUCTURE_NAMES, effects, strict=True)):
        structure = getattr(board, name)
        x = MARGIN + number * (_TILE_WIDTH + 4)
        is_built = has_bit(player.built, number)
        uses = [f"barn {worker}" for worker in TYPE_NAMES] if number == BARN and is_built else []
        _tile(canvas, x, y, 64, name.title(), "built" * is_built, f"build {name}", *uses)
        if not is_built:
            _price(canvas, x, y, structure.cost, "structures")
        width = canvas.text(x + 4, y + 42, amount, size=11, bold=True, fit=56)
        icons.good(canvas, x + 13 + width, y + 42, structure.resource, 0.7)
        canvas.text(x + 4, y + 56, when, size=10.5, fit=_TILE_WIDTH - 7)
