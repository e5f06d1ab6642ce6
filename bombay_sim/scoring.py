"""The final score, and figures for analysts."""

from collections.abc import Sequence
from typing import Annotated

from bombay_sim.records import MAX_SITES, Player, Rules, State
from meeple_sim.kit import Array, Int32, Record, Statistic, count_bits, jit


class Score(Record):
    rupees: Int32
    empire: Int32
    prestige: Int32


class Statistics(Record):
    palaces: Int32
    clients: Int32
    city_colours: Int32
    bales_sold: Int32
    tolls: Int32
    first_palace: Int32
    palace: Annotated[Array[Int32], MAX_SITES]


@jit
def score_parts(rules: Rules, state: State, seat: int, score: Score) -> None:
    player = state.players[seat]
    score.rupees = player.rupees
    score.empire = empire_payout(rules, state, player)
    score.prestige = rules.prestige[count_bits(player.city_colours)]


@jit
def empire_size(player: Player) -> int:
    return player.palaces + player.clients


@jit
def empire_payout(rules: Rules, state: State, player: Player) -> int:
    """Players who are level, even on clients, pool the payouts of their places."""
    ahead = level = 0
    for other in state.players[: rules.players]:
        lead = empire_size(other) - empire_size(player)
        lead = lead if lead != 0 else other.clients - player.clients
        ahead += lead > 0
        level += lead == 0
    pool = 0
    for payout in rules.empire[ahead : ahead + level]:
        pool += payout
    return pool // level


@jit
def tie_break(rules: Rules, state: State, seat: int) -> int:
    return state.players[seat].clients


def statistics(sites: Sequence[str]) -> list[Statistic]:
    counts = ("palaces", "clients", "city_colours", "bales_sold", "tolls")
    return [
        *map(Statistic, counts),
        Statistic("first_palace", levels=sites),
        Statistic("palace", (sites,)),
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
