"""What a cheese on each space, or a gondola on each canal, would add to the mover's score."""

from formaggio_sim.heuristic.judgement import (
    BEST_LEAD,
    CANAL_PROMISE,
    ICONS_TO_COME,
    LINE_PROMISE,
    REGION_DOUBT,
    REGION_DOUBT_LATE,
    REGION_PROMISE,
    REGION_SPREAD,
    SHARED_CANAL,
    SPITE,
    TEMPO,
    VINTAGE_PROMISE,
)
from formaggio_sim.heuristic.outlook import Outlook, rung, value_of_gain
from formaggio_sim.orders import holds_order
from formaggio_sim.records import (
    BANCA,
    DOCK,
    FRUIT,
    REGIONI,
    SIDES,
    VENEZIA,
    VIGNETO,
    Player,
    Rules,
    State,
)
from formaggio_sim.structures import has_dock_at, headquarters_rate
from formaggio_sim.venues.regioni import influence, influence_to_beat, region_points
from formaggio_sim.venues.venezia import free_canals, gondolas_seen, in_tray
from meeple_sim.kit import Array, count_bits, has_bit, jit, lowest_bit, without_lowest


@jit
def credit(worth: Array[float], spaces: int, points: float) -> None:
    while spaces:
        worth[lowest_bit(spaces)] += points
        spaces = without_lowest(spaces)


@jit
def appraise(
    rules: Rules,
    state: State,
    seat: int,
    outlook: Outlook,
    venue: int,
    spaces: int,
    worth: Array[float],
) -> None:
    """Fill in `worth` for each of `spaces`, leaving out the worker or livestock that it takes."""
    player = state.players[seat]
    appraise_anywhere(rules, player, outlook, venue, spaces, worth)
    if venue == VIGNETO:
        for tables in state.vintages[: rules.vigneto.vintage_count]:
            held = count_bits(player.cheeses[VIGNETO] & tables)
            points = rung(rules.vigneto.vintage_points, held, VINTAGE_PROMISE * outlook.hope)
            credit(worth, spaces & tables, points)
    elif venue == BANCA:
        for line in rules.banca.lines[: rules.banca.line_count]:
            held = count_bits(player.cheeses[BANCA] & line)
            points = rung(rules.banca.line_points, held, LINE_PROMISE * outlook.hope)
            credit(worth, spaces & line, points)
    elif venue == REGIONI:
        for region in range(rules.regioni.region_count):
            points = value_of_influence(rules, state, seat, outlook, region)
            credit(worth, spaces & rules.regioni.influence[region], points)
    else:
        appraise_canals(rules, state, player, outlook, spaces, worth)


@jit
def appraise_anywhere(
    rules: Rules, player: Player, outlook: Outlook, venue: int, spaces: int, worth: Array[float]
) -> None:
    """For its age, icon and order, and from the dock."""
    layout, common = rules.venues[venue], outlook.cheese * TEMPO
    if has_dock_at(rules, player, venue):
        dock = rules.boards[player.board].structures[DOCK]
        common += value_of_gain(rules, player, outlook, dock.resource, dock.gain)
    order = outlook.order - outlook.leftover
    on_fruit = value_of_icon(rules, player, outlook, outlook.on_jam)
    on_jam = value_of_icon(rules, player, outlook, outlook.on_fruit)
    while spaces:
        index = lowest_bit(spaces)
        space = layout.spaces[index]
        worth[index] = (
            common
            + layout.points[space.age]
            + order * holds_order(player, space.order)
            + on_fruit * has_bit(layout.fruit_icons, index)
            + on_jam * has_bit(layout.jam_icons, index)
        )
        spaces = without_lowest(spaces)


@jit
def value_of_icon(rules: Rules, player: Player, outlook: Outlook, unlike: int) -> float:
    """Net of its fruit, with `unlike` icons of the other kind covered."""
    fruit = outlook.leftover - headquarters_rate(rules, player, FRUIT)
    return rules.fruit_points * (unlike + ICONS_TO_COME * outlook.hope) - rules.icon_cost * fruit


@jit
def value_of_influence(
    rules: Rules, state: State, seat: int, outlook: Outlook, region: int
) -> float:
    """What it changes today, blended with what it is worth in a race that may yet turn."""
    own = influence(rules, state.players[seat], region)
    to_beat = influence_to_beat(rules, state, seat, region)
    today = region_points(rules, state, region, own + 1, to_beat)
    today -= region_points(rules, state, region, own, to_beat)
    miss = own + 1 - to_beat - BEST_LEAD
    race = REGION_PROMISE * state.region_tokens[region] / (1 + miss * miss / REGION_SPREAD)
    empty = rules.regioni.influence[region] & rules.venues[REGIONI].open & ~state.filled[REGIONI]
    time_to_answer = outlook.hope * (count_bits(empty) > 1)
    doubt = REGION_DOUBT_LATE + (REGION_DOUBT - REGION_DOUBT_LATE) * time_to_answer
    return today + (race - today) * doubt * (rules.players > 1)


@jit
def appraise_canals(
    rules: Rules, state: State, player: Player, outlook: Outlook, spaces: int, worth: Array[float]
) -> None:
    points, gondolas = rules.venezia.gondola_points, gondolas_seen(state, player)
    tray, own_canals = in_tray(rules, state, player), free_canals(rules, state, player)
    mean_step = (points[SIDES] - points[0]) / SIDES
    while spaces:
        index = lowest_bit(spaces)
        beside = rules.venezia.beside[index]
        launches = min(rules.venezia.launches[rules.venues[VENEZIA].spaces[index].age], tray)
        afloat, sides = count_bits(beside & gondolas), count_bits(beside)
        at_once, at_best = min(afloat + launches, sides), min(afloat + tray, sides)
        shared = min(launches, count_bits(beside & own_canals))
        elsewhere = min(afloat + launches - at_once, count_bits(own_canals))
        worth[index] += (
            points[at_once]
            + CANAL_PROMISE * outlook.hope * (points[at_best] - points[at_once])
            + mean_step * (SHARED_CANAL * shared + elsewhere)
        )
        spaces = without_lowest(spaces)


@jit
def value_of_gondola(rules: Rules, state: State, player: Player, canal: int) -> float:
    points, gondolas = rules.venezia.gondola_points, gondolas_seen(state, player)
    value, banks = 0.0, rules.venezia.banks[canal]
    while banks:
        bank = lowest_bit(banks)
        afloat = count_bits(rules.venezia.beside[bank] & gondolas)
        step = points[afloat + 1] - points[afloat]
        if has_bit(player.cheeses[VENEZIA], bank):
            value += step
        elif has_bit(state.filled[VENEZIA], bank):
            value -= SPITE * step
        banks = without_lowest(banks)
    return value
