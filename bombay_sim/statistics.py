"""Figures for analysts."""

from collections.abc import Sequence
from typing import Annotated

from bombay_sim.records import MAX_SITES, Rules, State
from meeple_sim.kit import Array, Int32, Record, Statistic, count_bits, jit


class Statistics(Record):
    palaces: Int32
    clients: Int32
    city_colours: Int32
    bales_sold: Int32
    tolls: Int32
    first_palace: Int32
    palace: Annotated[Array[Int32], MAX_SITES]


def statistics(sites: Sequence[str]) -> list[Statistic]:
    return [
        Statistic("palaces", phrase="builds {value} palaces"),
        Statistic("clients", phrase="gains {value} clients"),
        Statistic("city_colours", phrase="collects {value} city colours"),
        Statistic("bales_sold", phrase="sells {value} bales"),
        Statistic("tolls", phrase="earns {value} rupees in tolls"),
        Statistic("first_palace", levels=sites, phrase="builds its first palace at {level}"),
        Statistic("palace", (sites,), phrase="builds a palace at {label}"),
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
