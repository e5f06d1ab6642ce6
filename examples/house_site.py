"""Bombay, where one city pays more. Try: meeple sweep house_site:PORT --vary port_rupees=0..3"""

from typing import Any

from bombay_sim.house_rules import Player, State, sell
from meeple_sim.kit import Named, Parameter, jit, variant


@jit
def sell_at_port(rules: Any, state: State, player: Player, colour: int) -> None:
    sell(rules, state, player, colour)
    if player.site == rules.house.port and colour == rules.house.export:
        player.rupees += rules.house.port_rupees


PORT = variant(
    "bombay",
    "port",
    {sell: sell_at_port},
    names={"port": Named("site", "bombay"), "export": Named("colour", "blue")},
    parameters={"port_rupees": Parameter(2, low=0, high=10)},
)
