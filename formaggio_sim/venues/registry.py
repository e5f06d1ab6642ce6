"""Every mechanism that a venue may name."""

from typing import Any

from formaggio_sim.records import Rules
from formaggio_sim.venues import columns, flags, gondolas, lines, majorities, vintages, wine_line
from formaggio_sim.venues.mechanism import Mechanism

_REGISTERED: tuple[Mechanism[Any], ...] = (
    vintages.MECHANISM,
    majorities.MECHANISM,
    lines.MECHANISM,
    wine_line.MECHANISM,
    gondolas.MECHANISM,
    flags.MECHANISM,
    columns.MECHANISM,
)
MECHANISMS = {mechanism.name: mechanism for mechanism in _REGISTERED}


def mechanism_at(rules: Rules, venue: int) -> Mechanism[Any]:
    return _REGISTERED[rules.venues[venue].mechanism]
