"""A merchant who runs the most profitable errand: fetch a bale, then sell it or build with it.

Values are in hundredths of a rupee, net of the AP that they take.
"""

from typing import Annotated

from bombay_sim.cities import earns_token
from bombay_sim.palaces import may_build_at
from bombay_sim.records import (
    BALE_TOKEN,
    BUILD,
    BUY,
    CITY_TOKEN,
    CLIENT_TOKEN,
    COLOURS,
    MAX_CITIES,
    MAX_SITES,
    MOVE,
    NOBODY,
    NONE,
    RUPEES_TOKEN,
    SELL,
    TAKE,
    Player,
    Rules,
    State,
)
from meeple_sim.kit import (
    Actions,
    Array,
    Record,
    below,
    best_of,
    count_bits,
    derive,
    jit,
    local,
    local_ints,
)

RUPEE = 100
NOW = 1 << 40  # outranks any walk
MAX_CHOICES = MOVE + MAX_SITES
JITTER = 8  # settles near ties between errands at random

# Judgement, as opposed to rules.
HASTE_PERCENT = 140  # an AP's worth, against what consolidating would pay for it
EMPIRE_STEPS = 5  # palaces and clients that it takes to earn the best payout
AP_PER_CITY_COLOUR = 7
TRAFFIC_PERCENT = 35  # of rivals' AP that go into entering a site
BALE_WORTH_PERCENT = 50  # of a top sale, for a free bale
TOLL_AVERSION = 25  # enough to pick between equal ways, never to take a longer one
ERRANDS, TIES = range(2)


class Outlook(Record):
    """What things are worth to the mover now."""

    action_points: int  # left in the game
    action_point: int
    client: int
    city_colour: int
    tolls_per_road: int
    sales: Annotated[Array[Array[int]], COLOURS, MAX_CITIES]


class Errand(Record):
    value: int
    site: int
    action: int  # to play there: BUY, SELL or BUILD


@jit
def heuristic(rules: Rules, state: State, seat: int, choices: Actions, key: int) -> int:
    player = state.players[seat]
    outlook = local(Outlook)
    survey(rules, state, player, outlook)
    errand = local(Errand)
    plan(rules, state, player, outlook, errand, derive(key, ERRANDS))
    values = local_ints(MAX_CHOICES)
    for index, action in enumerate(choices):
        if action >= MOVE:
            values[index] = value_of_move(rules, state, seat, errand, action - MOVE)
        elif action >= BUY:
            values[index] = value_of_trade(rules, state, player, outlook, errand, action)
    return best_of(choices, values, derive(key, TIES))


@jit
def survey(rules: Rules, state: State, player: Player, outlook: Outlook) -> None:
    turns_after_this = (rules.sets - state.set) * rules.turns_per_set - state.turn - 1
    own_turns = turns_after_this // rules.players
    outlook.action_points = state.action_points + own_turns * rules.action_points
    outlook.action_point = max(
        HASTE_PERCENT * rules.consolidate_rupees // rules.action_points, JITTER
    )
    outlook.client = RUPEE * (rules.empire[0] - rules.empire[rules.players - 1]) // EMPIRE_STEPS
    outlook.city_colour = value_of_city_colour(rules, player, outlook.action_points)
    traffic = (turns_after_this - own_turns) * rules.action_points * TRAFFIC_PERCENT
    outlook.tolls_per_road = traffic * rules.palace_toll // max(rules.road_ends, 1)
    for city in range(rules.city_count):
        token = outlook.city_colour * earns_token(state, player, city)
        for place, colour in enumerate(state.cities[city].demand):
            sale = rules.sales[place]
            bonus = rules.sale_bonus[colour]
            income = RUPEE * (sale.rupees + bonus.rupees)
            outlook.sales[colour][city] = (
                income + outlook.client * (sale.clients + bonus.clients) + token
            )


