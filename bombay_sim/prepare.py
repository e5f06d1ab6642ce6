"""Turns a validated rules file into the rules record, refusing what cannot be played."""

import numpy as np

from bombay_sim import records
from bombay_sim.figures import components
from bombay_sim.observation import features
from bombay_sim.records import COLOUR_NAMES, MAX_ROADS, MAX_SITES, MOVE, NONE, Rules
from bombay_sim.schema import Config
from bombay_sim.traits.estimates import estimate
from meeple_sim.kit import Layout, RulesError, Section, by_seat, distinct, index_of


def prepare(config: Config, players: int, rules: Rules) -> Layout:
    _numbers(config, players, rules)
    _sites(config, rules)
    _roads(config, rules)
    _moves(rules)
    _dealt_pieces(config, rules)
    estimate(rules)
    sites = config.sites.names
    by_colour = [
        f"{verb} {colour}" for verb in ("sell", "build", "take") for colour in COLOUR_NAMES
    ]
    return Layout(
        actions=["consolidate", "end", "buy", *by_colour, *(f"move {site}" for site in sites)],
        features=features(config, rules),
        components=components(rules, sites),
        # Every action costs an AP or ends the turn, but for the `take` that may follow a `build`.
        max_steps=rules.sets * rules.turns_per_set * rules.action_points + rules.bonus_count,
        rounds=rules.sets * rules.turns_per_set // players,
    )


def _numbers(config: Config, players: int, rules: Rules) -> None:
    for_count = config.players.of(players)
    if len(for_count.empire) != players:
        raise RulesError(
            f"players.{players}.empire: must have {players} entries, one for each rank"
        )
    rules.players = players
    rules.sets = for_count.sets
    rules.turns_per_set = for_count.rounds * players
    rules.city_tokens = for_count.city_tokens
    rules.empire.load(for_count.empire)
    rules.start_rupees.load(by_seat("start_rupees", config.start_rupees, players))
    rules.action_points = config.action_points
    rules.purchases_per_turn = config.purchases_per_turn
    rules.elephant_capacity = config.elephant_capacity
    rules.palaces = config.palaces
    rules.sell_cost = config.costs.sell
    rules.build_cost = config.costs.build
    rules.consolidate_rupees = config.consolidate_rupees
    rules.palace_toll = config.palace_toll
    rules.restock_size = config.restock_size
    rules.bonus = records.Payment(**dict(config.bonus_values))
    rules.bag.load(count for _, count in config.bag)
    rules.prices.load(records.Price(**dict(price)) for _, price in config.markets)
    rules.sales.load(records.Payment(**dict(payment)) for _, payment in config.sales)
    rules.sale_bonus.load(records.Payment(**dict(payment)) for _, payment in config.sale_bonus)
    rules.prestige.load([config.prestige[-1]] * len(rules.prestige))
    rules.prestige.load(config.prestige)


def _sites(config: Config, rules: Rules) -> None:
    sites = config.sites
    names = config.sites.names
    if len(names) > MAX_SITES:
        raise RulesError(f"sites: there are {len(names)}, and the limit is {MAX_SITES}")
    distinct("sites", names)
    rules.start = index_of("sites.start", sites.start, names)
    rules.site_count = len(names)
    rules.city_count = len(sites.cities)
    rules.post_count = len(sites.posts)
    rules.bonus_count = len(sites.bonus)
    rules.city_colours = len(sites.cities) + config.bonus_tokens.city
    rules.cities.load(map(names.index, sites.cities))
    rules.posts.load(map(names.index, sites.posts))
    rules.bonus_sites.load(map(names.index, sites.bonus))
    for name, site in zip(names, rules.sites, strict=False):
        site.city = sites.cities.index(name) if name in sites.cities else NONE
        site.entry_cost = config.costs.move_to_hill if name in sites.hills else config.costs.move
        site.allows_palace = config.palace_sites == "any" or name in sites.bonus + sites.plain


def _roads(config: Config, rules: Rules) -> None:
    from scipy.sparse.csgraph import shortest_path  # slow to import

    names = config.sites.names
    distinct("roads", (" - ".join(sorted(road)) for road in config.roads))
    costs = np.zeros((len(names), len(names)))
    for number, road in enumerate(config.roads):
        ends = [index_of(f"roads.{number}", name, names) for name in road]
        if ends[0] == ends[1]:
            raise RulesError(f"roads.{number}: leads from {road[0]!r} to itself")
        for here, there in (ends, ends[::-1]):
            site = rules.sites[here]
            if site.road_count == MAX_ROADS:
                raise RulesError(f"roads: more than {MAX_ROADS} meet at {names[here]!r}")
            site.neighbours[site.road_count] = there
            site.road_count += 1
            costs[here, there] = rules.sites[there].entry_cost
    distance = shortest_path(costs)
    for name, way in zip(names, distance[rules.start], strict=True):
        if np.isinf(way):
            raise RulesError(
                f"roads: {name!r} cannot be reached from {config.sites.start!r}; "
                f"add a road such as [{name!r}, {config.sites.start!r}]"
            )
    rules.road_ends = 2 * len(config.roads)
    rules.distance.load(distance.astype(int).tolist())


def _moves(rules: Rules) -> None:
    for here, site in enumerate(rules.sites[: rules.site_count]):
        costs = {
            there: rules.sites[there].entry_cost for there in site.neighbours[: site.road_count]
        }
        for action_points in range(rules.action_points + 1):
            actions = [MOVE + there for there, cost in costs.items() if cost <= action_points]
            rules.moves[action_points][here] = records.Moves(count=len(actions), actions=actions)


def _dealt_pieces(config: Config, rules: Rules) -> None:
    rules.post_tokens.load(_tokens("post_tokens", config.post_tokens, rules.post_count, "posts"))
    rules.bonus_tokens.load(
        _tokens("bonus_tokens", config.bonus_tokens, rules.bonus_count, "bonus sites")
    )
    if len(config.demand_columns) != rules.city_count:
        raise RulesError(
            f"demand_columns: there are {len(config.demand_columns)} for {rules.city_count} cities"
        )
    for city, column in enumerate(config.demand_columns):
        distinct(f"demand_columns.{city}", column)
        rules.demand_columns[city].load(map(COLOUR_NAMES.index, column))


def _tokens(key: str, counts: Section, sites: int, what: str) -> list[int]:
    tokens = [kind for kind, (_, count) in enumerate(counts) for _ in range(count)]
    if len(tokens) != sites:
        raise RulesError(f"{key}: add up to {len(tokens)}, but there are {sites} {what}")
    return tokens
