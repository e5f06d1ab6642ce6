"""The traits of where the seat stands on the map."""

from typing import Annotated

from bombay_sim.records import (
    MAX_CITIES,
    NONE,
    TOKEN_KINDS,
    Rules,
    State,
)
from bombay_sim.traits.errands import LONG_WAY, Outlook, nearness
from meeple_sim.kit import (
    Array,
    Float32,
    Record,
    fill,
    has_bit,
    jit,
    local_ints,
    one_hot,
)

NAMED_SITES = 28  # on a larger map, the last of them also stands for all further ones


class Place(Record):
    site: Annotated[Array[Float32], NAMED_SITES]
    open_cities: Annotated[Array[Float32], MAX_CITIES]  # how near each is, if its token is to earn
    bonus_tokens: Annotated[Array[Float32], TOKEN_KINDS]  # likewise, the nearest of each kind


@jit
def assess_place(rules: Rules, state: State, seat: int, outlook: Outlook, out: Place) -> None:
    site = state.players[seat].site
    one_hot(out.site, site)
    for city in range(rules.city_count):
        time = rules.estimates.sale_times[site][city]
        out.open_cities[city] = nearness(time) * has_bit(outlook.open_cities, city)
    walks = local_ints(TOKEN_KINDS)
    fill(walks, LONG_WAY)
    for bonus in rules.bonus_sites[: rules.bonus_count]:
        token = state.plots[bonus].token
        walk = rules.distance[site][bonus] if token != NONE else LONG_WAY
        walks[max(token, 0)] = min(walks[max(token, 0)], walk)
    for token in range(TOKEN_KINDS):
        out.bonus_tokens[token] = nearness(walks[token])
