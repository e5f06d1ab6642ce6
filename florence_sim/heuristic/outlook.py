"""The heuristic's view of the rest of the game, from one seat's own cards and public facts.

Worth is in florins, at the rates of a work's income and of converting it.
"""

from typing import Annotated

from florence_sim.purchases import building_price, recruitable
from florence_sim.records import (
    AT_LEAST,
    BONUS_DECK,
    BUILDING,
    DISCARDING,
    EMPTY_CELLS,
    FEWEST,
    GOODS,
    HAND,
    HOLDINGS,
    NONE,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    RECRUITING,
    Player,
    PrestigeCard,
    Rules,
    State,
    Term,
)
from florence_sim.scoring import lacking, lead
from florence_sim.works import value_of_bonuses_held, value_of_court, value_of_wishes
from meeple_sim.kit import Array, Record, count_bits, including, jit, lowest_bit, without_lowest

WHOLE = 100  # fractions are in hundredths

# Judgement, as opposed to rules: percentages, tuned by self-play.
NEW_CARDS_PER_ROUND = 12
NEW_CARDS_SHARE_WISHES = 30  # relative to cards drawn blind
BONUS_CARD_PULL = 190  # of what a holding adds to a bonus card
CHASE = 95  # of an at_least card's points, shared among what it lacks
RACE = 30  # of a most card's points, for one more holding when the race is close
DOUBT_PER_LACK = 150  # that an at_least card is met, with one round to go
LEVEL_CHANCE = 25  # of scoring a most card from level
CHANCE_PER_LEAD = 145  # with one round to go
LAST_RESERVE = 30  # of a round's outlay, kept for the last round
RESERVE_PER_ROUND = 50
MOST_RESERVE = 365
THRIFT = 80  # the surcharge on florins taken from the reserve


class Outlook(Record):
    rounds: int  # after this one
    actions: int  # left in the game
    value: int  # the worth of one unit of a work's value
    point: int
    court: int  # what jesters and cards add to a work
    bonuses: int  # what the bonus cards held would add
    planned: int  # professions in hand, and the best that can be recruited
    cards: int  # in hand, that can still work
    works: int  # still to come, in hundredths
    new_works: int  # those of cards not yet known
    reserve: int  # florins to keep for coming rounds
    wishes: Annotated[Array[int], GOODS]  # planned works that each good would improve
    pull: Annotated[Array[int], HOLDINGS]  # the worth of one more, to bonus and prestige cards


@jit
def percent(amount: int, share: int) -> int:
    return amount * share // WHOLE


@jit
def survey(rules: Rules, state: State, seat: int, outlook: Outlook) -> None:
    player = state.players[seat]
    turn_to_come = state.buyers != 0 or state.sold != 0 or state.step == DISCARDING
    outlook.rounds = rules.rounds - state.round - 1
    outlook.actions = outlook.rounds * rules.actions_per_turn + (
        rules.actions_per_turn if turn_to_come else state.actions_left
    )
    outlook.value = rules.florins_per_value
    outlook.point = rules.conversion_price
    outlook.court = value_of_court(rules, player)
    outlook.bonuses = value_of_bonuses_held(rules, player, 1)
    outlook.planned = player.cards[PROFESSION_DECK] | best_recruits(rules, state, player)
    plan_works(rules, state, player, outlook, outlook.actions - (not turn_to_come))
    plan_florins(rules, player, outlook)
    add_pull_of_bonus_cards(rules, player, outlook)
    add_pull_of_prestige_cards(rules, state, seat, outlook)


@jit
def best_recruits(rules: Rules, state: State, player: Player) -> int:
    """For each recruiting card, the profession on a rival's table that is best provided for."""
    chosen = 0
    for _ in range(player.holdings[RECRUITING]):
        others = recruitable(rules, state, player) & ~chosen
        best = NONE
        most = -1
        while others:
            met = value_of_wishes(rules, player, lowest_bit(others))
            if met > most:
                best = lowest_bit(others)
                most = met
            others = without_lowest(others)
        chosen = chosen if best == NONE else including(chosen, best)
    return chosen