@jit
def value_of_city_colour(rules: Rules, player: Player, action_points: int) -> int:
    """The best prestige for each colour, over as many more colours as there is time for."""
    held = count_bits(player.city_colours)
    best = 0
    for more in range(
        1, min(1 + action_points // AP_PER_CITY_COLOUR, rules.city_colours - held) + 1
    ):
        best = max(best, RUPEE * (rules.prestige[held + more] - rules.prestige[held]) // more)
    return best


@jit
def value_of_palace(rules: Rules, state: State, player: Player, outlook: Outlook, site: int) -> int:
    if not may_build_at(rules, state, player, site):
        return 0
    value = outlook.client + outlook.tolls_per_road * rules.sites[site].road_count
    token = state.plots[site].token
    if token == CITY_TOKEN:
        value += outlook.city_colour
    elif token == CLIENT_TOKEN:
        value += outlook.client * rules.bonus.clients
    elif token == RUPEES_TOKEN:
        value += RUPEE * rules.bonus.rupees
    elif token == BALE_TOKEN:
        value += rules.sales[0].rupees * BALE_WORTH_PERCENT
    return value


@jit
def net(outlook: Outlook, gain: int, cost: int) -> int:
    """A gain less the AP that it costs, or nothing if the game ends first."""
    return gain - cost * outlook.action_point if cost <= outlook.action_points else 0


@jit
def consider(best: Errand, value: int, site: int, action: int, key: int) -> None:
    if value > 0:
        value += below(derive(key, site), JITTER)
        if value > best.value:
            best.value = value
            best.site = site
            best.action = action


@jit
def plan(
    rules: Rules, state: State, player: Player, outlook: Outlook, best: Errand, key: int
) -> None:
    """The best use of a bale on the elephant, unless fetching another comes first."""
    here = player.site
    best.site = NONE
    if player.load > 0:
        plan_sale(rules, player, outlook, best, key)
        plan_palace(rules, state, player, outlook, best, key)
    if player.load == rules.elephant_capacity or best.site == here:
        return
    onward = best.site
    best.value = 0
    for post in rules.posts[: rules.post_count]:
        walk = rules.distance[here][post]
        if onward != NONE and walk + rules.distance[post][onward] > rules.distance[here][onward]:
            continue  # with a bale on board, only a post on the way is worth a stop
        consider(best, value_of_purchase(rules, state, player, outlook, post, walk), post, BUY, key)


@jit
def plan_sale(rules: Rules, player: Player, outlook: Outlook, best: Errand, key: int) -> None:
    for city, site in enumerate(rules.cities[: rules.city_count]):
        gain = 0
        for colour in range(COLOURS):
            gain = max(gain, outlook.sales[colour][city] * (player.bales[colour] > 0))
        cost = rules.distance[player.site][site] + rules.sell_cost
        consider(best, net(outlook, gain, cost), site, SELL, key)


@jit
def plan_palace(
    rules: Rules, state: State, player: Player, outlook: Outlook, best: Errand, key: int
) -> None:
    gain = value_of_palace(rules, state, player, outlook, player.site)
    consider(best, net(outlook, gain, rules.build_cost), player.site, BUILD, key)
    for site in rules.bonus_sites[: rules.bonus_count]:
        cost = rules.distance[player.site][site] + rules.build_cost
        gain = value_of_palace(rules, state, player, outlook, site)
        consider(best, net(outlook, gain, cost), site, BUILD, key)


@jit
def value_of_bale(rules: Rules, outlook: Outlook, colour: int, site: int, spent: int) -> int:
    """Its best sale, starting from `site` once `spent` AP are gone."""
    best = 0
    for city in range(rules.city_count):
        cost = spent + rules.distance[site][rules.cities[city]] + rules.sell_cost
        best = max(best, net(outlook, outlook.sales[colour][city], cost))
    return best


@jit
def time_to_buy(rules: Rules, state: State, walk: int, cost: int) -> int:
    """The AP gone once a bale is bought, counting those lost in waiting for a fresh turn."""
    left = state.action_points - walk
    if left < 0:
        left %= rules.action_points
    elif state.purchases == rules.purchases_per_turn:
        return state.action_points + cost
    return walk + cost + (left if left < cost else 0)


@jit
def value_of_purchase(
    rules: Rules, state: State, player: Player, outlook: Outlook, post: int, walk: int
) -> int:
    colour = state.plots[post].post_colour
    price = rules.prices[state.market[colour]]
    if state.stock[colour] == 0 or player.rupees < price.rupees:
        return 0
    spent = time_to_buy(rules, state, walk, price.action_points)
    palace = net(
        outlook, value_of_palace(rules, state, player, outlook, post), spent + rules.build_cost
    )
    return max(value_of_bale(rules, outlook, colour, post, spent), palace) - RUPEE * price.rupees


@jit
def value_of_move(rules: Rules, state: State, seat: int, errand: Errand, site: int) -> int:
    """Above that of stopping, which is 0, only for a step on a shortest way to the errand."""
    if errand.site == NONE:
        return -RUPEE
    way = rules.sites[site].entry_cost + rules.distance[site][errand.site]
    detour = way - rules.distance[state.players[seat].site][errand.site]
    owner = state.plots[site].palace_owner
    pays_rival = owner != NOBODY and owner != seat and rules.palace_toll > 0
    return RUPEE // 2 - RUPEE * detour - TOLL_AVERSION * pays_rival


@jit
def value_of_trade(
    rules: Rules, state: State, player: Player, outlook: Outlook, errand: Errand, action: int
) -> int:
    here = player.site
    if action >= TAKE:
        return value_of_bale(rules, outlook, action - TAKE, here, 0)
    if action == BUY:
        return RUPEE if value_of_purchase(rules, state, player, outlook, here, 0) > 0 else -RUPEE
    if errand.site != here or errand.action != (BUILD if action >= BUILD else SELL):
        return -RUPEE
    if action >= BUILD:  # with the bale that would sell worst
        return NOW - value_of_bale(rules, outlook, action - BUILD, here, 0)
    return NOW + outlook.sales[action - SELL][rules.sites[here].city]
