"""What the seat can do in the rest of this turn, and in each quadrant as it comes round.

A later turn is judged by the spaces, fruit and livestock that there are today.
"""

from formaggio_sim.cheese import parlour_spaces, usable_spaces
from formaggio_sim.heuristic.judgement import HORIZON, ICONS_TO_COME
from formaggio_sim.records import (
    AGES,
    BARN,
    FRUIT_ICON,
    JAM_ICON,
    LIVESTOCK,
    MAX_COST,
    ORDER_KINDS,
    ORDERS,
    PLOTS,
    QUADRANTS,
    TYPES,
    Player,
    Rules,
    State,
    Venue,
)
from formaggio_sim.rotation import quadrant_at
from formaggio_sim.structures import can_use_barn, has_dock_at, headquarters_rate
from formaggio_sim.traits.agenda import Agenda, share_out
from formaggio_sim.traits.choice import (
    WORKER_TURN,
    Offer,
    Prices,
    assess_choice,
    assess_parlours,
    assess_plots,
)
from formaggio_sim.traits.clock import Horizon, clamp, workers_back
from formaggio_sim.traits.record import PLANNED_TURNS, PRICED_TURNS, Best, Traits
from formaggio_sim.venues import dispatch
from formaggio_sim.venues.mechanism import empty_spaces, next_step
from meeple_sim.kit import (
    count_bits,
    has_bit,
    including_if,
    jit,
    local,
    lowest_bit,
    thermometer,
    without_lowest,
)

END_DOUBT = 1.5  # turns by which the game may outlast the estimate


@jit
def assess_schedule(rules: Rules, state: State, seat: int, horizon: Horizon, out: Traits) -> None:
    player = state.players[seat]
    offer = local(Offer)
    moving = has_bit(state.moving, seat)
    held = held_orders(player)
    parlours = ready_parlours(rules, player)
    agenda = local(Agenda)
    on_schedule = 0
    for wait in range(0 if moving else 1, QUADRANTS + 1):
        quadrant = quadrant_at(state, rules.places[seat] - wait)
        venue = state.venues[quadrant]
        resource = state.resources[quadrant]
        workers = workers_back(player, state.turn + wait)
        makers = 0 if (wait == 0) & player.this_turn.made else workers
        able = find_spaces(rules, state, player, venue, makers, parlours, offer)
        orders = find_orders(rules, held, offer)
        gathered = most_gathered(rules, state, resource, wait)
        reached = 1.0
        if wait == 0:
            out.now.can_make = able > 0
            assess_now(rules, player, count_bits(workers), resource, gathered, out)
        else:
            reached = clamp((horizon.turns + END_DOUBT - wait) * (1 / END_DOUBT), 0.0, 1.0)
            reached *= wait <= horizon.most_turns
            visit = out.visits[wait - 1]
            thermometer(visit.workers, count_bits(workers))
            visit.makers = reached * able * (1 / TYPES)
            visit.can_put = reached * (offer.by_parlour != 0)
            visit.order = reached * (orders != 0)
            visit.gather = reached * (gathered * (count_bits(workers) > 1)) * (1 / PLOTS)
            visit.dock = reached * has_dock_at(rules, player, venue)
            out.venues[venue].visits = (reached + max(horizon.turns - wait, 0.0) / QUADRANTS) / 4
            out.resources[resource].faced_next = wait == 1
        on_schedule |= orders * (reached > 0)
        if wait <= PLANNED_TURNS and reached > 0:
            offer.workers = workers
            offer.empty = empty_spaces(rules, state, venue, seat) if wait > 0 else 0
            offer.turns_after = max(horizon.settled_turns - wait, 0.0)
            offer.weight = reached
            assess_offer(rules, state, seat, horizon, wait, offer, agenda, out)
            if wait > 0:
                assess_plots(state, resource, wait, out.plan.choices[wait - 1])
    share_out(agenda, out.plan)
    out.orders.kinds = count_bits(held) / 4
    out.orders.on_schedule = count_bits(on_schedule) / 4


@jit
def held_orders(player: Player) -> int:
    """The set of their kinds."""
    kinds = 0
    for kind in range(ORDER_KINDS):
        kinds = including_if(kinds, kind, player.orders[kind] > 0)
    return kinds


@jit
def ready_parlours(rules: Rules, player: Player) -> int:
    """The set of those that are unused and affordable, or whose cheese is owed."""
    livestock = min(player.stock[LIVESTOCK], MAX_COST)
    turn = player.this_turn
    affordable = rules.boards[player.board].parlours_within[livestock] & ~player.milked
    return including_if(affordable, turn.parlour, turn.must_put)


