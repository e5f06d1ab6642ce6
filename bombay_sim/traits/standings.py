"""The traits of what a seat has built up, beside its rivals: prestige, empire and tolls."""

from typing import Annotated

from bombay_sim.palaces import may_build_at
from bombay_sim.records import CITY_TOKEN, MAX_CITY_COLOURS, NEVER, NOBODY, Player, Rules, State
from bombay_sim.scoring import empire_size
from bombay_sim.traits.errands import BUSY_SITE, LONG_WAY, Outlook
from meeple_sim.kit import (
    Array,
    Float32,
    Record,
    count_bits,
    jit,
    lowest_bit,
    one_hot,
    thermometer,
    without_lowest,
)

WIDE_GAP = 3  # between two empires; a wider one counts as this
MANY_CLIENTS = 8


class Prestige(Record):
    colours: Annotated[Array[Float32], 5]
    payout: Float32
    gains: Annotated[Array[Float32], 2]  # from one and two more colours
    obtainable: Annotated[Array[Float32], 4]
    nearest: Annotated[Array[Float32], 6]  # one-hot: the AP to earn another colour, given a bale
    second_nearest: Float32
    last_tokens: Float32  # open cities that have only one left
    rivals_payout: Float32
    rivals_gain: Float32  # from one more colour each


class Empire(Record):
    payout: Float32
    gains: Annotated[Array[Float32], 2]  # from one and two more clients
    loss: Float32  # if every rival gained one
    rivals: Annotated[Array[Float32], 2 * WIDE_GAP + 1]  # how many, by the seat's lead over them
    close_ties_won: Float32  # of rivals within one, those with fewer clients less those with more
    mean_lead: Float32
    clients: Float32
    can_build: Float32


class Tolls(Record):
    own: Float32  # the traffic through its palaces, times the time left
    rivals: Float32
    free_here: Float32  # the same, if it could build where it stands
    ahead: Float32  # what its next step might pay to rivals


@jit
def prestige_gain(rules: Rules, held: int, more: int) -> int:
    return rules.prestige[min(held + more, MAX_CITY_COLOURS)] - rules.prestige[held]


@jit
def assess_prestige(rules: Rules, state: State, seat: int, outlook: Outlook, out: Prestige) -> None:
    estimates = rules.estimates
    player = state.players[seat]
    held = count_bits(player.city_colours)
    thermometer(out.colours, held)
    out.payout = rules.prestige[held] * estimates.per_payout
    for more in range(len(out.gains)):
        out.gains[more] = prestige_gain(rules, held, more + 1) * estimates.per_payout
    payouts = gains = 0
    for rival in state.players[: rules.players]:
        payouts += rules.prestige[count_bits(rival.city_colours)]
        gains += prestige_gain(rules, count_bits(rival.city_colours), 1)
    per_rival = estimates.per_payout * estimates.per_rival
    out.rivals_payout = (payouts - rules.prestige[held]) * per_rival
    out.rivals_gain = (gains - prestige_gain(rules, held, 1)) * per_rival
    assess_colours_left(rules, state, player, outlook, out)


@jit
def assess_colours_left(
    rules: Rules, state: State, player: Player, outlook: Outlook, out: Prestige
) -> None:
    nearest = second = NEVER
    obtainable = count_bits(outlook.open_cities)
    last_tokens = 0
    cities = outlook.open_cities
    while cities:
        city = lowest_bit(cities)
        cities = without_lowest(cities)
        time = rules.estimates.sale_times[player.site][city]
        nearest, second = min(nearest, time), min(second, max(nearest, time))
        last_tokens += state.cities[city].tokens == 1
    for site in rules.bonus_sites[: rules.bonus_count if player.palaces < rules.palaces else 0]:
        if state.plots[site].token == CITY_TOKEN:
            time = rules.distance[player.site][site] + rules.build_cost
            nearest, second = min(nearest, time), min(second, max(nearest, time))
            obtainable += 1
    thermometer(out.obtainable, obtainable)
    out.last_tokens = last_tokens * 0.5
    if nearest <= outlook.left_in_game:
        one_hot(out.nearest, nearest - 1)
    out.second_nearest = max(LONG_WAY + 1 - second, 0) * (1 / LONG_WAY)


@jit
def is_behind(lead: int, client_lead: int) -> bool:
    """Whether an empire with these leads over another ranks below it."""
    return 2 * lead - (client_lead < 0) < 0


@jit
def assess_empire(rules: Rules, state: State, seat: int, out: Empire) -> None:
    estimates = rules.estimates
    player = state.players[seat]
    best_rank = worst_rank = rank_with_one = rank_with_two = rank_if_caught = leads = ties_won = 0
    for other, rival in enumerate(state.players[: rules.players]):
        if other != seat:
            lead = empire_size(player) - empire_size(rival)
            clients = player.clients - rival.clients
            best_rank += is_behind(lead, clients)
            worst_rank += not is_behind(-lead, -clients)
            rank_with_one += is_behind(lead + 1, clients + 1)
            rank_with_two += is_behind(lead + 2, clients + 2)
            rank_if_caught += is_behind(lead - 1, clients - 1)
            out.rivals[WIDE_GAP + min(max(lead, -WIDE_GAP), WIDE_GAP)] += 0.5
            ties_won += (abs(lead) <= 1) * min(max(clients, -1), 1)
            leads += lead
    payout = (rules.empire[best_rank] + rules.empire[worst_rank]) * 0.5  # near enough, if pooled
    out.payout = payout * estimates.per_payout
    out.gains[0] = (rules.empire[rank_with_one] - payout) * estimates.per_payout
    out.gains[1] = (rules.empire[rank_with_two] - payout) * estimates.per_payout
    out.loss = (payout - rules.empire[rank_if_caught]) * estimates.per_payout
    out.close_ties_won = ties_won * estimates.per_rival
    out.mean_lead = leads * estimates.per_rival * (1 / MANY_CLIENTS)
    out.clients = player.clients * (1 / MANY_CLIENTS)
    out.can_build = player.palaces < rules.palaces


@jit
def assess_tolls(rules: Rules, state: State, seat: int, outlook: Outlook, out: Tolls) -> None:
    estimates = rules.estimates
    player = state.players[seat]
    own_traffic = traffic = near = 0
    for site in range(rules.site_count):
        owner = state.plots[site].palace_owner
        if owner != NOBODY:
            traffic += estimates.traffic[site]
            own_traffic += estimates.traffic[site] * (owner == seat)
    for site in rules.sites[player.site].neighbours[: rules.sites[player.site].road_count]:
        owner = state.plots[site].palace_owner
        near += (owner != NOBODY) & (owner != seat)
    toll = rules.palace_toll * estimates.per_rupee
    per_traffic = toll * outlook.left_to_rivals * estimates.per_game * (1 / BUSY_SITE)
    out.own = own_traffic * per_traffic
    out.rivals = (traffic - own_traffic) * per_traffic * estimates.per_rival
    out.free_here = (
        estimates.traffic[player.site]
        * per_traffic
        * may_build_at(rules, state, player, player.site)
    )
    out.ahead = near * toll
