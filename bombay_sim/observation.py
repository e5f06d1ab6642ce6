"""What a seat sees: everything, with the players listed clockwise from itself."""

from typing import Annotated

from bombay_sim.records import (
    COLOUR_NAMES,
    COLOURS,
    MARKET_NAMES,
    MARKETS,
    MAX_CITIES,
    MAX_CITY_COLOURS,
    MAX_PLAYERS,
    MAX_SITES,
    NOBODY,
    NONE,
    PLACE_NAMES,
    PLACES,
    TOKEN_KINDS,
    TOKEN_NAMES,
    Rules,
    State,
)
from bombay_sim.schema import Config
from meeple_sim.kit import Array, Axis, Feature, Int16, Record, clipped, has_bit, jit, seats_after

RUPEE_SCALE = 64
CLIENT_SCALE = 16

ByPlayer = Annotated[Array[Int16], MAX_PLAYERS]
Grid = Array[Array[Int16]]


class Observation(Record):
    sets_left: Int16
    turns_left: Int16
    action_points: Int16
    may_buy: Int16
    must_take: Int16
    mover: ByPlayer
    first_player: ByPlayer
    rupees: ByPlayer
    clients: ByPlayer
    palaces: ByPlayer
    bales: Annotated[Grid, MAX_PLAYERS, COLOURS]
    city_colours: Annotated[Grid, MAX_PLAYERS, MAX_CITY_COLOURS]
    elephants: Annotated[Grid, MAX_PLAYERS, MAX_SITES]
    palace_sites: Annotated[Grid, MAX_PLAYERS, MAX_SITES]
    stock: Annotated[Grid, MARKETS, COLOURS]
    posts: Annotated[Grid, MAX_SITES, COLOURS]
    bonus_tokens: Annotated[Grid, MAX_SITES, TOKEN_KINDS]
    demand: Annotated[Array[Grid], MAX_CITIES, PLACES, COLOURS]
    city_tokens: Annotated[Array[Int16], MAX_CITIES]


def features(config: Config, rules: Rules) -> list[Feature]:
    players = Axis.clockwise("player", rules.players)
    sites = Axis("site", config.sites.names)
    cities = Axis("city", config.sites.cities)
    colours = Axis("colour", COLOUR_NAMES)
    spares = [f"spare {number + 1}" for number in range(config.bonus_tokens.city)]
    return [
        Feature("sets_left", scale=rules.sets),
        Feature("turns_left", scale=rules.turns_per_set),
        Feature("action_points", scale=rules.action_points),
        Feature("may_buy", scale=rules.purchases_per_turn),
        Feature("must_take"),
        Feature("mover", (players,)),
        Feature("first_player", (players,)),
        Feature("rupees", (players,), RUPEE_SCALE),
        Feature("clients", (players,), CLIENT_SCALE),
        Feature("palaces", (players,), rules.palaces),
        Feature("bales", (players, colours), rules.elephant_capacity),
        Feature("city_colours", (players, Axis("city", [*cities.labels, *spares]))),
        Feature("elephants", (players, sites)),
        Feature("palace_sites", (players, sites)),
        Feature("stock", (Axis("market", MARKET_NAMES), colours), max(rules.bag)),
        Feature("posts", (Axis("site", config.sites.posts), colours)),
        Feature("bonus_tokens", (Axis("site", config.sites.bonus), Axis("token", TOKEN_NAMES))),
        Feature("demand", (cities, Axis("place", PLACE_NAMES), colours)),
        Feature("city_tokens", (cities,), rules.city_tokens),
    ]


@jit
def observe(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    seen.sets_left = rules.sets - state.set
    seen.turns_left = rules.turns_per_set - state.turn
    seen.action_points = state.action_points
    seen.may_buy = rules.purchases_per_turn - state.purchases
    seen.must_take = state.must_take
    seen.mover[seats_after(seat, state.mover, rules.players)] = 1
    seen.first_player[seats_after(seat, state.set % rules.players, rules.players)] = 1
    observe_players(rules, state, seat, seen)
    observe_board(rules, state, seat, seen)


@jit
def observe_players(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    for other, player in enumerate(state.players[: rules.players]):
        place = seats_after(seat, other, rules.players)
        seen.rupees[place] = clipped(player.rupees)
        seen.clients[place] = clipped(player.clients)
        seen.palaces[place] = player.palaces
        seen.elephants[place][player.site] = 1
        for colour in range(COLOURS):
            seen.bales[place][colour] = player.bales[colour]
        for colour in range(rules.city_colours):
            seen.city_colours[place][colour] = has_bit(player.city_colours, colour)


@jit
def observe_board(rules: Rules, state: State, seat: int, seen: Observation) -> None:
    for site, plot in enumerate(state.plots[: rules.site_count]):
        if plot.palace_owner != NOBODY:
            seen.palace_sites[seats_after(seat, plot.palace_owner, rules.players)][site] = 1
    for colour in range(COLOURS):
        seen.stock[state.market[colour]][colour] = state.stock[colour]
    for post, site in enumerate(rules.posts[: rules.post_count]):
        seen.posts[post][state.plots[site].post_colour] = 1
    for number, site in enumerate(rules.bonus_sites[: rules.bonus_count]):
        if state.plots[site].token != NONE:
            seen.bonus_tokens[number][state.plots[site].token] = 1
    for number, city in enumerate(state.cities[: rules.city_count]):
        seen.city_tokens[number] = city.tokens
        for place in range(PLACES):
            seen.demand[number][place][city.demand[place]] = 1
