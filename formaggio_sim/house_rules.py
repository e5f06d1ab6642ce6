"""What house rules may rely on: the functions to replace, the records, and the names."""

from formaggio_sim.cheese import milk, place_cheese
from formaggio_sim.records import (
    AGE_NAMES,
    RESOURCE_NAMES,
    STRUCTURE_NAMES,
    TYPE_NAMES,
    VENUE_NAMES,
    Player,
    Rules,
    State,
)
from formaggio_sim.resources import gain
from formaggio_sim.rotation import rotate
from formaggio_sim.schema import Config
from formaggio_sim.structures import build, score_structures, use_barn
from formaggio_sim.workers import gather
from meeple_sim.kit import Names

__all__ = [
    "Player",
    "Rules",
    "State",
    "build",
    "gain",
    "gather",
    "milk",
    "place_cheese",
    "rotate",
    "score_structures",
    "use_barn",
]


def names(config: Config) -> dict[str, Names]:
    return {
        "venue": VENUE_NAMES,
        "resource": RESOURCE_NAMES,
        "structure": STRUCTURE_NAMES,
        "type": TYPE_NAMES,
        "age": AGE_NAMES,
        "board": list(config.boards),
    }
