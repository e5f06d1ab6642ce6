"""Fills the tables that the traits read, from a rules record that is otherwise complete."""

import numpy as np

from bombay_sim.records import HORIZON, NEVER, TRAFFIC_SCALE, WORTH_OF_RUPEE, Rules

# Judgement, as opposed to rules. It only ranks errands: the expert learns what they are worth.
HASTE = 1.4  # an AP's worth, against what consolidating would pay for it
EMPIRE_STEPS = 5  # palaces and clients that it takes to earn the best payout


def estimate(rules: Rules) -> None:
    _worths(rules)
    _purchase_times(rules)
    _posts_in_reach(rules)
    _map(rules)
    estimates = rules.estimates
    rounds = rules.turns_per_set // rules.players
    estimates.rounds_per_set = rounds
    estimates.per_rupee = 1 / max(1, *(sale.rupees for sale in rules.sales))
    estimates.per_payout = 1 / max(1, *rules.empire, *rules.prestige)
    estimates.per_rival = 1 / (rules.players - 1)
    estimates.per_game = 1 / (rules.sets * rounds * rules.action_points)


def _worths(rules: Rules) -> None:
    estimates = rules.estimates
    prestige = list(rules.prestige)
    rupees = HASTE * rules.consolidate_rupees / rules.action_points
    estimates.action_point = max(round(WORTH_OF_RUPEE * rupees), 1)
    spread = max(rules.empire[0] - rules.empire[rules.players - 1], 0)
    estimates.client = WORTH_OF_RUPEE * spread // EMPIRE_STEPS
    for held in range(rules.city_colours):
        gains = prestige[held + 1 : rules.city_colours + 1]
        means = [(gain - prestige[held]) / more for more, gain in enumerate(gains, 1)]
        estimates.city_colour[held] = round(WORTH_OF_RUPEE * max(0, *means))
    for by_place, bonus in zip(estimates.sales, rules.sale_bonus, strict=True):
        by_place.load(
            WORTH_OF_RUPEE * (sale.rupees + bonus.rupees)
            + estimates.client * (sale.clients + bonus.clients)
            for sale in rules.sales
        )
    # In the order of TOKEN_NAMES. A city token's worth depends on the colours held.
    client = estimates.client * rules.bonus.clients
    purse = WORTH_OF_RUPEE * rules.bonus.rupees
    estimates.tokens.load([0, client, purse, WORTH_OF_RUPEE * rules.sales[0].rupees // 2])


def _purchase_times(rules: Rules) -> None:
    """The AP of a purchase cannot be split between turns, so some may be lost in waiting."""
    for times, price in zip(rules.estimates.purchase_times, rules.prices, strict=True):
        for arrival in range(HORIZON):
            left = -arrival % rules.action_points
            lost = left if left < price.action_points else 0
            possible = price.action_points <= rules.action_points and rules.purchases_per_turn > 0
            times[arrival] = arrival + lost + price.action_points if possible else NEVER


def _posts_in_reach(rules: Rules) -> None:
    posts = list(rules.posts[: rules.post_count]) if rules.purchases_per_turn > 0 else []
    for site in range(rules.site_count):
        for market, price in enumerate(rules.prices):
            walk = rules.action_points - price.action_points
            near = (1 << post for post in posts if rules.distance[site][post] <= walk)
            rules.estimates.posts_in_reach[site][market] = sum(near)


def _map(rules: Rules) -> None:
    estimates = rules.estimates
    count = rules.site_count
    distance = np.array([list(row[:count]) for row in rules.distance[:count]])
    cities = list(rules.cities[: rules.city_count])
    posts = list(rules.posts[: rules.post_count])
    estimates.sale_times.load((distance[:, cities] + rules.sell_cost).tolist())
    # A site's traffic is its share of the steps on shortest trips between posts and cities.
    ends = [(post, city) for post in posts for city in cities]
    traffic = np.zeros(count)
    for start, end in [*ends, *(trip[::-1] for trip in ends)]:
        on_the_way = distance[start] + distance[:, end] == distance[start, end]
        on_the_way[start] = False
        traffic += on_the_way * distance[start, end] / on_the_way.sum()
    estimates.traffic.load(int(TRAFFIC_SCALE * trips / max(traffic.sum(), 1)) for trips in traffic)
