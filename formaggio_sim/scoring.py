"""The final score, and figures for analysts.

In mid-turn a seat is scored against its rivals as the turn found them, so a score reveals nothing.
"""

from collections.abc import Sequence
from typing import Annotated

from formaggio_sim.records import (
    AGE_NAMES,
    AGES,
    BANCA,
    LEFT,
    ORDERS,
    QUADRANTS,
    RESOURCE_NAMES,
    VENEZIA,
    VENUE_NAMES,
    VENUES,
    VIGNETO,
    Player,
    Rules,
    State,
)
from formaggio_sim.structures import score_structures
from formaggio_sim.venues.banca import score_lines
from formaggio_sim.venues.regioni import score_regions
from formaggio_sim.venues.venezia import score_gondolas
from formaggio_sim.venues.vigneto import score_vintages
from meeple_sim.kit import Array, Int32, Record, Statistic, count_bits, jit, total


class Score(Record):
    vigneto: Int32
    venezia: Int32
    regioni: Int32
    banca: Int32
    orders: Int32
    fruit: Int32
    structures: Int32
    leftovers: Int32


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


@jit
def score_parts(rules: Rules, state: State, seat: int, score: Score) -> None:
    player = state.players[seat]
    score.vigneto = score_ages(rules, player, VIGNETO) + score_vintages(rules, state, player)
    score.venezia = score_ages(rules, player, VENEZIA) + score_gondolas(rules, state, player)
    score.regioni = score_regions(rules, state, seat)
    score.banca = score_ages(rules, player, BANCA) + score_lines(rules, player)
    score.orders = rules.order_points[player.spent[ORDERS]]
    on_fruit, on_jam = cheeses_on_icons(rules, player)
    score.fruit = rules.fruit_points * on_fruit * on_jam
    score.structures = score_structures(rules, player)
    score.leftovers = total(player.stock) // rules.leftovers_per_point


@jit
def cheeses_of_age(rules: Rules, player: Player, venue: int, age: int) -> int:
    return count_bits(player.cheeses[venue] & rules.venues[venue].of_age[age])


@jit
def score_ages(rules: Rules, player: Player, venue: int) -> int:
    points = 0
    for age in range(AGES):
        points += rules.venues[venue].points[age] * cheeses_of_age(rules, player, venue, age)
    return points


@jit
def cheeses_on_icons(rules: Rules, player: Player) -> tuple[int, int]:
    """On fruit, and on jam."""
    on_fruit = on_jam = 0
    for venue in range(VENUES):
        on_fruit += count_bits(player.cheeses[venue] & rules.venues[venue].fruit_icons)
        on_jam += count_bits(player.cheeses[venue] & rules.venues[venue].jam_icons)
    return on_fruit, on_jam


@jit
def tie_break(rules: Rules, state: State, seat: int) -> int:
    return rules.cheese_tokens - state.players[seat].tokens


def statistics(boards: Sequence[str]) -> list[Statistic]:
    return [
        Statistic("board", levels=boards, dealt=True),
        Statistic("start_venue", levels=VENUE_NAMES, dealt=True),
        Statistic("start_resource", levels=RESOURCE_NAMES, dealt=True),
        Statistic("cheeses", axes=(AGE_NAMES + VENUE_NAMES,)),
        *map(Statistic, ("parlours", "structures", "orders", "turns", "capped")),
    ]


@jit
def measure(rules: Rules, state: State, seat: int, found: Statistics) -> None:
    player, place = state.players[seat], rules.places[seat]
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
