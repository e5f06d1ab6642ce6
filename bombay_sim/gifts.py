"""Gifts. Each arrives before the first turn of its round, and costs no AP."""

from bombay_sim.cities import earns_token
from bombay_sim.records import COLOUR_NAMES, COLOURS, Player, Rules, State
from bombay_sim.schema import Config
from meeple_sim.kit import MONEY, REFUSED, TAKEN, Gift, Gifts, counted, including, jit

# Things. A colour is added to BALE, and a city's number to CITY_TOKEN.
RUPEES, CLIENT, BALE = range(3)
CITY_TOKEN = BALE + COLOURS

# In quarters of the best sale.
_PURSE = 3
_SUMS = (2, 5, 10)
_QUARTERS = 4


def gifts(config: Config, rules: Rules) -> Gifts:
    def rupees(quarters: int) -> Gift:
        amount = quarters * max(config.sales.top.rupees // _QUARTERS, 1)
        return Gift(counted(amount, "rupee"), MONEY, RUPEES, amount, ignorable=True)

    for_count = config.players.of(rules.players)
    last = for_count.sets * for_count.rounds
    rounds = range(1, last + 1, for_count.rounds)  # the first of each set
    bales = [
        Gift(f"{colour} bale", "bales", bale, rounds=rounds, item=f"{colour} bale")
        for bale, colour in enumerate(COLOUR_NAMES, BALE)
    ]
    # A bale takes a place on the elephant. The others can hurt only where more of them pays less.
    colours_pay = config.prestige == sorted(config.prestige)
    rank_pays = for_count.empire == sorted(for_count.empire, reverse=True)
    client = Gift("client", "clients", CLIENT, rounds=rounds, ignorable=rank_pays)
    tokens = [
        Gift(f"{city} token", "city tokens", token, rounds=rounds, ignorable=colours_pay)
        for token, city in enumerate(config.sites.cities, CITY_TOKEN)
    ]
    return Gifts(
        gifts=[rupees(_PURSE), *bales, client, *tokens],
        peers=["bales", "city tokens"],
        currency="rupees",
        sums=[rupees(quarters) for quarters in _SUMS],
    )


@jit
def give(rules: Rules, state: State, seat: int, thing: int, amount: int, key: int) -> int:
    player = state.players[seat]
    if thing >= CITY_TOKEN:
        return give_token(state, player, thing - CITY_TOKEN)
    if thing >= BALE:
        return give_bale(rules, state, player, thing - BALE)
    if thing == CLIENT:
        player.clients += amount
    else:
        player.rupees += amount
    return TAKEN


@jit
def give_token(state: State, player: Player, city: int) -> int:
    if not earns_token(state, player, city):
        return REFUSED
    state.cities[city].tokens -= 1
    player.city_colours = including(player.city_colours, city)
    return TAKEN


@jit
def give_bale(rules: Rules, state: State, player: Player, colour: int) -> int:
    """One that is out of play if there is any, and otherwise one from the market."""
    uncarried = rules.bag[colour]
    for anyone in state.players[: rules.players]:
        uncarried -= anyone.bales[colour]
    if uncarried == 0 or player.load == rules.elephant_capacity:
        return REFUSED
    state.stock[colour] = min(state.stock[colour], uncarried - 1)
    player.bales[colour] += 1
    player.load += 1
    return TAKEN
