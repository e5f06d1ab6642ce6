"""What time, resources and structures are worth to the mover now."""

from typing import Annotated

from formaggio_sim.heuristic.judgement import (
    BARN_YIELD,
    DOCK_YIELD,
    FRUIT_DELAY,
    FRUIT_GROWTH,
    FRUIT_QUEUE,
    FRUIT_USE,
    GREENHOUSE_YIELD,
    HORIZON,
    LAST_TOKENS,
    LIVESTOCK_DELAY,
    LIVESTOCK_QUEUE,
    LIVESTOCK_USE,
    ORDER_DELAY,
    ORDER_QUEUE,
    ORDER_USE,
    ORDER_WAITING,
    SHORT_HANDED,
    SPENDING_RATE,
    STRUCTURE_DELAY,
    STRUCTURE_QUEUE,
    STRUCTURE_USE,
    TURNS_PER_CHEESE,
    WORKER_TURN,
)
from formaggio_sim.records import (
    BARN,
    DOCK,
    GREENHOUSE,
    HEADQUARTERS,
    LIVESTOCK,
    MAX_TURNS,
    ORDER_KINDS,
    ORDERS,
    STRUCTURE_TOKENS,
    STRUCTURES,
    TYPES,
    Player,
    Rules,
    State,
)
from formaggio_sim.resources import greenhouse_applies
from formaggio_sim.scoring import cheeses_on_icons
from formaggio_sim.structures import headquarters_rate
from meeple_sim.kit import Array, Record, has_bit, jit, total

ORDER_AGES = ORDER_KINDS // TYPES
THIS_TURN = 0.5  # what is left of it


class Outlook(Record):
    """In points, but for the first two."""

    turns: float  # expected after this one
    hope: float  # from 1 early in the game to 0 on its last turn
    token: float
    leftover: float
    order: float  # completing the next one
    on_fruit: int
    on_jam: int
    structure_token: float  # put into the best structure that is not built
    structures: Annotated[Array[float], STRUCTURES]
    worker_turn: Annotated[Array[float], TYPES]


@jit
def survey(rules: Rules, state: State, seat: int, outlook: Outlook) -> None:
    player = state.players[seat]
    rivals_tokens = MAX_TURNS
    for rival, start in enumerate(state.turn_start[: rules.players]):
        rivals_tokens = min(rivals_tokens, start.tokens if rival != seat else MAX_TURNS)
    # A rival will probably place one this turn, and so will the mover if it has not yet.
    own_tokens = player.tokens - (not player.this_turn.made)
    tokens = max(min(own_tokens, rivals_tokens - 1), 0)
    outlook.turns = min(tokens * TURNS_PER_CHEESE, float(rules.max_turns - state.turn - 1))
    outlook.hope = min(outlook.turns / HORIZON, 1.0)
    outlook.token = LAST_TOKENS * (own_tokens < rivals_tokens) * min(outlook.turns, 1.0)
    outlook.leftover = 1 / rules.leftovers_per_point
    completed = player.spent[ORDERS]
    outlook.order = rung(rules.order_points, completed, outlook.hope)
    outlook.order += headquarters_rate(rules, player, ORDERS)
    outlook.on_fruit, outlook.on_jam = cheeses_on_icons(rules, player)
    for worker in range(TYPES):
        waiting = total(player.orders[worker * ORDER_AGES : (worker + 1) * ORDER_AGES])
        outlook.worker_turn[worker] = WORKER_TURN + ORDER_WAITING * waiting
    survey_structures(rules, player, outlook)


@jit
def rung(ladder: Array[int], count: int, promise: float) -> float:
    """The points for one more on a ladder, and `promise` of how much steeper it then gets."""
    step = ladder[count + 1] - ladder[count]
    return step + promise * (ladder[count + 2] - ladder[count + 1] - step)


@jit
def survey_structures(rules: Rules, player: Player, outlook: Outlook) -> None:
    board, turns = rules.boards[player.board], outlook.turns + THIS_TURN
    structures, worth = board.structures, outlook.structures
    worth[BARN] = BARN_YIELD * turns / board.barn_turns
    worth[DOCK] = DOCK_YIELD * turns
    worth[GREENHOUSE] = GREENHOUSE_YIELD * turns
    counted = structures[HEADQUARTERS].resource
    own_cost = structures[HEADQUARTERS].cost * (counted == STRUCTURE_TOKENS)
    worth[HEADQUARTERS] = player.spent[counted] + own_cost + SPENDING_RATE * outlook.turns
    rebate = headquarters_rate(rules, player, STRUCTURE_TOKENS)
    for number, structure in enumerate(structures):
        points = worth[number] * structure.gain + rules.structure_points + rebate * structure.cost
        worth[number] = points * (not has_bit(player.built, number))
        best = max(outlook.structure_token, worth[number] / max(structure.cost, 1))
        outlook.structure_token = best


@jit
def cost_of_absence(
    rules: Rules, state: State, player: Player, outlook: Outlook, worker: int, turns: int
) -> float:
    """For the turns after this one that a worker would miss."""
    missed = min(float(turns - 1), outlook.turns)
    cost = outlook.worker_turn[worker] * missed
    for back_on in player.back_on:
        cost += SHORT_HANDED * min(missed, float(max(back_on - state.turn - 1, 0)))
    return cost


@jit
def prospects(
    rules: Rules, player: Player, outlook: Outlook, resource: int
) -> tuple[float, float, float, int]:
    """A resource's points in use, its delay and queue, and how many can still be used."""
    board, room = rules.boards[player.board], 0
    if resource == ORDERS:
        return ORDER_USE * outlook.order, ORDER_DELAY, ORDER_QUEUE, player.tokens
    if resource == STRUCTURE_TOKENS:
        for number, structure in enumerate(board.structures):
            room += structure.cost * (not has_bit(player.built, number))
        return STRUCTURE_USE * outlook.structure_token, STRUCTURE_DELAY, STRUCTURE_QUEUE, room
    rebate = headquarters_rate(rules, player, resource)
    if resource == LIVESTOCK:
        for number, parlour in enumerate(board.parlours):
            room += parlour.cost * (not has_bit(player.milked, number))
        return LIVESTOCK_USE + rebate, LIVESTOCK_DELAY, LIVESTOCK_QUEUE, room
    icon = FRUIT_USE + FRUIT_GROWTH * rules.fruit_points * (outlook.on_fruit + outlook.on_jam)
    use = icon / max(rules.icon_cost, 1) + rebate
    return use, FRUIT_DELAY, FRUIT_QUEUE, player.tokens * rules.icon_cost


@jit
def value_of_gain(
    rules: Rules, player: Player, outlook: Outlook, resource: int, amount: int
) -> float:
    if amount > 0 and greenhouse_applies(rules, player, resource):
        amount += rules.boards[player.board].structures[GREENHOUSE].gain
    use, delay, queue, room = prospects(rules, player, outlook, resource)
    held, turns = player.stock[resource], outlook.turns + THIS_TURN
    usable = max(min(amount, room - held), 0)
    chance = turns / (turns + delay + queue * (held + usable / 2))
    return amount * outlook.leftover + usable * chance * max(use - outlook.leftover, 0.0)
