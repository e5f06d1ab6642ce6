"""What the seat's stock and board may yet bring, and a summary of the rivals'."""

from formaggio_sim.heuristic.judgement import HORIZON
from formaggio_sim.records import (
    BARN,
    DOCK,
    FRUIT,
    GREENHOUSE,
    HEADQUARTERS,
    LIVESTOCK,
    ORDER_AGES,
    ORDERS,
    PARLOURS,
    QUADRANTS,
    RESOURCES,
    STRUCTURE_TOKENS,
    STRUCTURES,
    TYPES,
    Player,
    Rules,
    State,
)
from formaggio_sim.structures import buildable, headquarters_rate
from formaggio_sim.traits.clock import Horizon, parlours_paid
from formaggio_sim.traits.record import Fruit, Orders, Rivals, Structures, Traits
from meeple_sim.kit import count_bits, has_bit, jit, thermometer, total

LARGE_STOCK = 6
MOST_STOCK = 2 * LARGE_STOCK  # that the traits tell apart
PER_STOCK = 1 / LARGE_STOCK  # to multiply by, which is quicker than dividing


@jit
def assess_holdings(rules: Rules, state: State, seat: int, horizon: Horizon, out: Traits) -> None:
    player = state.players[seat]
    time_left = min(horizon.turns / HORIZON, 2.0)
    structures = rules.boards[player.board].structures
    for resource in range(RESOURCES):
        own = out.resources[resource]
        stock = player.stock[resource]
        own.stock = min(stock, MOST_STOCK) * PER_STOCK
        own.lasting = min(stock, LARGE_STOCK) * PER_STOCK * time_left
        thermometer(own.steps, stock)
    for number in (BARN, DOCK, GREENHOUSE):
        if has_bit(player.built, number):
            each_turn = structures[number].gain / (1 if number == BARN else QUADRANTS)
            out.resources[structures[number].resource].income += each_turn * time_left
    out.resources[structures[HEADQUARTERS].resource].counted = 1.0
    out.spare_leftovers = (
        total(player.stock) % rules.leftovers_per_point / rules.leftovers_per_point
    )

    for parlour in range(PARLOURS):
        out.parlours.unused[parlour] = not has_bit(player.milked, parlour)
    paid, out.parlours.nearly = parlours_paid(rules, player)
    thermometer(out.parlours.affordable, paid)

    # At most this many more cheeses: one a turn, and the parlours'.
    cheeses = min(player.tokens, int(horizon.turns) + 1 + paid)
    assess_orders(rules, player, cheeses, out.orders)
    assess_fruit(rules, player, cheeses, horizon, out.fruit)
    assess_structures(rules, player, cheeses, time_left, out.structures)


@jit
def assess_orders(rules: Rules, player: Player, cheeses: int, out: Orders) -> None:
    done = player.spent[ORDERS]
    points = rules.order_points
    scale = rules.per_point
    out.completed = min(done, MOST_STOCK) * PER_STOCK
    out.next_points = (points[done + 1] - points[done]) * scale
    out.all_points = (points[done + min(player.stock[ORDERS], cheeses)] - points[done]) * scale
    for age in range(ORDER_AGES):
        held = 0
        for cheese_type in range(TYPES):
            held += player.orders[cheese_type * ORDER_AGES + age]
        out.by_age[age] = min(held, LARGE_STOCK) * (2 * PER_STOCK)


@jit
def assess_fruit(rules: Rules, player: Player, cheeses: int, horizon: Horizon, out: Fruit) -> None:
    fewer = min(horizon.on_fruit, horizon.on_jam)
    more = max(horizon.on_fruit, horizon.on_jam)
    icons = min(player.stock[FRUIT] // rules.icon_cost, cheeses) if rules.icon_cost else cheeses
    # A product is largest when its factors are as level as they can be made.
    summed = fewer + more + icons
    smaller = min(summed // 2, fewer + icons)
    gained = smaller * (summed - smaller) - fewer * more
    out.fewer = fewer / 4
    out.more = more / 4
    out.stock_points = rules.fruit_points * gained * rules.per_point / 2
    out.lasting = (fewer + more) / 4 * min(horizon.turns / HORIZON, 1.0)


@jit
def assess_structures(
    rules: Rules, player: Player, cheeses: int, time_left: float, out: Structures
) -> None:
    for number in range(STRUCTURES):
        out.built[number] = has_bit(player.built, number)
        out.lasting[number] = time_left if has_bit(player.built, number) else 0.0
    out.affordable = buildable(rules, player) != 0
    headquarters = rules.boards[player.board].structures[HEADQUARTERS]
    scale = rules.per_point
    counted = headquarters.resource
    if has_bit(player.built, HEADQUARTERS):
        spendable = min(player.stock[counted], MOST_STOCK) * (cheeses > 0)
        out.headquarters_stock = headquarters_rate(rules, player, counted) * spendable * scale
    else:
        spent = player.spent[counted] + headquarters.cost * (counted == STRUCTURE_TOKENS)
        out.headquarters_points = headquarters.gain * spent * scale
        out.headquarters_paid = min(player.stock[STRUCTURE_TOKENS] / max(headquarters.cost, 1), 1.0)


@jit
def assess_rivals(rules: Rules, state: State, seat: int, out: Rivals) -> None:
    tokens = livestock = stock = built = orders = away = 0
    for other, rival in enumerate(state.turn_start[: rules.players]):
        if other != seat:
            tokens += rival.tokens
            livestock += rival.stock[LIVESTOCK]
            stock += total(rival.stock)
            built += count_bits(rival.built)
            orders += rival.spent[ORDERS]
            for back_on in rival.back_on:
                away += max(back_on - state.turn, 0)
    share = PER_STOCK / max(rules.players - 1, 1)
    out.tokens = tokens * share / 3
    out.turns_away = away * share
    out.livestock = min(livestock * share, 2.0)
    out.stock = min(stock * share / 2, 2.0)
    out.structures = built * share
    out.orders = orders * share
