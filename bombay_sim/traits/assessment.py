"""The traits of one seat. The whole state is public, so they may read all of it."""

from typing import Annotated

from bombay_sim.records import (
    BOTTOM,
    COLOURS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    NONE,
    PLACES,
    WORTH_OF_RUPEE,
    Player,
    Rules,
    State,
)
from bombay_sim.traits.errands import (
    LONG_WAY,
    WORTHLESS,
    Outlook,
    Palace,
    Purchase,
    Sale,
    assess_palace,
    assess_purchase,
    assess_sale,
    best_sale,
    scaled,
)
from bombay_sim.traits.place import Place, assess_place
from bombay_sim.traits.standings import (
    Empire,
    Prestige,
    Tolls,
    assess_empire,
    assess_prestige,
    assess_tolls,
    prestige_gain,
)
from bombay_sim.traits.supply import Order, Supply, assess_order, assess_supplies
from meeple_sim.kit import (
    Array,
    Float32,
    Record,
    count_bits,
    fill,
    has_bit,
    including_if,
    jit,
    local,
    lowest_bit,
    one_hot,
    seats_after,
    thermometer,
    total,
    without,
    without_lowest,
)

FULL_STOCK = 8


class Clock(Record):
    players: Annotated[Array[Float32], MAX_PLAYERS - MIN_PLAYERS + 1]
    game_left: Float32  # the share of the seat's AP
    last_points: Annotated[Array[Float32], 13]  # one-hot, if it has fewer AP left than this
    turns_in_set: Annotated[Array[Float32], 4]  # its own, the one in progress included
    last_set: Float32
    action_points: Annotated[Array[Float32], 3]  # none on a rival's turn
    has_bought: Float32
    must_take: Float32
    wait: Float32  # turns until its next


class Traits(Record):
    clock: Clock
    rupees: Annotated[Array[Float32], 3]
    load: Annotated[Array[Float32], 2]
    full: Float32
    first_sale: Sale
    second_sale: Sale  # of another bale, onwards from the first
    spoilers: Float32  # rivals who could sell that colour there first
    palace: Palace
    purchase: Purchase
    stock: Float32
    prestige: Prestige
    empire: Empire
    tolls: Tolls
    rivals_load: Float32  # these are means
    rivals_sale: Float32  # the net worth of their best
    rivals_broke: Float32
    rivals_time: Float32  # their AP left, less the seat's
    # A released panel reads the first traits, so new ones go last.
    order: Order
    supplies: Annotated[Array[Supply], COLOURS]
    place: Place


@jit
def assess(rules: Rules, state: State, seat: int, out: Traits) -> None:
    player = state.players[seat]
    outlook = local(Outlook)
    assess_clock(rules, state, seat, outlook, out)
    survey_cities(rules, state, player, outlook)
    thermometer(out.rupees, player.rupees)
    thermometer(out.load, player.load)
    out.full = player.load == rules.elephant_capacity
    out.stock = total(state.stock) * (1 / FULL_STOCK)
    assess_prestige(rules, state, seat, outlook, out.prestige)
    assess_empire(rules, state, seat, out.empire)
    assess_tolls(rules, state, seat, outlook, out.tolls)
    assess_rivals(rules, state, seat, outlook, out)
    assess_order(rules, state, seat, out.order)
    assess_place(rules, state, seat, outlook, out.place)
    if player.palaces < rules.palaces:
        assess_palace(rules, state, player, outlook, out.palace)
    start = player.site
    delay = 0
    bound_for = player.site
    colour, city = best_sale(rules, outlook, carried(player), start, outlook.left_in_game)
    if city != NONE:
        assess_cargo(rules, state, seat, outlook, colour, city, out)
        bound_for = rules.cities[city]
    if player.load == rules.elephant_capacity:  # it must make room first
        delay = rules.estimates.sale_times[start][city] if city != NONE else rules.build_cost
        start = bound_for
    assess_purchase(rules, state, seat, outlook, start, delay, bound_for, out.purchase)
    assess_supplies(rules, state, seat, outlook, out.supplies)


@jit
def carried(player: Player) -> int:
    colours = 0
    for colour in range(COLOURS):
        colours = including_if(colours, colour, player.bales[colour] > 0)
    return colours