@jit
def plan_works(rules: Rules, state: State, player: Player, outlook: Outlook, later: int) -> None:
    """`later` is the number of actions that can follow a purchase."""
    held = player.holdings[HAND]
    cards = outlook.planned
    needed = rules.minimum_values[state.round] - outlook.court - outlook.bonuses
    ready = 0
    while cards:
        profession = lowest_bit(cards)
        wishes = rules.professions[profession]
        outlook.wishes[wishes.building] += 1
        outlook.wishes[wishes.landscape] += 1
        outlook.wishes[wishes.freedom] += 1
        ready += value_of_wishes(rules, player, profession) >= needed
        cards = without_lowest(cards)
    outlook.cards = held if outlook.rounds > 0 else ready
    room = WHOLE * max(later - held, 0) // 2  # a new card takes an action to get and one to work
    to_find = min(NEW_CARDS_PER_ROUND * outlook.rounds, room)
    outlook.works = WHOLE * min(held, max(later, 0)) + to_find
    outlook.new_works = to_find + WHOLE * (held - count_bits(outlook.planned))


@jit
def works_improved_by(rules: Rules, outlook: Outlook, good: int) -> int:
    """In hundredths."""
    blind = outlook.new_works * rules.wishers[good] // max(rules.deck_sizes[PROFESSION_DECK], 1)
    return min(WHOLE * outlook.wishes[good] + percent(blind, NEW_CARDS_SHARE_WISHES), outlook.works)


@jit
def plan_florins(rules: Rules, player: Player, outlook: Outlook) -> None:
    outlay = rules.opening_bid + rules.bonus_price + (rules.freedom_price + rules.hire_price) // 2
    outlay += building_price(rules, player) // 2
    share = min(LAST_RESERVE + RESERVE_PER_ROUND * (outlook.rounds - 1), MOST_RESERVE)
    outlook.reserve = percent(outlay, share) if outlook.rounds > 0 else 0


@jit
def burden(rules: Rules, player: Player, outlook: Outlook, price: int) -> int:
    """What paying `price` really costs: more when florins are short."""
    from_reserve = min(max(outlook.reserve + price - player.florins, 0), price)
    from_points = max(price - player.florins, 0)
    loss = from_points * outlook.point // max(rules.sale_price, 1) - from_points
    return price + percent(from_reserve, THRIFT) + loss


@jit
def gain_from_one_more(player: Player, term: Term) -> int:
    return term.amount * (player.holdings[term.holding] < term.cap)


@jit
def add_pull_of_bonus_cards(rules: Rules, player: Player, outlook: Outlook) -> None:
    cards = player.cards[BONUS_DECK] if outlook.works > 0 else 0
    while cards:
        card = rules.bonus_cards[lowest_bit(cards)]
        for term in card.terms[: card.term_count]:
            gain = gain_from_one_more(player, term) * outlook.value
            outlook.pull[term.holding] += percent(gain, BONUS_CARD_PULL)
        cards = without_lowest(cards)


@jit
def stride(rules: Rules, card: PrestigeCard) -> int:
    """How far one purchase moves the count on a `most` or `fewest` card."""
    return rules.tiles[BUILDING].area if card.terms[0].holding == EMPTY_CELLS else 1


@jit
def add_pull_of_prestige_cards(rules: Rules, state: State, seat: int, outlook: Outlook) -> None:
    player = state.players[seat]
    cards = player.cards[PRESTIGE_DECK]
    while cards:
        card = rules.prestige_cards[lowest_bit(cards)]
        prize = card.points * outlook.point
        if card.condition == AT_LEAST:
            lack = lacking(player, card)
            for term in card.terms[: card.term_count]:
                if player.holdings[term.holding] < term.amount and lack <= outlook.rounds + 1:
                    outlook.pull[term.holding] += percent(prize, CHASE) // lack
        else:
            step = stride(rules, card)
            margin = lead(rules, state, seat, card) // step
            if -1 - outlook.rounds // 2 <= margin <= (outlook.rounds > 0):
                pull = percent(prize, RACE) // step
                outlook.pull[card.terms[0].holding] += -pull if card.condition == FEWEST else pull
        cards = without_lowest(cards)


@jit
def worth_of_prestige_card(
    rules: Rules, state: State, seat: int, outlook: Outlook, number: int
) -> int:
    card = rules.prestige_cards[number]
    rounds = outlook.rounds + 1
    if card.condition == AT_LEAST:
        chance = WHOLE - DOUBT_PER_LACK * lacking(state.players[seat], card) // rounds
    else:
        margin = lead(rules, state, seat, card)
        chance = LEVEL_CHANCE + CHANCE_PER_LEAD * margin // (rounds * stride(rules, card))
    return percent(card.points * outlook.point, min(max(chance, 0), WHOLE))
