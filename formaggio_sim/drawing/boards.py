"""A player's board: stock, workers, orders, parlours and structures."""

from typing import Any

from formaggio_sim import text
from formaggio_sim.drawing.quadrants import TYPE_PAINTS
from formaggio_sim.records import (
    BARN,
    ORDERS,
    PARLOUR_NAMES,
    RESOURCE_NAMES,
    STRUCTURE_NAMES,
    TYPE_NAMES,
    Player,
    State,
)
from formaggio_sim.schema import Board, Config
from formaggio_sim.sections import ANY
from formaggio_sim.venues.view import QUADRANT_WIDTH, View
from meeple_sim.kit import Canvas, Paint, has_bit

_TILE_PITCH = (QUADRANT_WIDTH + 4) / 4


def draw_board(
    canvas: Canvas, config: Config, facing: View[Any], seat: int, moving: bool, x: float, y: float
) -> None:
    state = facing.state
    player = facing.players[seat]
    name, board = list(config.boards.items())[player.board]
    canvas.box(x, y, QUADRANT_WIDTH, 28, stroke=seat, weight=3 if moving and state.moving else 1)
    canvas.disc(x + 16, y + 14, 10, seat, stroke=None, label=seat)
    title = f"Seat {seat}, board {name}: {player.tokens} cheese tokens"
    canvas.text(x + 33, y + 14, title, bold=True, fit=QUADRANT_WIDTH - 40)
    stock = (f"{each} {count}" for each, count in zip(RESOURCE_NAMES, player.stock, strict=True))
    canvas.text(x + 2, y + 42, ", ".join(stock), size=14, fit=QUADRANT_WIDTH)
    _workers(canvas, state, player, x, y + 54)
    _parlours(canvas, board, player, x, y + 80)
    _structures(canvas, board, player, x, y + 116)
    orders = f"open orders: {text.cards(player.orders)}; completed {player.spent[ORDERS]}"
    y = canvas.paragraph(x + 2, y + 161, orders, QUADRANT_WIDTH)
    if done := text.this_turn(facing, player):
        canvas.paragraph(x + 2, y, f"this turn: {', '.join(done)}", QUADRANT_WIDTH)


def _workers(canvas: Canvas, state: State, player: Player, x: float, y: float) -> None:
    pitch = (QUADRANT_WIDTH + 4) / len(TYPE_NAMES)
    for worker, name in enumerate(TYPE_NAMES):
        left = x + worker * pitch
        away = player.back_on[worker] - state.turn
        fill, edge = (Paint.PANEL, None) if away > 0 else (TYPE_PAINTS[name], Paint.INK)
        label = f"{name} back in {away}" if away > 0 else f"{name} in hand"
        canvas.box(left, y, pitch - 4, 22, fill, stroke=edge, radius=11, label=label)


def _tile(
    canvas: Canvas, x: float, y: float, fill: Paint, title: str, effect: str, *actions: str
) -> None:
    canvas.target(x, y, _TILE_PITCH - 4, 32, *actions)
    canvas.box(x, y, _TILE_PITCH - 4, 32, fill)
    canvas.text(x + 4, y + 10, title, size=11, bold=True, fit=_TILE_PITCH - 11)
    canvas.text(x + 4, y + 23, effect, size=11, fit=_TILE_PITCH - 11)


def _parlours(canvas: Canvas, board: Board, player: Player, x: float, y: float) -> None:
    for number, (_, parlour) in enumerate(board.parlours):
        used = has_bit(player.milked, number)
        title = f"milk {PARLOUR_NAMES[number]}: {'used' if used else f'cost {parlour.cost}'}"
        fill = Paint.PANEL if used else Paint.WHITE
        cheese = f"{parlour.type} {parlour.age}".replace(f"{ANY} {ANY}", "any cheese")
        _tile(
            canvas,
            x + number * _TILE_PITCH,
            y,
            fill,
            title,
            cheese,
            f"milk {PARLOUR_NAMES[number]}",
        )


def _structures(canvas: Canvas, board: Board, player: Player, x: float, y: float) -> None:
    barn, dock, greenhouse, headquarters = (getattr(board, name) for name in STRUCTURE_NAMES)
    effects = (
        (barn.cost, f"+{barn.gain} {barn.resource}"),
        (dock.cost, f"{dock.venue} +{dock.gain} {dock.resource}"),
        (greenhouse.cost, f"+{greenhouse.gain} {greenhouse.resource}"),
        (headquarters.cost, f"{headquarters.points} x {headquarters.resource}"),
    )
    for number, (name, (cost, effect)) in enumerate(zip(STRUCTURE_NAMES, effects, strict=True)):
        built = has_bit(player.built, number)
        title = f"{name}: {'built' if built else f'cost {cost}'}"
        fill = Paint.ORANGE if built else Paint.WHITE
        uses = [f"barn {worker}" for worker in TYPE_NAMES if number == BARN]
        _tile(canvas, x + number * _TILE_PITCH, y, fill, title, effect, f"build {name}", *uses)
