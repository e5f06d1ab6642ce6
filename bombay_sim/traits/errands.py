"""The traits of what a seat could do next: sell a bale, build with one, or fetch another.

Errands are ranked by their estimated worth, less that of the AP that they take.
"""

from typing import Annotated

from bombay_sim.records import (
    CITY_TOKEN,
    COLOURS,
    HORIZON,
    MAX_CITIES,
    MIDDLE,
    NEVER,
    NONE,
    PLACES,
    TOKEN_KINDS,
    TRAFFIC_SCALE,
    WORTH_OF_RUPEE,
    Player,
    Rules,
    State,
)
from meeple_sim.kit import (
    Array,
    Float32,
    Int32,
    Record,
    fill,
    has_bit,
    jit,
    local_ints,
    lowest_bit,
    one_hot,
    without_lowest,
)

WORTHLESS = -(1 << 29)  # stays below half of itself whatever worth is added to it
BUSY_SITE = TRAFFIC_SCALE / 10
LONG_WAY = 8  # AP


class Outlook(Record):
    """A seat's time, in AP, and what a sale is worth."""

    spent: int  # of the turn in progress, if it is the seat's
    left_in_set: int
    left_in_game: int
    left_to_rivals: int  # all together
    city_colour: int  # the worth of one more
    open_cities: int  # those whose token the seat can still earn
    sales: Annotated[Array[Array[Int32]], COLOURS + 1, MAX_CITIES]  # to anyone; last, of no bale
    tokens: Annotated[Array[Int32], MAX_CITIES]  # what the seat's sale gains on top of that
    fetches: Annotated[Array[Int32], COLOURS]  # the net worth of buying a bale and selling it


class Sale(Record):
    possible: Float32
    time: Annotated[Array[Float32], 8]  # one-hot, from 1 AP
    rupees: Float32
    clients: Float32
    token: Float32
    net_worth: Float32


class Palace(Record):
    time: Annotated[Array[Float32], 6]
    token: Annotated[Array[Float32], TOKEN_KINDS]
    traffic: Float32
    net_worth: Float32


class Purchase(Record):
    time: Annotated[Array[Float32], 8]
    price: Float32
    after_restock: Float32  # so its colour may not be on sale
    last_bale: Float32
    rivals_nearer: Float32  # to the post, with room for a bale
    net_worth: Float32  # with the sale that follows
    runner_up: Float32  # the same, of the next best colour
    nearest: Annotated[Array[Float32], 6]  # the time to buy anything
    detour: Annotated[Array[Float32], 3]  # to buy on the way to the best sale, from 0 AP
    haul: Float32  # AP from the post to the sale
    sale_worth: Float32
    sale_token: Float32


@jit
def scaled(rules: Rules, worth: int) -> float:
    return worth * rules.estimates.per_rupee * (1 / WORTH_OF_RUPEE)


@jit
def nearness(action_points: int) -> float:
    return max(LONG_WAY - action_points, 0) * (1 / LONG_WAY)


@jit
def best_city(rules: Rules, outlook: Outlook, colour: int, site: int, time: int) -> tuple[int, int]:
    """The net worth and city of a colour's best sale from `site` within `time`, or else NONE."""
    estimates = rules.estimates
    best = WORTHLESS // 2
    found = NONE
    for city in range(rules.city_count):
        cost = estimates.sale_times[site][city]
        net = outlook.sales[colour][city] + outlook.tokens[city] - cost * estimates.action_point
        if (net > best) & (cost <= time):
            best = net
            found = city
    return best, found


@jit
def best_sale(
    rules: Rules, outlook: Outlook, colours: int, site: int, time: int
) -> tuple[int, int]:
    """Likewise, the colour and city of the best sale among a set of colours."""
    best = WORTHLESS // 2
    sold = NONE
    found = NONE
    while colours:
        net, city = best_city(rules, outlook, lowest_bit(colours), site, time)
        if net > best:
            best = net
            sold = lowest_bit(colours)
            found = city
        colours = without_lowest(colours)
    return sold, found


@jit
def assess_sale(
    rules: Rules,
    state: State,
    outlook: Outlook,
    colour: int,
    site: int,
    city: int,
    repeat: bool,
    out: Sale,
) -> None:
    """A `repeat` follows a sale of that colour there, which sends it to the bottom."""
    estimates = rules.estimates
    place = 0
    for index in range(PLACES):
        place = index if (state.cities[city].demand[index] == colour) | repeat else place
    sale = rules.sales[place]
    bonus = rules.sale_bonus[colour]
    time = estimates.sale_times[site][city]
    out.possible = 1.0
    one_hot(out.time, time - 1)
    out.rupees = (sale.rupees + bonus.rupees) * estimates.per_rupee
    out.clients = sale.clients + bonus.clients
    out.token = has_bit(outlook.open_cities, city)
    worth = estimates.sales[colour][place] + outlook.tokens[city]
    out.net_worth = scaled(rules, worth - time * estimates.action_point)


