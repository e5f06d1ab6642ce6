"""The traits of one seat, from its own cards and what is public."""

from typing import Annotated

from florence_sim.auction import start_player
from florence_sim.grid import room_for_buildings
from florence_sim.purchases import building_price
from florence_sim.records import (
    BONUS_DECK,
    BUILDER,
    BUILDINGS,
    DECKS,
    DISCARDING,
    FREEDOMS,
    HAND,
    JESTER,
    KEEPING,
    LANDSCAPE_TYPES,
    LANDSCAPES,
    MAX_PLAYERS,
    MIN_PLAYERS,
    NONE,
    OVER,
    PRESTIGE,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    PURSE_STEPS,
    RECRUITING,
    WORKING,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.traits.alternatives import Alternatives, assess_alternatives
from florence_sim.traits.cards import (
    Bonuses,
    Prestige,
    Professions,
    assess_bonuses,
    assess_prestige,
    assess_professions,
)
from florence_sim.traits.contest import Contest, assess_contest
from florence_sim.traits.draws import Draws, assess_draws
from florence_sim.traits.goals import NAMED_CARDS, Goal, assess_goals
from florence_sim.traits.programme import Programme, assess_programme
from florence_sim.traits.prospect import Auction, Prospect, assess_auction, foresee
from florence_sim.traits.rivalry import Rivalry, assess_rivalry
from florence_sim.traits.supply import Supply, assess_supply
from florence_sim.traits.units import FEW, HAND_STEPS
from florence_sim.works import shortfall, value_of_court
from meeple_sim.kit import Array, Float32, Record, count_bits, jit, local, seats_after, thermometer

LONG_GAME = 7  # rounds
POINTS_TO_SELL = 10  # more than a seat is likely to


class Clock(Record):
    players: Annotated[Array[Float32], MAX_PLAYERS - MIN_PLAYERS + 1]
    rounds_left: Annotated[Array[Float32], LONG_GAME]  # the one in play included
    further_rounds: Float32
    minimum: Float32  # of its next work
    discarding: Float32
    turn_to_come: Float32  # in this round
    acting: Float32
    actions: Annotated[Array[Float32], 2]  # left in this round
    may_hire: Float32
    may_introduce: Float32
    spare_actions: Float32  # in the game, beyond one for each card in hand
    turn_order: Float32


class Holdings(Record):
    purse: Annotated[Array[Float32], PURSE_STEPS]
    points: Float32  # to sell
    jesters: Annotated[Array[Float32], 3]
    more_jesters: Float32
    builders: Annotated[Array[Float32], 3]
    building_price: Float32
    landscape_types: Annotated[Array[Float32], 3]
    landscapes: Float32
    freedoms: Annotated[Array[Float32], 3]
    buildings: Float32
    room: Float32  # for buildings
    hand: Annotated[Array[Float32], HAND_STEPS]
    recruiting: Float32
    prestige_cards: Float32


class Pending(Record):
    """What is on its way to the seat, and in no other trait."""

    points: Float32
    draws: Annotated[Array[Float32], DECKS]
    work_value: Float32
    shortfall: Float32


class BestWork(Record):
    winning: Float32
    winning_margin: Float32  # over the best court among the rivals yet to act
    within_reach: Float32  # of a work that it can still make this round
    rival_winning: Float32
    rivals_to_act: Float32
    court_lead: Float32  # over the best rival's


class Rivals(Record):
    """Means."""

    florins: Float32
    jesters: Float32
    builders: Float32
    landscapes: Float32
    buildings: Float32
    freedoms: Float32
    hand: Float32
    works: Float32
    bonus_cards: Float32
    prestige_cards: Float32


class Traits(Record):
    clock: Clock
    holdings: Holdings
    pending: Pending
    professions: Professions
    bonuses: Bonuses
    prestige: Prestige
    auction: Auction
    best_work: BestWork
    rivals: Rivals
    # A released panel reads the first traits, so new ones go last.
    supply: Supply
    programme: Programme
    goals: Annotated[Array[Goal], NAMED_CARDS]
    alternatives: Alternatives
    draws: Draws
    contest: Contest
    rivalry: Rivalry


@jit
def assess(rules: Rules, state: State, seat: int, out: Traits) -> None:
    prospect = local(Prospect)
    foresee(rules, state, seat, prospect)
    player = prospect.player
    assess_clock(rules, state, seat, prospect, out.clock)
    assess_holdings(rules, player, out.holdings)
    assess_pending(rules, state, seat, prospect, out.pending)
    bonuses = assess_bonuses(rules, state, seat, player, out.bonuses)
    best_value = assess_professions(rules, state, prospect, bonuses, out.professions)
    assess_prestige(rules, state, seat, player, out.prestige)
    if state.buyers:
        assess_auction(rules, state, seat, prospect, out.auction)
        assess_alternatives(rules, state, seat, prospect, out.alternatives)
    reach = best_value if out.clock.actions[0] else 0
    assess_best_work(rules, state, seat, player, reach, out.best_work)
    assess_rivals(rules, state, seat, out.rivals)
    taken = turns_taken(rules, state)
    assess_supply(rules, state, seat, prospect, out.clock.may_hire > 0, taken, out.supply)
    assess_programme(rules, prospect, out.programme)
    assess_goals(rules, state, seat, player, out.goals)
    assess_draws(rules, state, seat, player, out.draws)
    assess_contest(rules, state, seat, reach, taken, out.contest)
    assess_rivalry(rules, state, seat, taken, out.rivalry)


@jit
def turns_taken(rules: Rules, state: State) -> int:
    """How many seats have begun their turn in this round."""
    if state.step == OVER:
        return rules.players
    if (state.buyers != 0) | (state.sold != 0) | (state.step == DISCARDING):
        return 0
    return turn_order(rules, state, state.mover) + 1


@jit
def turn_order(rules: Rules, state: State, seat: int) -> int:
    return seats_after(start_player(rules, state), seat, rules.players)


@jit
def assess_clock(rules: Rules, state: State, seat: int, prospect: Prospect, out: Clock) -> None:
    rounds = rules.rounds - state.round
    order = turn_order(rules, state, seat)
    taken = turns_taken(rules, state)
    to_come = order >= taken
    acting = (order + 1 == taken) & (rounds > 0)
    actions = rules.actions_per_turn if to_come else state.actions_left if acting else 0
    prospect.minimum = rules.minimum_values[min(state.round + (actions == 0), rules.rounds - 1)]
    out.players[rules.players - MIN_PLAYERS] = 1.0
    thermometer(out.rounds_left, rounds)
    out.further_rounds = max(rounds - LONG_GAME, 0) * (1 / LONG_GAME)
    out.minimum = prospect.minimum * rules.estimates.per_value
    out.discarding = state.step == DISCARDING
    out.turn_to_come = to_come
    out.acting = acting
    thermometer(out.actions, actions)
    out.may_hire = (
        (actions > 0) & (to_come | (state.hires_left > 0)) & (state.decks[PROFESSION_DECK].size > 0)
    )
    out.may_introduce = (actions > 0) & (to_come | (state.freedoms_left > 0))
    prospect.actions = actions + max(rounds - 1, 0) * rules.actions_per_turn
    spare = prospect.actions - prospect.player.holdings[HAND]
    out.spare_actions = min(max(spare, -FEW), FEW) * (1 / FEW)
    out.turn_order = order * rules.estimates.per_rival


@jit
def assess_holdings(rules: Rules, player: Player, out: Holdings) -> None:
    estimates = rules.estimates
    held = player.holdings
    for step in range(PURSE_STEPS):
        share = (player.florins - estimates.purse_floors[step]) * estimates.purse_slopes[step]
        out.purse[step] = 0.0 if share < 0.0 else share if share < 1.0 else 1.0
    out.points = min(player.points, POINTS_TO_SELL) * (1 / POINTS_TO_SELL)
    thermometer(out.jesters, held[JESTER])
    out.more_jesters = max(held[JESTER] - len(out.jesters), 0) * 0.5
    thermometer(out.builders, held[BUILDER])
    out.building_price = building_price(rules, player) * estimates.per_florin
    thermometer(out.landscape_types, held[LANDSCAPE_TYPES])
    thermometer(out.freedoms, held[FREEDOMS])
    thermometer(out.hand, held[HAND])
    out.landscapes = held[LANDSCAPES] * (1 / FEW)
    out.buildings = held[BUILDINGS] * (1 / FEW)
    out.room = count_bits(room_for_buildings(rules, player)) * estimates.per_cell
    out.recruiting = held[RECRUITING]
    out.prestige_cards = held[PRESTIGE] * 0.5


@jit
def assess_pending(rules: Rules, state: State, seat: int, prospect: Prospect, out: Pending) -> None:
    """A draw counts as its average, whichever cards it has turned up."""
    player = prospect.player
    out.points = prospect.points * (1 / FEW)
    out.draws[PRESTIGE_DECK] = player.holdings[PRESTIGE] - count_bits(player.cards[PRESTIGE_DECK])
    if state.mover == seat and state.step == KEEPING:
        out.draws[state.subject] = 1.0
    elif state.mover == seat and state.step == WORKING:
        out.work_value = state.work_value * rules.estimates.per_value * 0.5
        out.shortfall = shortfall(rules, state) * rules.estimates.per_value


@jit
def assess_best_work(
    rules: Rules, state: State, seat: int, player: Player, reach: int, out: BestWork
) -> None:
    """`reach` is the value of the best work that the seat can still make this round."""
    per_value = rules.estimates.per_value
    taken = turns_taken(rules, state)
    own = rivals_best = NONE
    best_court = threat = to_act = 0
    for other, rival in enumerate(state.players[: rules.players]):
        working = (other == state.mover) & (state.step == WORKING)
        best = max(rival.best_work, state.work_value if working else NONE)
        if other == seat:
            own = best
        else:
            court = value_of_court(rules, rival)
            waiting = turn_order(rules, state, other) >= taken
            rivals_best = max(rivals_best, best)
            best_court = max(best_court, court)
            threat = max(threat, court if waiting & (rival.holdings[HAND] > 0) else 0)
            to_act += waiting
    if own != NONE and own >= rivals_best:
        out.winning = 1.0
        out.winning_margin = min((own - threat) * per_value, 2.0)
    out.within_reach = reach >= max(rivals_best, rules.minimum_values[state.round], 1)
    out.rival_winning = (rivals_best != NONE) & (rivals_best >= own)
    out.rivals_to_act = to_act * rules.estimates.per_rival
    out.court_lead = (value_of_court(rules, player) - best_court) * per_value


@jit
def assess_rivals(rules: Rules, state: State, seat: int, out: Rivals) -> None:
    florins = jesters = builders = landscapes = buildings = freedoms = hand = works = 0
    bonus_cards = prestige_cards = 0
    for other, rival in enumerate(state.players[: rules.players]):
        if other != seat:
            held = rival.holdings
            florins = florins + rival.florins
            jesters = jesters + held[JESTER]
            builders = builders + held[BUILDER]
            landscapes = landscapes + held[LANDSCAPES]
            buildings = buildings + held[BUILDINGS]
            freedoms = freedoms + held[FREEDOMS]
            hand = hand + held[HAND]
            works = works + held[WORKS]
            bonus_cards += count_bits(rival.cards[BONUS_DECK])
            prestige_cards += held[PRESTIGE]
    per_rival = rules.estimates.per_rival
    unit = per_rival * (1 / FEW)
    out.florins = florins * rules.estimates.per_florin * unit
    out.jesters = jesters * per_rival
    out.builders = builders * per_rival
    out.landscapes = landscapes * unit
    out.buildings = buildings * unit
    out.freedoms = freedoms * unit
    out.hand = hand * unit
    out.works = works * unit
    out.bonus_cards = bonus_cards * per_rival
    out.prestige_cards = prestige_cards * per_rival
