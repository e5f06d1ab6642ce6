"""Regioni: cheeses give influence, and whoever has the most in a region scores its token."""

from formaggio_sim.records import MAX_REGIONS, REGIONI, Player, Rules, State
from meeple_sim.kit import count_bits, jit, local_ints, shuffled


@jit
def deal_region_tokens(rules: Rules, state: State, key: int) -> None:
    regions = shuffled(local_ints(MAX_REGIONS), rules.regioni.region_count, key)
    for token, region in enumerate(regions):
        state.region_tokens[region] = rules.regioni.tokens[token]


@jit
def influence(rules: Rules, player: Player, region: int) -> int:
    return count_bits(player.cheeses[REGIONI] & rules.regioni.influence[region])


@jit
def influence_to_beat(rules: Rules, state: State, seat: int, region: int) -> int:
    """The most that any rival had when the turn began."""
    most = 0
    for rival, player in enumerate(state.turn_start[: rules.players]):
        most = max(most, influence(rules, player, region) * (rival != seat))
    return most


@jit
def region_points(rules: Rules, state: State, region: int, own: int, to_beat: int) -> int:
    token, tie = state.region_tokens[region], rules.regioni.tie_points
    return token * (own > to_beat) + tie * ((own == to_beat) & (own > 0))


@jit
def score_regions(rules: Rules, state: State, seat: int) -> int:
    points = 0
    for region in range(rules.regioni.region_count):
        own = influence(rules, state.players[seat], region)
        to_beat = influence_to_beat(rules, state, seat, region)
        points += region_points(rules, state, region, own, to_beat)
    return points
