"""For analysts: each decision's figures, and the components."""

from collections.abc import Sequence
from typing import Annotated

from bombay_sim.records import BUILD, BUY, COLOUR_NAMES, SELL, Rules, State
from meeple_sim.kit import Components, Int32, Record, Statistic, jit


class Figures(Record):
    site: Annotated[Int32, lambda config: Statistic(levels=config.sites.names)]
    rupees: Int32
    item: Annotated[Int32, Statistic(levels=[f"{colour} bale" for colour in COLOUR_NAMES])]
    buyer: Int32
    price: Int32
    proceeds: Int32


def components(rules: Rules, sites: Sequence[str]) -> list[Components]:
    plots = [name for name, site in zip(sites, rules.sites, strict=False) if site.allows_palace]
    return [
        Components.used_by("site", sites, "move", staple=True),
        Components("palace site", {name: [f"palace_{name}"] for name in plots}, measured=True),
        Components.used_by("colour", COLOUR_NAMES, "sell", "build", staple=True, keys=["*.{name}"]),
    ]


@jit
def annotate(
    rules: Rules, before: State, after: State, seat: int, action: int, found: Figures
) -> None:
    player = before.players[seat]
    gain = after.players[seat].rupees - player.rupees
    found.site = player.site
    found.rupees = player.rupees
    if action == BUY:
        found.item = before.plots[player.site].post_colour
        found.buyer = seat
        found.price = -gain
    elif SELL <= action < BUILD:
        found.proceeds = gain
