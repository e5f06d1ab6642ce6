"""What house rules may rely on: the functions to replace, the records, and the names."""

from florence_sim.faces import bonus_effect
from florence_sim.records import Player, Rules, State
from florence_sim.schema import Config
from florence_sim.scoring import prestige_points
from florence_sim.works import (
    convert,
    play_bonus,
    reward_best_work,
    value_of_bonus,
    value_of_court,
    value_of_wishes,
)
from meeple_sim.kit import Names

__all__ = [
    "Player",
    "Rules",
    "State",
    "bonus_effect",
    "convert",
    "play_bonus",
    "prestige_points",
    "reward_best_work",
    "value_of_bonus",
    "value_of_court",
    "value_of_wishes",
]


def names(config: Config) -> dict[str, Names]:
    return {
        "profession": list(config.professions),
        "bonus card": list(config.bonus_cards),
        "prestige card": list(config.prestige_cards),
        "holding": config.holdings,
    }
