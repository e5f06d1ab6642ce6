"""The traits of a seat's own cards: professions, bonus cards and prestige cards."""

from typing import Annotated

from florence_sim.heuristic.outlook import best_recruits, stride
from florence_sim.records import (
    AT_LEAST,
    BONUS_DECK,
    FEWEST,
    HAND,
    LANDSCAPE,
    MAX_CARDS,
    MOST,
    NONE,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    SOURCES,
    WORKING,
    Player,
    PrestigeCard,
    Rules,
    State,
)
from florence_sim.scoring import lacking, lead, prestige_points
from florence_sim.traits.prospect import BUILDING_SET, FREEDOM_SET, LANDSCAPE_SET, Prospect
from florence_sim.works import value_of_bonus, value_of_court, value_of_wishes
from meeple_sim.kit import (
    Array,
    Float32,
    Record,
    count_bits,
    fill,
    full_set,
    jit,
    local_ints,
    lowest_bit,
    thermometer,
    without_lowest,
)

POINT_UNIT = 8
BEST_PROFESSIONS = 4
FAR_BEHIND = 3  # purchases


class Work(Record):
    """A profession in hand, or the best one that a recruiting card could bring."""

    held: Float32
    wishes_met: Float32
    wants_building: Float32  # one that is still in supply
    wants_freedom: Float32
    wants_landscape: Float32
    ready: Float32  # it reaches the minimum without bonus cards
    lack: Float32  # or else by how much it falls short
    within_reach: Float32  # with them


class Wishes(Record):
    """Of one kind of good, those that are wished for and can still be had."""

    wanted: Float32
    shared: Float32  # by two professions, and counted again if by three


class Professions(Record):
    court: Float32
    works: Annotated[Array[Work], BEST_PROFESSIONS]  # the most valuable first
    buildings: Wishes
    freedoms: Wishes
    landscapes: Wishes
    provision: Float32  # the value of the wishes met, for a profession drawn blind


class Bonuses(Record):
    held: Annotated[Array[Float32], 3]
    total: Float32
    best: Float32
    growth: Annotated[Array[Float32], SOURCES]


class Goals(Record):
    """The points of prestige cards, by how near they are."""

    races: Annotated[Array[Float32], 6]  # by the lead, from FAR_BEHIND
    quotas: Annotated[Array[Float32], 5]  # by what they lack


class Prestige(Record):
    scoring_now: Float32
    by_auction: Goals
    by_action: Goals


@jit
def assess_bonuses(rules: Rules, state: State, seat: int, player: Player, out: Bonuses) -> int:
    """Returns what they would all add to a work."""
    cards = player.cards[BONUS_DECK]
    total = 0
    best = 0
    to_table = 0 if state.step == WORKING and state.mover == seat else min(player.holdings[HAND], 1)
    thermometer(out.held, count_bits(cards))
    while cards:
        value = value_of_bonus(rules, player, lowest_bit(cards), to_table)
        total = total + value
        best = max(best, value)
        for source in range(SOURCES):
            out.growth[source] += rules.estimates.growth[lowest_bit(cards)][source]
        cards = without_lowest(cards)
    out.total = total * rules.estimates.per_value
    out.best = best * rules.estimates.per_value
    return total


@jit
def assess_professions(
    rules: Rules, state: State, prospect: Prospect, bonuses: int, out: Professions
) -> int:
    """Returns the value of the best work, bonus cards included, or 0 if there is none."""
    estimates = rules.estimates
    player = prospect.player
    cards = player.cards[PROFESSION_DECK] | best_recruits(rules, state, player)
    court = value_of_court(rules, player)
    ranks = local_ints(BEST_PROFESSIONS)
    fill(ranks, NONE)
    once = twice = thrice = 0
    while cards:
        profession = lowest_bit(cards)
        wanted = estimates.wishes[profession] & prospect.lacking
        once, twice, thrice = once | wanted, twice | once & wanted, thrice | twice & wanted
        met = value_of_wishes(rules, player, profession)
        prospect.wishes_met += met
        rank = met * MAX_CARDS + profession
        for place in range(BEST_PROFESSIONS):  # insertion sort
            ranks[place], rank = max(ranks[place], rank), min(ranks[place], rank)
        cards = without_lowest(cards)
    for place, rank in enumerate(ranks):
        if rank != NONE:
            met, profession = divmod(rank, MAX_CARDS)
            assess_work(
                rules,
                prospect,
                profession,
                met,
                prospect.minimum - court - met,
                bonuses,
                out.works[place],
            )
    count_wishes(BUILDING_SET, once, twice, thrice, out.buildings)
    count_wishes(FREEDOM_SET, once, twice, thrice, out.freedoms)
    count_wishes(LANDSCAPE_SET, once, twice, thrice, out.landscapes)
    prospect.wanted = once
    prospect.wanted_twice = twice
    prospect.wanted_thrice = thrice
    out.court = court * estimates.per_value
    owned = prospect.owned & ~full_set(LANDSCAPE)
    provision = 0.0
    while owned:
        provision += estimates.provision[lowest_bit(owned)]
        owned = without_lowest(owned)
    out.provision = provision
    return ranks[0] // MAX_CARDS + court + bonuses if ranks[0] != NONE else 0


@jit
def assess_work(
    rules: Rules, prospect: Prospect, profession: int, met: int, lack: int, bonuses: int, out: Work
) -> None:
    per_value = rules.estimates.per_value
    wanted = rules.estimates.wishes[profession] & prospect.lacking
    out.held = 1.0
    out.wishes_met = met * per_value
    out.wants_building = wanted & BUILDING_SET != 0
    out.wants_freedom = wanted & FREEDOM_SET != 0
    out.wants_landscape = wanted & LANDSCAPE_SET != 0
    out.ready = lack <= 0
    out.within_reach = lack <= bonuses
    out.lack = max(lack, 0) * per_value


@jit
def count_wishes(goods: int, once: int, twice: int, thrice: int, out: Wishes) -> None:
    out.wanted = count_bits(once & goods) * 0.5
    out.shared = (count_bits(twice & goods) + count_bits(thrice & goods)) * 0.5


@jit
def assess_prestige(rules: Rules, state: State, seat: int, player: Player, out: Prestige) -> None:
    cards = player.cards[PRESTIGE_DECK]
    while cards:
        card = rules.prestige_cards[lowest_bit(cards)]
        goals = (
            out.by_auction if rules.estimates.won_at_auction[lowest_bit(cards)] else out.by_action
        )
        out.scoring_now += prestige_points(rules, state, seat, card) * (1 / POINT_UNIT)
        if card.condition == AT_LEAST:
            goals.quotas[min(lacking(player, card), len(goals.quotas) - 1)] += card.points * (
                1 / POINT_UNIT
            )
        else:
            place = min(
                max(race_lead(rules, state, seat, player, card) + FAR_BEHIND, 0),
                len(goals.races) - 1,
            )
            goals.races[place] += card.points * (1 / POINT_UNIT)
        cards = without_lowest(cards)


@jit
def race_lead(rules: Rules, state: State, seat: int, player: Player, card: PrestigeCard) -> int:
    """In purchases, rounded away from level. To have none of something is to be one behind."""
    holding = card.terms[0].holding
    gained = player.holdings[holding] - state.players[seat].holdings[holding]
    margin = lead(rules, state, seat, card) + (-gained if card.condition == FEWEST else gained)
    if card.condition == MOST and player.holdings[holding] == 0:
        return min(margin, -1)
    purchases = (abs(margin) + stride(rules, card) - 1) // stride(rules, card)
    return purchases if margin > 0 else -purchases
