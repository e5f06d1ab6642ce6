"""Florence, with a bonus card that counts money. Try: meeple compare house_cards:SAVINGS"""

from typing import Any

from florence_sim.house_rules import Player, value_of_bonus
from meeple_sim.kit import Named, Parameter, jit, variant


@jit
def with_savings(rules: Any, player: Player, card: int, to_table: int) -> int:
    if card == rules.house.savings:
        return int(player.florins // rules.house.florins_for_one)
    return value_of_bonus(rules, player, card, to_table)


SAVINGS = variant(
    "florence",
    "savings",
    {value_of_bonus: with_savings},
    overrides={"bonus_cards.savings": {}},
    names={"savings": Named("bonus card", "savings")},
    parameters={"florins_for_one": Parameter(500, low=200, high=2000)},
)
