"""The final score.

In mid-turn a seat is scored against its rivals as the turn found them, so a score reveals nothing.
"""

from formaggio_sim.records import (
    AGES,
    BANCA,
    ORDERS,
    REGIONI,
    VENEZIA,
    VENUES,
    VIGNETO,
    Player,
    Rules,
    State,
)
from formaggio_sim.structures import score_structures
from formaggio_sim.venues import dispatch
from meeple_sim.kit import Int32, Record, count_bits, jit, local_ints, total


class Score(Record):
    vigneto: Int32
    venezia: Int32
    regioni: Int32
    banca: Int32
    orders: Int32
    fruit: Int32
    structures: Int32
    leftovers: Int32


@jit
def score_parts(rules: Rules, state: State, seat: int, score: Score) -> None:
    player = state.players[seat]
    points = local_ints(VENUES)
    for venue in range(VENUES):
        points[venue] = dispatch.score(rules, state, venue, seat)
        if rules.venues[venue].scores_age:
            points[venue] += score_ages(rules, player, venue)
    score.vigneto = points[VIGNETO]
    score.venezia = points[VENEZIA]
    score.regioni = points[REGIONI]
    score.banca = points[BANCA]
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
