"""What house rules may rely on: the functions to replace, the records, and the names.

Attributes:
    NOBODY: Stands where a seat would, as for the owner of a site with no palace.
"""

from bombay_sim.cities import sell
from bombay_sim.market import buy, can_buy
from bombay_sim.palaces import build, collect_toll, may_build_at
from bombay_sim.records import COLOUR_NAMES, MARKET_NAMES, NOBODY, Player, Rules, State
from bombay_sim.schema import Config
from bombay_sim.scoring import empire_payout
from bombay_sim.turn import end_set, end_turn, move
from meeple_sim.kit import Names

__all__ = [
    "NOBODY",
    "Player",
    "Rules",
    "State",
    "build",
    "buy",
    "can_buy",
    "collect_toll",
    "empire_payout",
    "end_set",
    "end_turn",
    "may_build_at",
    "move",
    "sell",
]


def names(config: Config) -> dict[str, Names]:
    return {"site": config.sites.names, "colour": COLOUR_NAMES, "market": MARKET_NAMES}
