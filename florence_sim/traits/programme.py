"""The traits of the seat's works to come."""

from typing import Annotated

from florence_sim.records import (
    EMPTY_CELLS,
    HAND,
    WORKS,
    Rules,
)
from florence_sim.traits.prospect import BUILDING_SET, FREEDOM_SET, LANDSCAPE_SET, Prospect, top_two
from florence_sim.traits.units import FEW, HAND_STEPS, Floats
from florence_sim.works import value_of_court
from meeple_sim.kit import (
    Float32,
    Record,
    jit,
    thermometer,
)

ACTIONS_IN_A_STEP = 3


class Programme(Record):
    works_done: Float32
    more_cards: Annotated[Floats, 2]  # in hand, beyond HAND_STEPS
    works: Float32  # that it has the cards and the actions for
    court_income: Float32  # for those works
    wishes_income: Float32  # for all its professions
    best_building: Float32  # how many of its professions wish for it
    second_building: Float32
    best_freedom: Float32
    best_landscape: Float32
    second_landscape: Float32
    spare_actions: Annotated[Floats, 3]  # for purchases
    actions_short: Float32
    empty_cells: Float32
    florins: Float32


@jit
def assess_programme(rules: Rules, prospect: Prospect, out: Programme) -> None:
    actions = prospect.actions
    estimates = rules.estimates
    player = prospect.player
    hand = player.holdings[HAND]
    works = min(hand, actions)
    out.works_done = player.holdings[WORKS] * (1 / FEW)
    thermometer(out.more_cards, hand - HAND_STEPS)
    out.works = works * (1 / FEW)
    out.court_income = works * value_of_court(rules, player) * estimates.per_value * (1 / FEW)
    out.wishes_income = prospect.wishes_met * estimates.per_value * (1 / FEW)
    out.best_building, out.second_building = top_two(prospect, BUILDING_SET)
    out.best_freedom, _ = top_two(prospect, FREEDOM_SET)
    out.best_landscape, out.second_landscape = top_two(prospect, LANDSCAPE_SET)
    for step in range(len(out.spare_actions)):
        spare = actions - hand - ACTIONS_IN_A_STEP * step
        out.spare_actions[step] = min(max(spare, 0), ACTIONS_IN_A_STEP) * (1 / ACTIONS_IN_A_STEP)
    out.actions_short = actions < hand
    out.empty_cells = player.holdings[EMPTY_CELLS] * estimates.per_cell
    out.florins = player.florins * estimates.per_florin * (1 / FEW)