@jit
def assess_palace(
    rules: Rules, state: State, player: Player, outlook: Outlook, out: Palace
) -> None:
    """The best site that still has its bonus token."""
    estimates = rules.estimates
    best = WORTHLESS
    found = NONE
    for site in rules.bonus_sites[: rules.bonus_count]:
        token = state.plots[site].token
        time = rules.distance[player.site][site] + rules.build_cost
        worth = outlook.city_colour if token == CITY_TOKEN else estimates.tokens[max(token, 0)]
        net = worth - time * estimates.action_point
        if (net > best) & (token != NONE) & (time <= outlook.left_in_game):
            best = net
            found = site
    if found != NONE:
        one_hot(out.time, rules.distance[player.site][found] + rules.build_cost - 1)
        out.token[state.plots[found].token] = 1.0
        out.traffic = estimates.traffic[found] * (1 / BUSY_SITE)
        out.net_worth = scaled(rules, best + estimates.client)


@jit
def time_to_buy(rules: Rules, outlook: Outlook, market: int, arrival: int) -> int:
    done = rules.estimates.purchase_times[market][min(outlook.spent + arrival, HORIZON - 1)]
    return max(done - outlook.spent, arrival + 1)


@jit
def assess_purchase(
    rules: Rules,
    state: State,
    seat: int,
    outlook: Outlook,
    start: int,
    delay: int,
    bound_for: int,
    out: Purchase,
) -> None:
    """The best post, setting out from `start` after `delay`, perhaps on the way to `bound_for`.

    A bale that cannot be bought before the restock is taken to cost the middle price after it.
    """
    estimates = rules.estimates
    player = state.players[seat]
    bought = (seat == state.mover) & (state.purchases >= rules.purchases_per_turn)
    earliest = state.action_points if bought else 0
    budget = player.rupees if delay == 0 else player.rupees + rules.sales[MIDDLE].rupees
    posts = local_ints(COLOURS)
    ways = local_ints(COLOURS)
    fill(ways, NEVER)
    fill(outlook.fetches, WORTHLESS)  # a colour may have no post
    for post in rules.posts[: rules.post_count]:  # the handiest of each colour
        colour = state.plots[post].post_colour
        way = rules.distance[start][post] + rules.distance[post][bound_for]
        posts[colour] = post if way < ways[colour] else posts[colour]
        ways[colour] = min(way, ways[colour])
    best = second = WORTHLESS
    found = found_city = found_time = NONE
    nearest = detour = NEVER
    for colour, post in enumerate(posts):
        if ways[colour] == NEVER:
            continue
        walk = rules.distance[start][post]
        price = rules.prices[state.market[colour]].rupees
        time = time_to_buy(rules, outlook, state.market[colour], max(delay + walk, earliest))
        in_stock = (state.stock[colour] > 0) & (price <= budget) & (time <= outlook.left_in_set)
        if not in_stock:
            time = time_to_buy(rules, outlook, MIDDLE, max(delay + walk, outlook.left_in_set))
            price = rules.prices[MIDDLE].rupees
        net, city = best_city(rules, outlook, colour, post, outlook.left_in_game - time)
        net -= WORTH_OF_RUPEE * price + (time - delay) * estimates.action_point
        outlook.fetches[colour] = net
        second = max(second, min(net, best))
        if net > best:
            best = net
            found = post
            found_city = city
            found_time = time
        nearest = min(nearest, time)
        detour = min(detour, ways[colour] if in_stock else NEVER)
    if nearest < outlook.left_in_game:
        one_hot(out.nearest, nearest - delay - 1)
    detour -= rules.distance[start][bound_for]
    if (bound_for != start) & (detour < len(out.detour)):
        out.detour[detour] = 1.0
    if best > WORTHLESS // 2:
        describe_purchase(rules, state, seat, outlook, found, found_city, found_time, out)
        one_hot(out.time, found_time - delay - 1)
        out.net_worth = max(scaled(rules, best), -1.0)
        out.runner_up = max(scaled(rules, second), -1.0)


@jit
def describe_purchase(
    rules: Rules,
    state: State,
    seat: int,
    outlook: Outlook,
    post: int,
    city: int,
    time: int,
    out: Purchase,
) -> None:
    estimates = rules.estimates
    colour = state.plots[post].post_colour
    out.haul = estimates.sale_times[post][city] * (1 / LONG_WAY)
    out.sale_worth = scaled(rules, outlook.sales[colour][city])
    out.sale_token = has_bit(outlook.open_cities, city)
    if time > outlook.left_in_set:
        out.after_restock = 1.0
        return
    out.price = rules.prices[state.market[colour]].rupees * estimates.per_rupee
    out.last_bale = state.stock[colour] == 1
    nearer = 0
    for other, rival in enumerate(state.players[: rules.players]):
        has_room = (other != seat) & (rival.load < rules.elephant_capacity)
        nearer += has_room & (rules.distance[rival.site][post] < time)
    out.rivals_nearer = nearer * 0.5
