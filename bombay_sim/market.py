"""The three markets: restocking them, and buying or taking a bale."""

from bombay_sim.records import COLOURS, LEFT, MIDDLE, NONE, RESTOCK, RIGHT, Player, Rules, State
from meeple_sim.kit import derive, draw_kind, jit, local_ints, total


@jit
def restock(rules: Rules, state: State, key: int) -> None:
    """Return every bale that is not on an elephant to the bag, and draw the new stock."""
    bag = local_ints(COLOURS)
    for colour in range(COLOURS):
        bag[colour] = rules.bag[colour]
        for player in state.players[: rules.players]:
            bag[colour] -= player.bales[colour]
    in_bag = total(bag)
    this_restock = derive(derive(key, RESTOCK), state.set)
    for colour in range(COLOURS):
        state.stock[colour] = bag[colour]
    for draw in range(min(rules.restock_size, in_bag)):
        drawn = draw_kind(bag, in_bag - draw, derive(this_restock, draw))
        for colour in range(COLOURS):  # with no index by `drawn`, the bag stays in registers
            bag[colour] -= colour == drawn
    for colour in range(COLOURS):
        state.stock[colour] -= bag[colour]
    assign_markets(state)


@jit
def assign_markets(state: State) -> None:
    most = second = 0
    for count in state.stock:
        most = max(most, count)
    for count in state.stock:
        second = max(second, count if count < most else 0)
    for colour, count in enumerate(state.stock):
        market = LEFT if count == most else MIDDLE if count == second else RIGHT
        state.market[colour] = market if count > 0 else RIGHT


@jit
def can_buy(rules: Rules, state: State, player: Player) -> bool:
    """Whether the player may buy a bale."""
    colour = state.plots[player.site].post_colour
    # Off a post this reads the first colour and ignores it, which is faster than a branch.
    offered = max(colour, 0)
    price = rules.prices[state.market[offered]]
    return (
        (colour != NONE)
        & (state.stock[offered] > 0)
        & (state.purchases < rules.purchases_per_turn)
        & (player.load < rules.elephant_capacity)
        & (state.action_points >= price.action_points)
        & (player.rupees >= price.rupees)
    )


@jit
def buy(rules: Rules, state: State, player: Player) -> None:
    """Buy a bale."""
    colour = state.plots[player.site].post_colour
    price = rules.prices[state.market[colour]]
    player.rupees -= price.rupees
    state.action_points -= price.action_points
    state.purchases += 1
    load_bale(state, player, colour)


@jit
def can_take(state: State, colour: int) -> bool:
    """Whether a free bale may be of this colour."""
    return (state.market[colour] == LEFT) & (state.stock[colour] > 0)


@jit
def take(state: State, player: Player, colour: int) -> None:
    state.must_take = False
    load_bale(state, player, colour)


@jit
def load_bale(state: State, player: Player, colour: int) -> None:
    state.stock[colour] -= 1
    player.bales[colour] += 1
    player.load += 1


@jit
def unload_bale(player: Player, colour: int) -> None:
    """The bale is out of play until the next restock."""
    player.bales[colour] -= 1
    player.load -= 1
