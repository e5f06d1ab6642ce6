"""Weighs the actions on offer. Ending the turn is worth nothing, so whatever pays comes first."""

from typing import Annotated

from formaggio_sim.cheese import parlour_spaces, space_of, usable_spaces
from formaggio_sim.heuristic.appraisal import appraise, value_of_gondola
from formaggio_sim.heuristic.judgement import LIVESTOCK_KEPT, STRUCTURE_KEPT
from formaggio_sim.heuristic.outlook import Outlook, cost_of_absence, survey, value_of_gain
from formaggio_sim.records import (
    BARN,
    BUILD,
    END,
    GATHER,
    LIVESTOCK,
    MAKE,
    MAX_CANALS,
    MAX_SPACES,
    MILK,
    PLOTS,
    TYPES,
    USE_BARN,
    Player,
    Rules,
    State,
)
from formaggio_sim.rotation import facing_resource, facing_venue
from formaggio_sim.structures import headquarters_rate
from meeple_sim.kit import Actions, Array, Record, best_of, jit, local, local_ints, lowest_bit

MAX_CHOICES = max(MAKE + MAX_SPACES, MAX_CANALS)
CENTS = 100  # values closer than one are ties

# Among actions that pay, those that can improve a later one go first: a new structure works at
# once, and what a worker gathers may be the fruit or the order for this turn's cheese.
CHEESE_STAGE, BARN_STAGE, GATHER_STAGE, BUILD_STAGE = (stage << 40 for stage in range(4))


class Plan(Record):
    """In points."""

    cheeses: Annotated[Array[float], MAX_SPACES]
    best_make: Annotated[Array[float], TYPES]  # by worker, net of its absence
    gains: Annotated[Array[float], PLOTS + 1]  # from each plot, and then the barn


@jit
def heuristic(rules: Rules, state: State, seat: int, choices: Actions, key: int) -> int:
    player, values = state.players[seat], local_ints(MAX_CHOICES)
    if player.this_turn.gondolas_due > 0:
        for index, action in enumerate(choices):
            value = value_of_gondola(rules, state, player, action - rules.first_gondola)
            values[index] = int(CENTS * value)
    else:
        outlook, plan = local(Outlook), local(Plan)
        survey(rules, state, seat, outlook)
        weigh_cheeses(rules, state, seat, outlook, plan, choices, values)
        weigh_the_rest(rules, state, seat, outlook, plan, choices, values)
    return best_of(choices, values, key)


@jit
def staged(value: float, stage: int) -> int:
    return int(CENTS * value) + (stage + 1) * (value > 0)


@jit
def weigh_cheeses(
    rules: Rules,
    state: State,
    seat: int,
    outlook: Outlook,
    plan: Plan,
    choices: Actions,
    values: Array[int],
) -> None:
    player, venue = state.players[seat], facing_venue(rules, state, seat)
    usable, wanted = usable_spaces(rules, state, player, venue), 0
    for action in choices:
        if action >= MAKE:
            wanted |= 1 << space_of(rules, venue, action)
        elif MILK <= action < BUILD:
            wanted |= usable & parlour_spaces(rules, player, action - MILK, venue)
    if wanted == 0:
        return
    appraise(rules, state, seat, outlook, venue, wanted, plan.cheeses)
    for index, action in enumerate(choices):
        if action >= MAKE:
            value = plan.cheeses[space_of(rules, venue, action)]
            if action < rules.first_put:
                space = rules.venues[venue].spaces[space_of(rules, venue, action)]
                turns = rules.ageing[space.age]
                value -= cost_of_absence(rules, state, player, outlook, space.type, turns)
                plan.best_make[space.type] = max(plan.best_make[space.type], value)
            values[index] = staged(value, CHEESE_STAGE)
        elif MILK <= action < BUILD:
            spaces = usable & parlour_spaces(rules, player, action - MILK, venue)
            value = value_of_milking(rules, player, outlook, plan, action - MILK, spaces)
            values[index] = staged(value, CHEESE_STAGE)


@jit
def value_of_milking(
    rules: Rules, player: Player, outlook: Outlook, plan: Plan, parlour: int, spaces: int
) -> float:
    best = plan.cheeses[lowest_bit(spaces)]
    while spaces:
        best = max(best, plan.cheeses[lowest_bit(spaces)])
        spaces &= spaces - 1
    livestock = outlook.leftover + LIVESTOCK_KEPT * outlook.hope
    livestock -= headquarters_rate(rules, player, LIVESTOCK)
    return best - livestock * rules.boards[player.board].parlours[parlour].cost


@jit
def weigh_the_rest(
    rules: Rules,
    state: State,
    seat: int,
    outlook: Outlook,
    plan: Plan,
    choices: Actions,
    values: Array[int],
) -> None:
    player = state.players[seat]
    board = rules.boards[player.board]
    for index, action in enumerate(choices):
        if BUILD <= action < USE_BARN:
            value = value_of_building(rules, player, outlook, action - BUILD)
            values[index] = staged(value, BUILD_STAGE)
        elif action != END and (action < MILK or USE_BARN <= action < MAKE):
            if action < MILK:
                source, worker = (action - GATHER) // TYPES, (action - GATHER) % TYPES
                resource, stage = facing_resource(rules, state, seat), GATHER_STAGE
                amount, turns = rules.plots[source].gain, rules.plots[source].turns
            else:
                source, worker = PLOTS, action - USE_BARN
                resource, stage = board.structures[BARN].resource, BARN_STAGE
                amount, turns = board.structures[BARN].gain, board.barn_turns
            if plan.gains[source] == 0:  # the same for every worker
                plan.gains[source] = value_of_gain(rules, player, outlook, resource, amount)
            cost = cost_of_absence(rules, state, player, outlook, worker, turns)
            values[index] = staged(plan.gains[source] - cost - cheese_forgone(plan, worker), stage)


@jit
def value_of_building(rules: Rules, player: Player, outlook: Outlook, structure: int) -> float:
    """Net of what its tokens might buy later."""
    token = max(outlook.leftover, STRUCTURE_KEPT * outlook.hope * outlook.structure_token)
    cost = rules.boards[player.board].structures[structure].cost
    return outlook.structures[structure] - token * cost


@jit
def cheese_forgone(plan: Plan, worker: int) -> float:
    """How much worse this turn's cheese is without the worker."""
    others = 0.0
    for other in range(TYPES):
        others = max(others, plan.best_make[other] * (other != worker))
    return max(plan.best_make[worker] - others, 0.0)
