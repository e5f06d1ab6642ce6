"""Figures for analysts."""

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
    board: Annotated[Int32, lambda config: Statistic(levels=list(config.boards), dealt=True)]
    start_venue: Annotated[
        Int32, Statistic(levels=VENUE_NAMES, dealt=True, called="starting at {}")
    ]
    start_resource: Annotated[
        Int32,
        Statistic(
            levels=RESOURCE_NAMES,
            dealt=True,
            title="rotation place",
            note=ROTATION_NOTE,
            called="the {} rotation place",
        ),
    ]
    cheeses: Annotated[
        Array[Int32],
        AGES + VENUES,
        Statistic(axes=(AGE_NAMES + VENUE_NAMES,), phrase="makes {value} {label} cheeses"),
    ]
    parlours: Annotated[Int32, Statistic(phrase="uses {value} parlours")]
    structures: Annotated[Int32, Statistic(phrase="builds {value} structures")]
    orders: Annotated[Int32, Statistic(phrase="completes {value} orders")]
    turns: Annotated[Int32, Statistic(phrase="plays {value} turns")]
    capped: Annotated[Int32, Statistic(phrase="is stopped by the cap on turns")]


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
