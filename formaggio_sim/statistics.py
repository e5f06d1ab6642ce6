"""Figures for analysts."""

from collections.abc import Sequence
from typing import Annotated

from formaggio_sim.records import (
    AGE_NAMES,
    AGES,
    LEFT,
    ORDERS,
    QUADRANTS,
    RESOURCE_NAMES,
    VENUE_NAMES,
    VENUES,
    Rules,
    State,
)
from formaggio_sim.scoring import cheeses_of_age
from meeple_sim.kit import Array, Int32, Record, Statistic, count_bits, jit

ROTATION_NOTE = (
    "A rotation place is named by the resource to a player's left at set-up. "
    "It decides the starting resources and also the order in which the player faces all four, "
    "so an edge may come from either."
)


class Statistics(Record):
    board: Int32
    start_venue: Int32
    start_resource: Int32
    cheeses: Annotated[Array[Int32], AGES + VENUES]
    parlours: Int32
    structures: Int32
    orders: Int32
    turns: Int32
    capped: Int32


def statistics(boards: Sequence[str]) -> list[Statistic]:
    return [
        Statistic("board", levels=boards, dealt=True),
        Statistic("start_venue", levels=VENUE_NAMES, dealt=True, called="starting at {}"),
        Statistic(
            "start_resource",
            levels=RESOURCE_NAMES,
            dealt=True,
            title="rotation place",
            note=ROTATION_NOTE,
            called="the {} rotation place",
        ),
        Statistic(
            "cheeses", axes=(AGE_NAMES + VENUE_NAMES,), phrase="makes {value} {label} cheeses"
        ),
        Statistic("parlours", phrase="uses {value} parlours"),
        Statistic("structures", phrase="builds {value} structures"),
        Statistic("orders", phrase="completes {value} orders"),
        Statistic("turns", phrase="plays {value} turns"),
        Statistic("capped", phrase="is stopped by the cap on turns"),
    ]


@jit
def measure(rules: Rules, state: State, seat: int, found: Statistics) -> None:
    player = state.players[seat]
    place = rules.places[seat]
    found.board = player.board
    found.start_venue = state.venues[place]
    found.start_resource = state.resources[(place + LEFT) % QUADRANTS]
    for venue in range(VENUES):
        found.cheeses[AGES + venue] = count_bits(player.cheeses[venue])
        for age in range(AGES):
            found.cheeses[age] += cheeses_of_age(rules, player, venue, age)
    found.parlours = count_bits(player.milked)
    found.structures = count_bits(player.built)
    found.orders = player.spent[ORDERS]
    found.turns = state.turn
    found.capped = state.moving == 0
    for anyone in state.players[: rules.players]:
        found.capped &= anyone.tokens > 0
