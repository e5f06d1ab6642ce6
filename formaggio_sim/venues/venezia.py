"""Venezia: each cheese launches gondolas, which score for every cheese beside them."""

from formaggio_sim.records import MAX_CANALS, VENEZIA, Player, Rules, State
from meeple_sim.kit import count_bits, jit, local_ints, lowest_bit, shuffled, without_lowest


@jit
def deal_gondolas(rules: Rules, state: State, key: int) -> None:
    canals = shuffled(local_ints(MAX_CANALS), rules.venezia.canal_count, key)
    for canal in canals[: rules.venezia.start_gondolas]:
        state.gondolas |= 1 << canal


@jit
def gondolas_seen(state: State, player: Player) -> int:
    """The canals on which the player knows of a gondola."""
    return state.gondolas | player.this_turn.gondolas


@jit
def in_tray(rules: Rules, state: State, player: Player) -> int:
    return rules.venezia.gondolas - count_bits(gondolas_seen(state, player))


@jit
def free_canals(rules: Rules, state: State, player: Player) -> int:
    """Those beside any cheese of the player's."""
    canals, cheeses = 0, player.cheeses[VENEZIA]
    while cheeses:
        canals |= rules.venezia.beside[lowest_bit(cheeses)]
        cheeses = without_lowest(cheeses)
    return canals & ~gondolas_seen(state, player)


@jit
def room_for_gondolas(rules: Rules, state: State, player: Player) -> int:
    return min(in_tray(rules, state, player), count_bits(free_canals(rules, state, player)))


@jit
def call_for_gondolas(rules: Rules, state: State, player: Player, age: int) -> None:
    room = room_for_gondolas(rules, state, player)
    player.this_turn.gondolas_due = min(rules.venezia.launches[age], room)


@jit
def launch_gondola(player: Player, canal: int) -> None:
    player.this_turn.gondolas |= 1 << canal
    player.this_turn.gondolas_due -= 1


@jit
def score_gondolas(rules: Rules, state: State, player: Player) -> int:
    points, cheeses, gondolas = 0, player.cheeses[VENEZIA], gondolas_seen(state, player)
    while cheeses:
        beside = rules.venezia.beside[lowest_bit(cheeses)]
        points += rules.venezia.gondola_points[count_bits(beside & gondolas)]
        cheeses = without_lowest(cheeses)
    return points
