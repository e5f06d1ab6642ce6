"""Formaggio, where the first cheeses in Venezia pay. Try: meeple check house_counter:GRANTS"""

from typing import Any

from formaggio_sim.house_rules import gain, place_cheese
from meeple_sim.kit import Counter, Named, Parameter, jit, variant

MOST = 5


@jit
def with_grant(rules: Any, state: Any, seat: int, venue: int, index: int, key: int) -> None:
    place_cheese(rules, state, seat, venue, index, key)
    if venue == rules.house.venezia and state.house.grants[seat] < rules.house.grants:
        state.house.grants[seat] += 1
        gain(rules, state, seat, rules.house.livestock, 1, key)


GRANTS = variant(
    "formaggio",
    "grants",
    {place_cheese: with_grant},
    names={"venezia": Named("venue", "venezia"), "livestock": Named("resource", "livestock")},
    parameters={"grants": Parameter(2, low=0, high=MOST)},
    counters={"grants": Counter(MOST, per_seat=True)},
)
