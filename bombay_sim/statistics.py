"""Figures for analysts."""

from typing import Annotated

from bombay_sim.records import MAX_SITES, Rules, State
from meeple_sim.kit import Array, Int32, Record, Statistic, count_bits, jit


class Statistics(Record):
    palaces: Annotated[Int32, Statistic(phrase="builds {value} palaces")]
    clients: Annotated[Int32, Statistic(phrase="gains {value} clients")]
    city_colours: Annotated[Int32, Statistic(phrase="collects {value} city colours")]
    bales_sold: Annotated[Int32, Statistic(phrase="sells {value} bales")]
    tolls: Annotated[Int32, Statistic(phrase="earns {value} rupees in tolls")]
    first_palace: Annotated[
        Int32,
        lambda config: Statistic(
            levels=config.sites.names, phrase="builds its first palace at {level}"
        ),
    ]
    palace: Annotated[
        Array[Int32],
        MAX_SITES,
        lambda config: Statistic(
            axes=(config.sites.names,), title="palaces", phrase="builds a palace at {label}"
        ),
    ]


@jit
def measure(rules: Rules, state: State, seat: int, found: Statistics) -> None:
    player = state.players[seat]
    found.palaces = player.palaces
    found.clients = player.clients
    found.city_colours = count_bits(player.city_colours)
    found.bales_sold = player.bales_sold
    found.tolls = player.tolls
    found.first_palace = player.first_palace
    for site, plot in enumerate(state.plots[: rules.site_count]):
        found.palace[site] = plot.palace_owner == seat
