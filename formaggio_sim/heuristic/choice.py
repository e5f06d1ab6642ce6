"""Weighs the actions on offer. Ending the turn is worth nothing, so whatever pays comes first."""

from typing import Annotated

from formaggio_sim.cheese import parlour_spaces, space_of, usable_spaces
from formaggio_sim.heuristic.appraisal import appraise
from formaggio_sim.heuristic.judgement import LIVESTOCK_KEPT, PARLOUR_KEPT, PATIENCE
from formaggio_sim.heuristic.outlook import (
    Outlook,
    cost_of_absence,
    cost_of_overlap,
    fill_outlook,
    turns_missed,
    value_of_gain,
)
from formaggio_sim.records import (
    BARN,
    BUILD,
    GATHER,
    LIVESTOCK,
    MAKE,
    MAX_FOLLOW_UPS,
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
from formaggio_sim.turn import owes_follow_up
from formaggio_sim.venues import dispatch
from meeple_sim.kit import (
    Actions,
    Array,
    Record,
    best_of,
    jit,
    local,
    local_ints,
    lowest_bit,
    without_lowest,
)

MAX_CHOICES = max(MAKE + MAX_SPACES, MAX_FOLLOW_UPS)
CENTS = 100  # values closer than one are ties

# Among actions that pay, those that can improve a later one go first: a new structure works at
# once, and what a worker gathers may be the fruit or the order for this turn's cheese.
CHEESE_STAGE, BARN_STAGE, GATHER_STAGE, BUILD_STAGE = (stage << 40 for stage in range(4))


class Plan(Record):
    cheeses: Annotated[Array[float], MAX_SPACES]  # the points for each space on offer
    best_make: Annotated[Array[float], TYPES]  # by worker, net of its absence
    missed: Annotated[Array[float], TYPES]  # the turns that it would miss for that
    gains: Annotated[Array[float], PLOTS + 1]  # from each plot, and then the barn


@jit
def heuristic(rules: Rules, state: State, seat: int, choices: Actions, key: int) -> int:
    values = local_ints(MAX_CHOICES)
    outlook = local(Outlook)
    following = owes_follow_up(state.players[seat].this_turn)
    if not following or gains_resources(rules, choices):
        fill_outlook(rules, state, seat, outlook)
    if following:
        weigh_follow_ups(rules, state, seat, outlook, choices, values)
    else:
        plan = local(Plan)
        weigh_cheeses(rules, state, seat, outlook, plan, choices, values)
        weigh_builds_and_gathers(rules, state, seat, outlook, plan, choices, values)
    return best_of(choices, values, key)


@jit
def gains_resources(rules: Rules, follow_ups: Actions) -> bool:
    amount = 0
    for action in follow_ups:
        amount += rules.follow_ups[action - rules.first_follow_up].amount
    return amount > 0


@jit
def weigh_follow_ups(
    rules: Rules, state: State, seat: int, outlook: Outlook, choices: Actions, values: Array[int]
) -> None:
    player = state.players[seat]
    venue = facing_venue(rules, state, seat)
    for index, action in enumerate(choices):
        option = action - rules.venues[venue].first_follow_up
        value = dispatch.appraise_follow_up(rules, state, venue, seat, option)
        gift = rules.follow_ups[action - rules.first_follow_up]
        if gift.amount > 0:
            value += value_of_gain(rules, player, outlook, gift.resource, gift.amount)
        values[index] = int(CENTS * value)


@jit
def staged(value: float, stage: int) -> int:
    """A sort key: actions that pay come by their stage and then their value, before all others."""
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
    player = state.players[seat]
    venue = facing_venue(rules, state, seat)
    usable = usable_spaces(rules, state, player, venue)
    wanted = 0
    for action in choices:
        if action >= MAKE:
            wanted |= 1 << space_of(rules, venue, action)
        elif MILK <= action < BUILD:
            wanted |= usable & parlour_spaces(rules, player, action - MILK, venue)
    if wanted == 0:
        return
    appraise(rules, state, seat, outlook, venue, wanted, plan.cheeses)
    for index, action in enumerate(choices):
        if action >= rules.first_put:
            values[index] = staged(plan.cheeses[space_of(rules, venue, action)], CHEESE_STAGE)
        elif action >= MAKE:
            value = value_of_making(rules, state, player, outlook, plan, venue, action)
            values[index] = staged(value, CHEESE_STAGE)
        elif MILK <= action < BUILD:
            spaces = usable & parlour_spaces(rules, player, action - MILK, venue)
            value = value_of_milking(rules, player, outlook, plan, action - MILK, spaces)
            values[index] = staged(value, CHEESE_STAGE)


@jit
def value_of_making(
    rules: Rules,
    state: State,
    player: Player,
    outlook: Outlook,
    plan: Plan,
    venue: int,
    action: int,
) -> float:
    """It also notes each worker's best cheese in the plan."""
    index = space_of(rules, venue, action)
    space = rules.venues[venue].spaces[index]
    missed = turns_missed(outlook, rules.ageing[space.age])
    value = plan.cheeses[index] - cost_of_absence(state, player, outlook, space.type, missed)
    if value > plan.best_make[space.type]:
        plan.best_make[space.type] = value
        plan.missed[space.type] = missed
    return value


@jit
def value_of_milking(
    rules: Rules, player: Player, outlook: Outlook, plan: Plan, parlour: int, spaces: int
) -> float:
    best = plan.cheeses[lowest_bit(spaces)]
    while spaces:
        best = max(best, plan.cheeses[lowest_bit(spaces)])
        spaces = without_lowest(spaces)
    cost = rules.boards[player.board].parlours[parlour].cost
    patience = outlook.turns / (outlook.turns + PATIENCE)
    waiting = patience * outlook.cheese * (PARLOUR_KEPT + LIVESTOCK_KEPT * cost)
    return best - waiting - cost * (outlook.leftover - headquarters_rate(rules, player, LIVESTOCK))


@jit
def weigh_builds_and_gathers(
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
            tokens = board.structures[action - BUILD].cost
            value = outlook.structures[action - BUILD] - outlook.leftover * tokens
            values[index] = staged(value, BUILD_STAGE)
        elif GATHER <= action < MILK or USE_BARN <= action < MAKE:
            if action < MILK:
                source = (action - GATHER) // TYPES
                worker = (action - GATHER) % TYPES
                resource = facing_resource(rules, state, seat)
                stage = GATHER_STAGE
                amount = rules.plots[source].gain
                turns = rules.plots[source].turns
            else:
                source = PLOTS
                worker = action - USE_BARN
                resource = board.structures[BARN].resource
                stage = BARN_STAGE
                amount = board.structures[BARN].gain
                turns = board.barn_turns
            if plan.gains[source] == 0:  # the same for every worker
                plan.gains[source] = value_of_gain(rules, player, outlook, resource, amount)
            missed = turns_missed(outlook, turns)
            cost = cost_of_absence(state, player, outlook, worker, missed)
            cost += cheese_forgone(outlook, plan, worker, missed)
            values[index] = staged(plan.gains[source] - cost, stage)


@jit
def cheese_forgone(outlook: Outlook, plan: Plan, worker: int, missed: float) -> float:
    """How much worse this turn's cheese is once the worker has gone elsewhere."""
    best = without = 0.0
    for other in range(TYPES):
        best = max(best, plan.best_make[other])
        value = plan.best_make[other] - cost_of_overlap(outlook, missed, plan.missed[other])
        without = max(without, value * (other != worker))
    return best - without
