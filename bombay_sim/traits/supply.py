"""The traits of the race for each colour's bales."""

from typing import Annotated

from bombay_sim.records import (
    COLOURS,
    LEFT,
    MAX_PLAYERS,
    RIGHT,
    Player,
    Rules,
    State,
)
from bombay_sim.traits.errands import LONG_WAY, Outlook, nearness, scaled
from meeple_sim.kit import (
    Array,
    Float32,
    Record,
    fill,
    including,
    jit,
    local_ints,
    seats_after,
    thermometer,
)

LARGE_STOCK = 4  # of one colour
LARGE_LOAD = 2  # likewise, on all the rivals' elephants


class Order(Record):
    """The first player of a set has the pick of the restock."""

    in_set: Annotated[Array[Float32], MAX_PLAYERS]
    in_next_set: Annotated[Array[Float32], MAX_PLAYERS]
    later_sets: Annotated[Array[Float32], 3]


class Supply(Record):
    """Of one colour."""

    carried: Float32
    rivals_carry: Float32
    stock: Float32
    cheap: Float32
    dear: Float32
    nearness: Float32  # of its nearest post
    spare: Annotated[Array[Float32], 2]  # bales left, if every rival who can buy one next turn does
    in_reach: Float32  # one of those, in the seat's next turn
    net_worth: Float32  # of fetching and selling one; -1 at worst, or if that cannot be done


@jit
def assess_order(rules: Rules, state: State, seat: int, out: Order) -> None:
    players = rules.players
    place = seats_after(state.set % players, seat, players)
    later_sets = rules.sets - state.set - 1
    out.in_set[place] = 1.0
    out.in_next_set[place - 1 if place > 0 else players - 1] = later_sets > 0
    thermometer(out.later_sets, later_sets)


@jit
def assess_supplies(
    rules: Rules, state: State, seat: int, outlook: Outlook, out: Array[Supply]
) -> None:
    """After `assess_purchase`, which fills `outlook.fetches`."""
    player = state.players[seat]
    posts = local_ints(COLOURS)
    walks = local_ints(COLOURS)
    fill(walks, LONG_WAY)
    for post in rules.posts[: rules.post_count]:
        colour = state.plots[post].post_colour
        posts[colour] = including(posts[colour], post)
        walks[colour] = min(walks[colour], rules.distance[player.site][post])
    for colour, supply in enumerate(out):
        stock = state.stock[colour]
        market = state.market[colour]
        takers = 0
        carried = 0
        for anyone in state.players[: rules.players]:
            takers += could_buy(rules, anyone, market, posts[colour])
            carried += anyone.bales[colour]
        in_reach = could_buy(rules, player, market, posts[colour])
        spare = stock - takers + in_reach
        supply.carried = player.bales[colour]
        supply.rivals_carry = (carried - player.bales[colour]) * (1 / LARGE_LOAD)
        supply.stock = stock * (1 / LARGE_STOCK)
        supply.cheap = (stock > 0) & (market == LEFT)
        supply.dear = (stock > 0) & (market == RIGHT)
        supply.nearness = nearness(walks[colour])
        thermometer(supply.spare, spare)
        supply.in_reach = (spare > 0) & in_reach
        supply.net_worth = max(scaled(rules, outlook.fetches[colour]), -1.0)


@jit
def could_buy(rules: Rules, player: Player, market: int, posts: int) -> bool:
    """At one of a set of posts, within one whole turn."""
    return (
        (rules.estimates.posts_in_reach[player.site][market] & posts != 0)
        & (player.load < rules.elephant_capacity)
        & (player.rupees >= rules.prices[market].rupees)
    )
