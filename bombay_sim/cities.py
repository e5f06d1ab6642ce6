"""Selling silk in the cities."""

from bombay_sim.market import unload_bale
from bombay_sim.records import BOTTOM, Player, Rules, State
from meeple_sim.kit import has_bit, including, jit


@jit
def sell(rules: Rules, state: State, player: Player, colour: int) -> None:
    """Sell a bale in the player's city."""
    city = rules.sites[player.site].city
    demand = state.cities[city].demand
    place = 0
    while demand[place] != colour:
        place += 1
    player.rupees += rules.sales[place].rupees + rules.sale_bonus[colour].rupees
    player.clients += rules.sales[place].clients + rules.sale_bonus[colour].clients
    if earns_token(state, player, city):
        state.cities[city].tokens -= 1
        player.city_colours = including(player.city_colours, city)
    for below in range(place, BOTTOM):
        demand[below] = demand[below + 1]
    demand[BOTTOM] = colour
    unload_bale(player, colour)
    player.bales_sold += 1
    state.action_points -= rules.sell_cost


@jit
def earns_token(state: State, player: Player, city: int) -> bool:
    return state.cities[city].tokens > 0 and not has_bit(player.city_colours, city)
