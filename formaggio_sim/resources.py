"""Gaining and spending resources."""

from formaggio_sim.orders import draw_order
from formaggio_sim.records import GREENHOUSE, ORDERS, Player, Rules, State
from meeple_sim.kit import has_bit, jit


@jit
def greenhouse_applies(rules: Rules, player: Player, resource: int) -> bool:
    return (
        has_bit(player.built, GREENHOUSE)
        & (rules.boards[player.board].structures[GREENHOUSE].resource == resource)
        & (not player.this_turn.used_greenhouse)
    )


@jit
def gain(rules: Rules, state: State, seat: int, resource: int, amount: int, key: int) -> None:
    """Give a resource from any source, with the greenhouse's extra."""
    player = state.players[seat]
    grows = greenhouse_applies(rules, player, resource) & (amount > 0)
    amount += rules.boards[player.board].structures[GREENHOUSE].gain * grows
    player.this_turn.used_greenhouse |= grows
    if resource == ORDERS:
        for _ in range(amount):
            draw_order(state, seat, key)
    else:
        player.stock[resource] += amount


@jit
def spend(player: Player, resource: int, amount: int) -> None:
    player.stock[resource] -= amount
    player.spent[resource] += amount
