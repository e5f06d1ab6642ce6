"""For analysts: each decision's figures, the orders as dealt, and the components."""

from typing import Annotated

from formaggio_sim.records import (
    AGE_NAMES,
    BUILD,
    LIVESTOCK,
    MILK,
    ORDER_KINDS,
    ORDER_NAMES,
    ORDERS,
    PARLOUR_NAMES,
    PLOT_NAMES,
    RESOURCE_NAMES,
    STRUCTURE_NAMES,
    STRUCTURE_TOKENS,
    STRUCTURES,
    USE_BARN,
    VENUE_NAMES,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_resource, facing_venue
from meeple_sim.kit import Array, Components, Hand, Int32, Record, Statistic, jit

ORDER_NOTE = (
    "Only some rotation places start with orders, so an order is set against the average of all "
    "that were dealt."
)
ITEMS = (*STRUCTURE_NAMES, *(f"parlour {name}" for name in PARLOUR_NAMES))


class Figures(Record):
    venue: Annotated[Int32, Statistic(levels=VENUE_NAMES)]
    resource: Annotated[Int32, Statistic(levels=RESOURCE_NAMES)]
    cheese_tokens: Int32
    item: Annotated[Int32, Statistic(levels=ITEMS)]
    buyer: Int32
    price: Int32


class Hands(Record):
    start_order: Annotated[Array[Int32], ORDER_KINDS]


def hands(rules: Rules) -> list[Hand]:
    dealt = any(any(board.start[ORDERS]) for board in rules.boards[: rules.board_count])
    orders = Hand(
        "start_order", ORDER_NAMES, "starting order", ORDER_NOTE, "starting with a {} order"
    )
    return [orders] if dealt else []


def components(rules: Rules) -> list[Components]:
    plots = [f"{resource} {plot}" for resource in RESOURCE_NAMES for plot in PLOT_NAMES]
    cheeses = [
        f"{name} {age}"
        for name, venue in zip(VENUE_NAMES, rules.venues, strict=True)
        for age, spaces in zip(AGE_NAMES, venue.of_age, strict=True)
        if spaces & venue.open
    ]
    return [
        Components.used_by(
            "structure", STRUCTURE_NAMES, "build", per="board", keys=["boards.{owner}.{name}"]
        ),
        Components.used_by(
            "parlour", PARLOUR_NAMES, "milk", per="board", keys=["boards.{owner}.parlours.{name}"]
        ),
        Components.used_by("gathering space", plots, "gather", staple=True),
        Components.used_by("cheese space", cheeses, "make", "put", staple=True),
    ]


@jit
def count_hands(rules: Rules, state: State, seat: int, found: Hands) -> None:
    for kind in range(ORDER_KINDS):
        found.start_order[kind] = state.players[seat].orders[kind]


@jit
def annotate(
    rules: Rules, before: State, after: State, seat: int, action: int, found: Figures
) -> None:
    player = before.players[seat]
    spent = after.players[seat].spent
    found.venue = facing_venue(rules, before, seat)
    found.resource = facing_resource(rules, before, seat)
    found.cheese_tokens = player.tokens
    if BUILD <= action < USE_BARN:
        found.item = action - BUILD
        found.buyer = seat
        found.price = spent[STRUCTURE_TOKENS] - player.spent[STRUCTURE_TOKENS]
    elif MILK <= action < BUILD:
        found.item = STRUCTURES + action - MILK
        found.buyer = seat
        found.price = spent[LIVESTOCK] - player.spent[LIVESTOCK]
