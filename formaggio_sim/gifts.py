"""Gifts. Each arrives before anyone acts in its turn, so every seat sees it."""

import itertools

from formaggio_sim.orders import discard_draws, draw_order
from formaggio_sim.records import (
    ORDERS,
    QUADRANTS,
    RESOURCES,
    STRUCTURE_NAMES,
    STRUCTURE_TOKENS,
    Rules,
    State,
)
from formaggio_sim.rotation import begin_turn
from formaggio_sim.schema import Config
from meeple_sim.kit import REFUSED, TAKEN, Gift, Gifts, has_bit, including, jit

# A thing is a resource, or STRUCTURE plus a structure.
STRUCTURE = RESOURCES

_ONE_OF_EACH = ("livestock", "order", "structure token", "fruit")  # as RESOURCE_NAMES
_ROTATIONS = 3  # that most games begin


def gifts(config: Config, rules: Rules) -> Gifts:
    rounds = range(1, rules.max_turns + 1, QUADRANTS)[:_ROTATIONS]
    # A cheese must complete an open order, which then no longer counts as a leftover.
    ladder = [config.order_points.of(count) for count in range(config.cheese_tokens + 1)]
    orders_pay = all(fewer < more for fewer, more in itertools.pairwise(ladder))
    resources = [
        Gift(name, "resources", resource, rounds=rounds, ignorable=resource != ORDERS or orders_pay)
        for resource, name in enumerate(_ONE_OF_EACH)
    ]
    structures = [
        Gift(name, "structures", thing, rounds=rounds, ignorable=True)
        for thing, name in enumerate(STRUCTURE_NAMES, STRUCTURE)
    ]
    # Structures are no peers, since they differ in cost.
    return Gifts(gifts=[*resources, *structures], peers=["resources"])


@jit
def give(rules: Rules, state: State, seat: int, thing: int, amount: int, key: int) -> int:
    """The greenhouse adds nothing to a gift. A structure counts as paid for."""
    player = state.players[seat]
    structure = thing - STRUCTURE
    if thing == ORDERS:
        for _ in range(amount):
            draw_order(state, seat, key)
        discard_draws(state, player.this_turn)
    elif thing < STRUCTURE:
        player.stock[thing] += amount
    elif has_bit(player.built, structure):
        return REFUSED
    else:
        player.built = including(player.built, structure)
        player.spent[STRUCTURE_TOKENS] += rules.boards[player.board].structures[structure].cost
    begin_turn(state, seat)
    return TAKEN
