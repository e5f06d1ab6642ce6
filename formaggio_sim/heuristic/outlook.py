"""What time, resources and structures are worth to the mover now."""

from typing import Annotated

from formaggio_sim.heuristic.judgement import (
    BARN_YIELD,
    CHEESES_PER_LIVESTOCK,
    DOCK_YIELD,
    FRUIT_DELAY,
    FRUIT_GROWTH,
    FRUIT_QUEUE,
    FRUIT_USE,
    GREENHOUSE_YIELD,
    HORIZON,
    IDLE_BARN,
    LIVESTOCK_DELAY,
    LIVESTOCK_QUEUE,
    LIVESTOCK_USE,
    LONG_ABSENCE,
    ORDER_DELAY,
    ORDER_QUEUE,
    ORDER_USE,
    ORDER_WAITING,
    SHORT_HANDED,
    SPENDING_RATE,
    STRUCTURE_DELAY,
    STRUCTURE_QUEUE,
    STRUCTURE_USE,
    THIS_TURN,
    TURNS_PER_CHEESE,
    WORKER_TURN,
)
from formaggio_sim.records import (
    BARN,
    DOCK,
    GREENHOUSE,
    HEADQUARTERS,
    LIVESTOCK,
    ORDER_AGES,
    ORDERS,
    PARLOURS,
    STRUCTURE_TOKENS,
    STRUCTURES,
    TYPES,
    Player,
    Rules,
    State,
)
from formaggio_sim.resources import greenhouse_applies
from formaggio_sim.rotation import known_player
from formaggio_sim.scoring import cheeses_on_icons
from formaggio_sim.structures import headquarters_rate
from formaggio_sim.venues.mechanism import next_step
from meeple_sim.kit import Array, Record, count_bits, has_bit, jit, total


class Outlook(Record):
    turns: float  # expected after this one
    time_left: float  # from 1 early in the game to 0 on its last turn
    on_fruit: int
    on_jam: int
    # In points.
    cheese: float  # the unit of the prices in `judgement`
    leftover: float
    order: float  # completing the next one
    structure_token: float  # put into the best structure that is not built
    structures: Annotated[Array[float], STRUCTURES]
    worker_turn: Annotated[Array[float], TYPES]


@jit
def fill_outlook(rules: Rules, state: State, seat: int, outlook: Outlook) -> None:
    player = state.players[seat]
    outlook.turns = turns_to_come(rules, state, seat)
    outlook.time_left = min(outlook.turns / HORIZON, 1.0)
    outlook.on_fruit, outlook.on_jam = cheeses_on_icons(rules, player)
    outlook.cheese = rules.cheese_points
    outlook.leftover = 1 / rules.leftovers_per_point
    outlook.order = next_step(rules.order_points, player.spent[ORDERS], outlook.time_left)
    outlook.order += headquarters_rate(rules, player, ORDERS)
    price = WORKER_TURN + IDLE_BARN * has_bit(player.built, BARN)
    for worker in range(TYPES):
        waiting = total(player.orders[worker * ORDER_AGES : (worker + 1) * ORDER_AGES])
        outlook.worker_turn[worker] = outlook.cheese * (price + ORDER_WAITING * waiting)
    price_structures(rules, player, outlook)


@jit
def turns_to_come(rules: Rules, state: State, seat: int) -> float:
    """Everyone who has not yet made a cheese this turn, as far as the seat knows, probably will."""
    tokens = float(rules.cheese_tokens)
    for other in range(rules.players):
        player = known_player(state, seat, other)
        livestock = min(player.stock[LIVESTOCK], livestock_wanted(rules, player))
        placing = (not player.this_turn.made) + CHEESES_PER_LIVESTOCK * livestock
        tokens = min(tokens, player.tokens - placing)
    return min(max(tokens, 0.0) * TURNS_PER_CHEESE, float(rules.max_turns - state.turn - 1))


@jit
def livestock_wanted(rules: Rules, player: Player) -> int:
    wanted = 0
    for number, parlour in enumerate(rules.boards[player.board].parlours):
        wanted += parlour.cost * (not has_bit(player.milked, number))
    return wanted


