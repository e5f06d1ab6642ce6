"""Setting up a game."""

from bombay_sim.market import restock
from bombay_sim.records import (
    BONUS_DEAL,
    CITY_TOKEN,
    DEMAND_DEAL,
    MAX_SITES,
    NOBODY,
    NONE,
    POST_DEAL,
    Rules,
    State,
)
from meeple_sim.kit import derive, jit, local_ints, shuffled


@jit
def reset(rules: Rules, state: State, key: int) -> None:
    for seat, player in enumerate(state.players[: rules.players]):
        player.site = rules.start
        player.rupees = rules.start_rupees[seat]
        player.first_palace = NONE
    for plot in state.plots[: rules.site_count]:
        plot.palace_owner = NOBODY
        plot.post_colour = plot.token = plot.token_colour = NONE
    deal_posts(rules, state, derive(key, POST_DEAL))
    deal_bonus_tokens(rules, state, derive(key, BONUS_DEAL))
    deal_demand(rules, state, derive(key, DEMAND_DEAL))
    restock(rules, state, key)
    state.action_points = rules.action_points


@jit
def deal_posts(rules: Rules, state: State, key: int) -> None:
    for token, post in enumerate(shuffled(local_ints(MAX_SITES), rules.post_count, key)):
        state.plots[rules.posts[post]].post_colour = rules.post_tokens[token]


@jit
def deal_bonus_tokens(rules: Rules, state: State, key: int) -> None:
    next_colour = rules.city_count
    for token, site in enumerate(shuffled(local_ints(MAX_SITES), rules.bonus_count, key)):
        plot = state.plots[rules.bonus_sites[site]]
        plot.token = rules.bonus_tokens[token]
        if plot.token == CITY_TOKEN:
            plot.token_colour = next_colour
            next_colour += 1


@jit
def deal_demand(rules: Rules, state: State, key: int) -> None:
    for column, city in enumerate(shuffled(local_ints(MAX_SITES), rules.city_count, key)):
        state.cities[city].demand = rules.demand_columns[column]
        state.cities[city].tokens = rules.city_tokens
