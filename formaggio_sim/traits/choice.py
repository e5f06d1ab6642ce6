"""What one of the next turns offers each worker and parlour."""

from typing import Annotated

from formaggio_sim.cheese import icons
from formaggio_sim.records import (
    AGES,
    FRUIT,
    ICONS,
    LIVESTOCK,
    MAX_SPACES,
    PLOTS,
    TYPES,
    Player,
    Rules,
    State,
    Venue,
)
from formaggio_sim.traits.agenda import Makes
from formaggio_sim.traits.clock import larger
from formaggio_sim.traits.record import PLANNED_TURNS, Choice, Plan
from meeple_sim.kit import Array, Record, has_bit, jit, local, lowest_bit, without_lowest

WORKER_TURN = 0.5  # the price of a turn that a worker misses, in `Rules.cheese_points`
NEARLY_PAID = 3  # livestock, about what one worker gathers


class Prices(Record):
    """The points that a cheese adds, by what decides them."""

    order: float
    icons: Annotated[Array[float], ICONS]
    spaces: Annotated[Array[float], MAX_SPACES]  # from the venue's mechanism
    ages: Annotated[Array[float], AGES]


class Offer(Record):
    """The spaces that a seat could fill in one turn."""

    venue: int
    workers: int  # that are back
    by_worker: int
    by_parlour: int
    empty: int  # whether it could fill them or not
    ordered: int  # the spaces that complete an open order
    turns_after: float  # that are expected
    weight: float  # falls as the game is less likely to reach the turn


class Table(Record):
    """The points of a turn's best spaces."""

    usable: Annotated[Array[Array[float]], TYPES, AGES]
    absence: Annotated[Array[float], AGES]  # the price of the worker's


@jit
def unpaid_icons(rules: Rules, player: Player, venue: int) -> int:
    """The spaces for which the player lacks the fruit."""
    return icons(rules, venue) * (player.stock[FRUIT] < rules.icon_cost)


@jit
def assess_choice(
    rules: Rules, player: Player, offer: Offer, prices: Prices, makes: Array[Makes], out: Choice
) -> None:
    """It leaves the whole price of each empty space in `prices.spaces`."""
    layout = rules.venues[offer.venue]
    scale = offer.weight * rules.per_point
    unpaid = unpaid_icons(rules, player, offer.venue)
    table = local(Table)
    for age in range(AGES):
        missed = min(rules.ageing[age] - 1, offer.turns_after)
        table.absence[age] = scale * WORKER_TURN * rules.cheese_points * missed
    spaces = offer.empty
    while spaces:
        index = lowest_bit(spaces)
        space = layout.spaces[index]
        points = prices.spaces[index] + layout.points[space.age] + prices.icons[space.icon]
        points = scale * (points + prices.order * has_bit(offer.ordered, index))
        prices.spaces[index] = points
        best = table.usable[space.type]
        best[space.age] = larger(best[space.age], 0.0 if has_bit(unpaid, index) else points)
        spaces = without_lowest(spaces)
    assess_workers(rules, offer.workers, table, makes, out)
    with_fruit = best_net(layout, offer.empty & unpaid, offer.workers, prices, table)
    out.with_fruit = larger(with_fruit - out.best, 0.0)
    out.with_order = best_net(layout, offer.by_worker & offer.ordered, offer.workers, prices, table)


@jit
def assess_workers(
    rules: Rules, workers: int, table: Table, makes: Array[Makes], out: Choice
) -> None:
    best = 0.0
    of_all = 0.0
    total = 0.0
    for worker in range(TYPES):
        own = makes[worker]
        is_back = 1.0 if has_bit(workers, worker) else 0.0
        for age in range(AGES):
            net = table.usable[worker][age] - table.absence[age]
            away = rules.ageing[age]
            of_all = larger(of_all, net)
            net *= is_back
            own.for_next = larger(own.for_next, net if away <= 1 else 0.0)
            own.for_second = larger(own.for_second, net if away < PLANNED_TURNS else 0.0)
            own.at_leisure = larger(own.at_leisure, net)
            table.usable[worker][age] *= is_back
        best = larger(best, own.at_leisure)
        total += own.at_leisure
    for age in range(AGES):
        points = 0.0
        for worker in range(TYPES):
            points = larger(points, table.usable[worker][age])
        out.by_age[age] = points
    out.best = best
    out.others = total - best
    out.with_workers = of_all - best


@jit
def best_net(layout: Venue, spaces: int, workers: int, prices: Prices, table: Table) -> float:
    best = 0.0
    while spaces:
        space = layout.spaces[lowest_bit(spaces)]
        net = prices.spaces[lowest_bit(spaces)] - table.absence[space.age]
        best = larger(best, net if has_bit(workers, space.type) else 0.0)
        spaces = without_lowest(spaces)
    return best


@jit
def assess_parlours(rules: Rules, player: Player, offer: Offer, prices: Prices, out: Plan) -> None:
    """After `assess_choice`. One that lacks over `NEARLY_PAID` livestock is left out."""
    unpaid = unpaid_icons(rules, player, offer.venue)
    for number, parlour in enumerate(rules.boards[player.board].parlours):
        lacking = parlour.cost - player.stock[LIVESTOCK]
        is_near = (lacking <= NEARLY_PAID) & (not has_bit(player.milked, number))
        spaces = parlour.spaces[offer.venue] & offer.empty & ~unpaid if is_near else 0
        best = out.parlours[number]
        while spaces:
            best = larger(best, prices.spaces[lowest_bit(spaces)])
            spaces = without_lowest(spaces)
        out.parlours[number] = best
        out.paid_parlours = larger(out.paid_parlours, best if lacking <= 0 else 0.0)


@jit
def assess_plots(state: State, resource: int, wait: int, out: Choice) -> None:
    for plot in range(PLOTS):
        out.plots[plot] = state.free_on[resource][plot] <= state.turn + wait