@jit
def price_structures(rules: Rules, player: Player, outlook: Outlook) -> None:
    board = rules.boards[player.board]
    worth = outlook.structures
    lifetime = outlook.cheese * (outlook.turns + THIS_TURN)
    worth[BARN] = BARN_YIELD * lifetime / board.barn_turns
    worth[DOCK] = DOCK_YIELD * lifetime
    worth[GREENHOUSE] = GREENHOUSE_YIELD * lifetime
    counted = board.structures[HEADQUARTERS].resource
    own_cost = board.structures[HEADQUARTERS].cost * (counted == STRUCTURE_TOKENS)
    worth[HEADQUARTERS] = player.spent[counted] + own_cost + SPENDING_RATE * outlook.turns
    rebate = headquarters_rate(rules, player, STRUCTURE_TOKENS)
    for number, structure in enumerate(board.structures):
        points = worth[number] * structure.gain + rules.structure_points + rebate * structure.cost
        worth[number] = points * (not has_bit(player.built, number))
        for_each_token = worth[number] / max(structure.cost, 1)
        outlook.structure_token = max(outlook.structure_token, for_each_token)


@jit
def turns_missed(outlook: Outlook, turns_away: int) -> float:
    """Those after this one, and before the game ends."""
    return min(float(max(turns_away - 1, 0)), outlook.turns)


@jit
def cost_of_overlap(outlook: Outlook, missed: float, other_missed: float) -> float:
    return outlook.cheese * SHORT_HANDED * min(missed, other_missed)


@jit
def cost_of_absence(
    state: State, player: Player, outlook: Outlook, worker: int, missed: float
) -> float:
    cost = (outlook.worker_turn[worker] + outlook.cheese * LONG_ABSENCE * missed) * missed
    for back_on in player.back_on:
        cost += cost_of_overlap(outlook, missed, turns_missed(outlook, back_on - state.turn))
    return cost


@jit
def prospects(
    rules: Rules, player: Player, outlook: Outlook, resource: int
) -> tuple[float, float, float, int]:
    """A resource's points in use, its delay and queue, and how many can still be used."""
    if resource == ORDERS:
        return ORDER_USE * outlook.order, ORDER_DELAY, ORDER_QUEUE, player.tokens
    if resource == STRUCTURE_TOKENS:
        room = 0
        for number, structure in enumerate(rules.boards[player.board].structures):
            room += structure.cost * (not has_bit(player.built, number))
        return STRUCTURE_USE * outlook.structure_token, STRUCTURE_DELAY, STRUCTURE_QUEUE, room
    rebate = headquarters_rate(rules, player, resource)
    if resource == LIVESTOCK:
        room = livestock_wanted(rules, player)
        parlours = PARLOURS - count_bits(player.milked)
        use = outlook.cheese * LIVESTOCK_USE * parlours / max(room, 1) + rebate
        return use, LIVESTOCK_DELAY, LIVESTOCK_QUEUE, room
    growth = FRUIT_GROWTH * rules.fruit_points * (outlook.on_fruit + outlook.on_jam)
    use = (outlook.cheese * FRUIT_USE + growth) / max(rules.icon_cost, 1) + rebate
    return use, FRUIT_DELAY, FRUIT_QUEUE, player.tokens * rules.icon_cost


@jit
def value_of_gain(
    rules: Rules, player: Player, outlook: Outlook, resource: int, amount: int
) -> float:
    if amount > 0 and greenhouse_applies(rules, player, resource):
        amount += rules.boards[player.board].structures[GREENHOUSE].gain
    use, delay, queue, room = prospects(rules, player, outlook, resource)
    held = player.stock[resource]
    turns = outlook.turns + THIS_TURN
    usable = max(min(amount, room - held), 0)
    chance = turns / (turns + delay + queue * (held + usable / 2))
    return amount * outlook.leftover + usable * chance * max(use - outlook.leftover, 0.0)
