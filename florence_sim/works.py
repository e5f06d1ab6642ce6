"""Works: their value, bonus cards, the income, and the prize for the best of a round."""

from florence_sim.records import (
    BONUS_DECK,
    CONVERT,
    HAND,
    JESTER,
    NONE,
    PLAY,
    PROFESSION_DECK,
    WORK,
    WORKING,
    WORKS,
    Player,
    Rules,
    State,
)
from meeple_sim.kit import (
    Actions,
    including,
    jit,
    lowest_bit,
    offer,
    offer_each,
    without,
    without_lowest,
)


@jit
def value_of_wishes(rules: Rules, player: Player, profession: int) -> int:
    """What a building, a landscape and a freedom add to a work."""
    wishes = rules.professions[profession]
    holdings = player.holdings
    return (
        rules.building_value * holdings[wishes.building]
        + rules.landscape_value * (holdings[wishes.landscape] > 0)
        + rules.freedom_value * holdings[wishes.freedom]
    )


@jit
def value_of_court(rules: Rules, player: Player) -> int:
    """What jesters and cards add to any work."""
    cards = player.holdings[HAND] + player.holdings[WORKS]
    return rules.jester_value * player.holdings[JESTER] + rules.card_value * cards


@jit
def value_of_bonus(rules: Rules, player: Player, card: int, to_table: int) -> int:
    """What a bonus card adds, once `to_table` more cards have gone from hand to table."""
    bonus = rules.bonus_cards[card]
    value = 0
    for term in bonus.terms[: bonus.term_count]:
        change = to_table * (term.holding == WORKS) - to_table * (term.holding == HAND)
        value += term.amount * min(player.holdings[term.holding] + change, term.cap)
    return value


@jit
def value_of_bonuses_held(rules: Rules, player: Player, to_table: int) -> int:
    cards = player.cards[BONUS_DECK]
    value = 0
    while cards:
        value += value_of_bonus(rules, player, lowest_bit(cards), to_table)
        cards = without_lowest(cards)
    return value


@jit
def offer_works(rules: Rules, state: State, player: Player, actions: Actions, count: int) -> int:
    hand = player.cards[PROFESSION_DECK]
    if not hand:
        return count
    assured = value_of_court(rules, player) + value_of_bonuses_held(rules, player, 1)
    needed = rules.minimum_values[state.round] - assured
    while hand:
        profession = lowest_bit(hand)
        enough = value_of_wishes(rules, player, profession) >= needed
        count = offer(actions, count, rules.base[WORK] + profession, enough)
        hand = without_lowest(hand)
    return count


@jit
def begin_work(rules: Rules, state: State, player: Player, profession: int) -> None:
    player.cards[PROFESSION_DECK] = without(player.cards[PROFESSION_DECK], profession)
    player.shown = without(player.shown, profession)
    player.table = including(player.table, profession)
    player.worked = including(player.worked, profession)
    player.holdings[HAND] -= 1
    player.holdings[WORKS] += 1
    state.step = WORKING
    state.subject = profession
    state.work_value = value_of_wishes(rules, player, profession) + value_of_court(rules, player)


@jit
def shortfall(rules: Rules, state: State) -> int:
    """What the work in progress lacks of the round's minimum."""
    return max(rules.minimum_values[state.round] - state.work_value, 0)


@jit
def offer_ends_of_work(rules: Rules, state: State, player: Player, actions: Actions) -> int:
    count = offer_each(actions, 0, rules.base[PLAY], player.cards[BONUS_DECK])
    if shortfall(rules, state) == 0:
        affordable = state.work_value * rules.florins_per_value // rules.conversion_price
        for points in range(min(affordable, rules.max_conversion) + 1):
            count = offer(actions, count, rules.base[CONVERT] + points, True)
    return count


@jit
def play_bonus(rules: Rules, state: State, player: Player, card: int) -> None:
    """Add a bonus card to the work in progress."""
    player.cards[BONUS_DECK] = without(player.cards[BONUS_DECK], card)
    player.played = including(player.played, card)
    state.work_value += value_of_bonus(rules, player, card, 0)


@jit
def convert(rules: Rules, state: State, player: Player, points: int) -> None:
    """Pay for a finished work, in florins and points."""
    player.florins += state.work_value * rules.florins_per_value - points * rules.conversion_price
    player.points += points
    player.earned.works += points
    player.best_work = max(player.best_work, state.work_value)
    player.work_values[state.subject] = state.work_value
    state.work_value = 0


@jit
def best_work_of_round(rules: Rules, state: State) -> int:
    best = NONE
    for player in state.players[: rules.players]:
        best = max(best, player.best_work)
    return best


@jit
def reward_best_work(rules: Rules, state: State) -> None:
    """Give the prize for a round's best work."""
    best = best_work_of_round(rules, state)
    for player in state.players[: rules.players]:
        points = rules.best_work_points * ((player.best_work == best) & (best != NONE))
        player.points += points
        player.earned.best_work += points
        player.best_work = NONE
