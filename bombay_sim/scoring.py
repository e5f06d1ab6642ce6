"""The final score."""

from bombay_sim.records import Player, Rules, State
from meeple_sim.kit import Int32, Record, count_bits, jit


class Score(Record):
    rupees: Int32
    empire: Int32
    prestige: Int32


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
    """The final payout for palaces and clients.

    Players who are level, even on clients, pool the payouts of their places.
    """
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
