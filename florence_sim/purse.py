"""Paying for things, with points if need be."""

from florence_sim.records import Player, Rules, State
from meeple_sim.kit import jit


@jit
def wealth(rules: Rules, player: Player) -> int:
    """The highest price that the player can afford."""
    return player.florins + rules.sale_price * player.points


@jit
def pay(rules: Rules, player: Player, price: int) -> None:
    """A shortfall is met by selling as few points as will cover it."""
    if price > player.florins:
        sold = (price - player.florins + rules.sale_price - 1) // rules.sale_price
        player.points -= sold
        player.florins += sold * rules.sale_price
    player.florins -= price


@jit
def take(state: State, player: Player, good: int) -> None:
    state.supply[good] -= 1
    player.holdings[good] += 1