@jit
def assess_clock(rules: Rules, state: State, seat: int, outlook: Outlook, out: Traits) -> None:
    clock = out.clock
    players = rules.players
    one_hot(clock.players, players - MIN_PLAYERS)
    if state.set < rules.sets:
        wait = seats_after(state.mover, seat, players)
        turns_in_set = rules.turns_per_set - state.turn
        own_turns = (turns_in_set - wait + players - 1) // players
        later_sets = rules.sets - state.set - 1
        spent = rules.action_points - state.action_points
        outlook.spent = spent if wait == 0 else 0
        outlook.left_in_set = own_turns * rules.action_points - outlook.spent
        later_turns = later_sets * rules.estimates.rounds_per_set
        outlook.left_in_game = outlook.left_in_set + later_turns * rules.action_points
        thermometer(clock.turns_in_set, own_turns)
        clock.last_set = later_sets == 0
        clock.wait = wait * (1 / MAX_PLAYERS)
        everyone = (turns_in_set + later_turns * players) * rules.action_points - spent
        outlook.left_to_rivals = everyone - outlook.left_in_game
        if wait == 0:
            thermometer(clock.action_points, state.action_points)
            clock.has_bought = state.purchases >= rules.purchases_per_turn
            clock.must_take = state.must_take
    clock.game_left = outlook.left_in_game * rules.estimates.per_game
    if outlook.left_in_game < len(clock.last_points):
        clock.last_points[outlook.left_in_game] = 1.0


@jit
def survey_cities(rules: Rules, state: State, player: Player, outlook: Outlook) -> None:
    estimates = rules.estimates
    held = count_bits(player.city_colours)
    next_colour = prestige_gain(rules, held, 1)
    has_time = outlook.left_in_game > LONG_WAY
    outlook.city_colour = estimates.city_colour[held] if has_time else WORTH_OF_RUPEE * next_colour
    for sales in outlook.sales:
        fill(sales, WORTHLESS)
    for number, city in enumerate(state.cities[: rules.city_count]):
        for place in range(PLACES):
            colour = city.demand[place]
            outlook.sales[colour][number] = estimates.sales[colour][place]
        is_open = (city.tokens > 0) & (not has_bit(player.city_colours, number))
        outlook.open_cities = including_if(outlook.open_cities, number, is_open)
        outlook.tokens[number] = outlook.city_colour if is_open else 0


@jit
def assess_cargo(
    rules: Rules, state: State, seat: int, outlook: Outlook, colour: int, city: int, out: Traits
) -> None:
    """The best sale, which is of `colour` in `city`, and the one after it."""
    player = state.players[seat]
    estimates = rules.estimates
    assess_sale(rules, state, outlook, colour, player.site, city, False, out.first_sale)
    time = estimates.sale_times[player.site][city]
    spoilers = 0
    if seat != state.mover or time > state.action_points:
        for other, rival in enumerate(state.players[: rules.players]):
            is_near = estimates.sale_times[rival.site][city] <= max(time, rules.action_points)
            spoilers += (other != seat) & (rival.bales[colour] > 0) & is_near
    out.spoilers = spoilers
    # The first sale takes the city's token, and sends its colour to the bottom of the column.
    outlook.open_cities = without(outlook.open_cities, city)
    outlook.tokens[city] = 0
    outlook.sales[colour][city] = estimates.sales[colour][BOTTOM]
    others = carried(player) if player.bales[colour] > 1 else without(carried(player), colour)
    site = rules.cities[city]
    second, onward = best_sale(rules, outlook, others, site, outlook.left_in_game - time)
    if onward != NONE:
        repeat = (second == colour) & (onward == city)
        assess_sale(rules, state, outlook, second, site, onward, repeat, out.second_sale)


@jit
def assess_rivals(rules: Rules, state: State, seat: int, outlook: Outlook, out: Traits) -> None:
    estimates = rules.estimates
    load = 0
    worth = 0
    broke = 0
    rival_time = int(outlook.left_to_rivals * estimates.per_rival)
    for other, rival in enumerate(state.players[: rules.players]):
        broke += (other != seat) & (rival.rupees == 0)
        if other != seat and rival.load > 0:
            colours = carried(rival)
            best = 0
            first = lowest_bit(colours)
            second = lowest_bit(without_lowest(colours))
            sales = outlook.sales[min(first, COLOURS)]
            more = outlook.sales[min(second, COLOURS)]
            for city in range(rules.city_count):
                time = estimates.sale_times[rival.site][city]
                net = max(sales[city], more[city]) - time * estimates.action_point
                best = max(best, net if time <= rival_time else 0)
            load = load + rival.load
            worth = worth + best
    out.rivals_load = load * estimates.per_rival
    out.rivals_sale = scaled(rules, worth) * estimates.per_rival
    out.rivals_broke = broke * estimates.per_rival
    ahead = outlook.left_to_rivals * estimates.per_rival - outlook.left_in_game
    out.rivals_time = ahead / rules.action_points