@jit
def find_spaces(
    rules: Rules,
    state: State,
    player: Player,
    venue: int,
    workers: int,
    parlours: int,
    offer: Offer,
) -> int:
    """Returns how many of `workers` have a space."""
    usable = usable_spaces(rules, state, player, venue)
    by_worker = 0
    by_parlour = 0
    able = 0
    for worker in range(TYPES):
        spaces = usable & rules.venues[venue].of_type[worker] if has_bit(workers, worker) else 0
        by_worker = by_worker | spaces
        able = able + (spaces != 0)
    while parlours:
        by_parlour |= parlour_spaces(rules, player, lowest_bit(parlours), venue)
        parlours = without_lowest(parlours)
    offer.venue = venue
    offer.by_worker = by_worker
    offer.by_parlour = usable & by_parlour
    return able


@jit
def find_orders(rules: Rules, held: int, offer: Offer) -> int:
    """Returns the set of the `held` kinds that the offer could complete."""
    kinds = ordered = 0
    while held:
        kind = lowest_bit(held)
        spaces = rules.venues[offer.venue].filling[kind]
        kinds = including_if(kinds, kind, spaces & (offer.by_worker | offer.by_parlour) != 0)
        ordered = ordered | spaces
        held = without_lowest(held)
    offer.ordered = ordered
    return kinds


@jit
def most_gathered(rules: Rules, state: State, resource: int, wait: int) -> int:
    """On a space that is not known to be blocked in `wait` turns."""
    most = 0
    for plot in range(PLOTS):
        free = state.free_on[resource][plot] <= state.turn + wait
        most = max(most, rules.plots[plot].gain * free)
    return most


@jit
def assess_now(
    rules: Rules, player: Player, workers: int, resource: int, most: int, out: Traits
) -> None:
    """With this many `workers` in hand, who could gather `most` of the facing `resource`."""
    out.now.must_put = player.this_turn.must_put
    if workers > 0:
        gathered = most * (not player.this_turn.gathered)
        barn = can_use_barn(player)
        gives = rules.boards[player.board].structures[BARN]
        out.resources[resource].on_offer = gathered / PLOTS
        out.resources[gives.resource].on_offer += gives.gain * barn / PLOTS
        out.now.gathers = min(workers, (gathered > 0) + barn) / 2


@jit
def assess_offer(
    rules: Rules,
    state: State,
    seat: int,
    horizon: Horizon,
    wait: int,
    offer: Offer,
    agenda: Agenda,
    out: Traits,
) -> None:
    player = state.players[seat]
    prices = local(Prices)
    find_prices(rules, state, seat, horizon, offer, prices)
    if wait < PRICED_TURNS:
        price_offer(rules, offer, prices, out.best[wait])
    if wait > 0:
        choice = out.plan.choices[wait - 1]
        choice.venue[offer.venue] = 1.0
        assess_choice(rules, player, offer, prices, agenda.turns[wait - 1], choice)
        assess_parlours(rules, player, offer, prices, out.plan)


@jit
def find_prices(
    rules: Rules, state: State, seat: int, horizon: Horizon, offer: Offer, prices: Prices
) -> None:
    player = state.players[seat]
    time_left = min(offer.turns_after * (1 / HORIZON), 1.0)
    leftover = 1 / rules.leftovers_per_point
    spaces = offer.by_worker | offer.by_parlour | offer.empty
    dispatch.appraise(rules, state, offer.venue, seat, time_left, spaces, prices.spaces)
    prices.order = next_step(rules.order_points, player.spent[ORDERS], time_left) - leftover
    prices.order += headquarters_rate(rules, player, ORDERS)
    to_come = ICONS_TO_COME * time_left
    cost = rules.icon_cost * leftover
    prices.icons[FRUIT_ICON] = rules.fruit_points * (horizon.on_jam + to_come) - cost
    prices.icons[JAM_ICON] = rules.fruit_points * (horizon.on_fruit + to_come) - cost


@jit
def price_offer(rules: Rules, offer: Offer, prices: Prices, out: Best) -> None:
    layout = rules.venues[offer.venue]
    for age in range(AGES):
        prices.ages[age] = layout.points[age]
    scale = offer.weight * rules.per_point
    out.put = scale * best_cheese(layout, offer.by_parlour, offer.ordered, prices)
    for age in range(AGES):
        missed = min(rules.ageing[age] - 1, offer.turns_after)
        prices.ages[age] -= WORKER_TURN * rules.cheese_points * missed
    out.make = scale * best_cheese(layout, offer.by_worker, offer.ordered, prices)


@jit
def best_cheese(layout: Venue, spaces: int, ordered: int, prices: Prices) -> float:
    best = 0.0
    while spaces:
        index = lowest_bit(spaces)
        space = layout.spaces[index]
        points = prices.spaces[index] + prices.ages[space.age] + prices.icons[space.icon]
        points += prices.order * has_bit(ordered, index)
        best = points if points > best else best
        spaces = without_lowest(spaces)
    return best
