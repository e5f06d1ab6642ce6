"""What the heuristic thinks each good, card and work is worth, in florins."""

from florence_sim.auction import landscapes_to_choose
from florence_sim.heuristic.outlook import (
    WHOLE,
    Outlook,
    percent,
    works_improved_by,
    worth_of_prestige_card,
)
from florence_sim.purchases import building_price, may_add, recruitable
from florence_sim.records import (
    BONUS_DECK,
    BUILDER,
    BUILDING_SIZES,
    BUILDINGS,
    EMPTY_CELLS,
    FREEDOMS,
    HAND,
    JESTER,
    LANDSCAPE,
    LANDSCAPE_TYPES,
    LANDSCAPES,
    PRESTIGE,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    RECRUITING,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.works import best_work_of_round, value_of_bonus, value_of_wishes
from meeple_sim.kit import Record, count_bits, full_set, jit, lowest_bit, without_lowest

NO_WISH = -1

# Judgement, as opposed to rules: percentages, tuned by self-play. Value is rated above its
# income, because it also meets minimums and wins best work.
BUILDING_USE = 225  # of the value that it adds to works
FREEDOM_USE = 195
LANDSCAPE_USE = 205
JESTER_USE = 185
CARD_USE = 75
UNLOCKING = 45  # of a work's income, for what lets it happen this turn
BUILDS_PER_ACTION = 16  # of the actions that works leave free
BUILDER_PROMISE = 65  # of a point in each round left, for cheaper and closer buildings to come
PRESTIGE_TRUST = 95
BONUS_TRUST = 205
BONUS_PATIENCE = 105  # of a unit of value in each round left: a later card is chosen better
BONUS_RESCUE = 45  # of a unit of value, for each that the weakest profession lacks
NEW_WORK = 90  # of the income of one more work
NEW_WORK_GROWTH = 200  # of a unit of value in each round left
RECRUIT_PREMIUM = 30  # of a point, for taking no action to get
JESTER_PROMISE = 40  # of the prize for best work in each round left
TIME_FOR_WORK = 45  # the chance of using a new card, for each action that is free
WORK_PRESSURE = 705  # of a point, if every action left were needed for works
WORK_PATIENCE = 40  # of a point in each round left
WORK_LAST = 280  # of a point, for using the turn's other action first
REGRET = 40  # of the value of a building or freedom that could still be had
LANDSCAPE_REGRET = 180
BONUS_REGRET = 35  # of the value needed from bonus cards
URGENCY = 45  # of a unit of value, for each that the next round's minimum would ask for
CASH_NEED = 65  # of the florins missing from the reserve
BEST_WORK_PULL = 95
BEST_WORK_BAR = 120  # of the minimum: what rivals still to act will reach
BEST_WORK_SLOPE = 8  # chance for each unit of value above that


class Draw(Record):
    """The cards that a draw might bring."""

    count: int
    total: int
    best: int


@jit
def include(draw: Draw, worth: int) -> None:
    draw.count += 1
    draw.total += worth
    draw.best = max(draw.best, worth)


@jit
def expected_best(draw: Draw, looks: int) -> int:
    """Exact for worths that are spread evenly."""
    mean = draw.total // max(draw.count, 1)
    return mean + (draw.best - mean) * max(looks - 1, 0) // (looks + 1)


@jit
def unplaced_cards(rules: Rules, state: State, player: Player, kind: int) -> int:
    """The cards that may be in a deck, going by the player's own hand and those face up."""
    cards = full_set(rules.deck_sizes[kind]) & ~player.cards[kind]
    if kind != PRESTIGE_DECK:
        for other in state.players[: rules.players]:
            cards &= ~(other.worked if kind == PROFESSION_DECK else other.played)
    return cards


@jit
def looks_at(rules: Rules, state: State, kind: int) -> int:
    return min(rules.cards_drawn, state.decks[kind].size)


@jit
def worth_to_works(rules: Rules, outlook: Outlook, good: int, value: int, use: int) -> int:
    return percent(percent(value * outlook.value, works_improved_by(rules, outlook, good)), use)


@jit
def worth_of_unlocking(
    rules: Rules, state: State, player: Player, outlook: Outlook, good: int, value: int
) -> int:
    """For `value` that lifts a work over the minimum: any work, or one that wishes for `good`."""
    minimum = rules.minimum_values[state.round]
    cards = outlook.planned
    if state.actions_left == 1 or (good != NO_WISH and outlook.wishes[good] == 0):
        return 0
    unlocks = False
    while cards:
        wishes = rules.professions[lowest_bit(cards)]
        reach = value_of_wishes(rules, player, lowest_bit(cards)) + outlook.court + outlook.bonuses
        if reach >= minimum:
            return 0  # there is a work to do without it
        wished = (good == wishes.building) | (good == wishes.landscape) | (good == wishes.freedom)
        unlocks |= (wished | (good == NO_WISH)) & (reach + value >= minimum)
        cards = without_lowest(cards)
    return percent(minimum * outlook.value, UNLOCKING if outlook.rounds else WHOLE) * unlocks


@jit
def worth_of_building(rules: Rules, player: Player, outlook: Outlook, building: int) -> int:
    tile = rules.tiles[building]
    pull = outlook.pull
    cards = pull[building] + pull[BUILDINGS] + pull[tile.size] - tile.area * pull[EMPTY_CELLS]
    cards += pull[BUILDING_SIZES] * (player.holdings[tile.size] == 0)
    use = worth_to_works(rules, outlook, building, rules.building_value, BUILDING_USE)
    return rules.building_points * outlook.point + cards + use


@jit
def worth_of_freedom(rules: Rules, outlook: Outlook, freedom: int) -> int:
    use = worth_to_works(rules, outlook, freedom, rules.freedom_value, FREEDOM_USE)
    return outlook.pull[freedom] + outlook.pull[FREEDOMS] + use


@jit
def worth_of_landscape(rules: Rules, player: Player, outlook: Outlook, landscape: int) -> int:
    pull = outlook.pull
    cards = pull[landscape] + pull[LANDSCAPES] - rules.tiles[landscape].area * pull[EMPTY_CELLS]
    if player.holdings[landscape] > 0:
        return cards + rules.extra_landscape_points * outlook.point
    use = worth_to_works(rules, outlook, landscape, rules.landscape_value, LANDSCAPE_USE)
    return cards + pull[LANDSCAPE_TYPES] + use


@jit
def worth_of_choice_of_landscape(
    rules: Rules, state: State, player: Player, outlook: Outlook
) -> int:
    landscapes = landscapes_to_choose(rules, state, player)
    best = 0
    while landscapes:
        best = max(best, worth_of_landscape(rules, player, outlook, lowest_bit(landscapes)))
        landscapes = without_lowest(landscapes)
    return best


@jit
def worth_of_builder(rules: Rules, player: Player, outlook: Outlook) -> int:
    builders = player.holdings[BUILDER]
    saving = building_price(rules, player) - rules.building_prices[builders + 1]
    builds = percent(max(WHOLE * outlook.actions - outlook.works, 0), BUILDS_PER_ACTION)
    points = rules.extra_builder_points * (builders > 0)
    promise = percent(outlook.point * outlook.rounds, BUILDER_PROMISE)
    return outlook.pull[BUILDER] + percent(saving, builds) + points * outlook.point + promise


@jit
def worth_of_prestige_draw(
    rules: Rules, state: State, seat: int, outlook: Outlook, draw: Draw
) -> int:
    cards = unplaced_cards(rules, state, state.players[seat], PRESTIGE_DECK)
    while cards:
        include(draw, worth_of_prestige_card(rules, state, seat, outlook, lowest_bit(cards)))
        cards = without_lowest(cards)
    best = expected_best(draw, looks_at(rules, state, PRESTIGE_DECK))
    return outlook.pull[PRESTIGE] + percent(best, PRESTIGE_TRUST)


@jit
def worth_of_new_profession(
    rules: Rules, state: State, player: Player, outlook: Outlook, cards: int, looks: int, draw: Draw
) -> int:
    """Of the best of `looks` among `cards`: one more work, and a card for all the others."""
    while cards:
        include(draw, value_of_wishes(rules, player, lowest_bit(cards)))
        cards = without_lowest(cards)
    value = expected_best(draw, looks) + outlook.court + rules.card_value
    hoped = WHOLE * value + NEW_WORK_GROWTH * outlook.rounds
    others = percent(percent(rules.card_value * outlook.value, outlook.works), CARD_USE)
    free_actions = outlook.actions - (state.buyers == 0) - outlook.cards
    if outlook.rounds > 0:
        chance = min(TIME_FOR_WORK * max(free_actions, 0), WHOLE)
    else:
        enough = value + outlook.bonuses >= rules.minimum_values[state.round]
        chance = WHOLE * (enough and free_actions > 0)
    work = outlook.pull[WORKS] + percent(percent(outlook.value, hoped), NEW_WORK)
    return others + percent(work, chance) + percent(outlook.pull[HAND], WHOLE - chance)


@jit
def worth_of_item(
    rules: Rules, state: State, seat: int, outlook: Outlook, stack: int, draw: Draw
) -> int:
    """`draw` is zeroed scratch, here and below."""
    player = state.players[seat]
    if stack >= LANDSCAPE and rules.one_landscape_stack:
        return worth_of_choice_of_landscape(rules, state, player, outlook)
    if stack >= LANDSCAPE:
        return worth_of_landscape(rules, player, outlook, stack)
    if stack == JESTER:
        added = percent(rules.jester_value * outlook.value, outlook.works)
        prizes = rules.best_work_points * outlook.point * (outlook.rounds + 1) * (added > 0)
        return outlook.pull[JESTER] + percent(added, JESTER_USE) + percent(prizes, JESTER_PROMISE)
    if stack == BUILDER:
        return worth_of_builder(rules, player, outlook)
    if stack == PRESTIGE:
        return worth_of_prestige_draw(rules, state, seat, outlook, draw)
    cards = recruitable(rules, state, player) & ~outlook.planned
    worth = worth_of_new_profession(rules, state, player, outlook, cards, count_bits(cards), draw)
    premium = RECRUIT_PREMIUM * (outlook.rounds > 0)
    return worth + outlook.pull[RECRUITING] + percent(outlook.point, premium)


@jit
def value_of_bonus_draw(rules: Rules, state: State, player: Player, draw: Draw) -> int:
    cards = unplaced_cards(rules, state, player, BONUS_DECK)
    while cards:
        include(draw, WHOLE * value_of_bonus(rules, player, lowest_bit(cards), 1))
        cards = without_lowest(cards)
    return expected_best(draw, looks_at(rules, state, BONUS_DECK))


@jit
def worth_of_bonus(rules: Rules, state: State, player: Player, outlook: Outlook, value: int) -> int:
    """Of a card that adds `value` hundredths now."""
    if outlook.works == 0 or (outlook.rounds == 0 and outlook.cards == 0):
        return 0
    cards = outlook.planned
    lack = 0
    needed = rules.minimum_values[rules.rounds - 1] - outlook.court - outlook.bonuses
    while cards:
        lack = max(lack, needed - value_of_wishes(rules, player, lowest_bit(cards)))
        cards = without_lowest(cards)
    hoped = percent(value, BONUS_TRUST) - BONUS_PATIENCE * outlook.rounds
    return percent(outlook.value, hoped + percent(min(WHOLE * lack, value), BONUS_RESCUE))


@jit
def chance_of_best_work(rules: Rules, state: State, value: int) -> int:
    if value < best_work_of_round(rules, state):
        return 0
    to_act = (state.round - state.mover - 1) % rules.players
    margin = WHOLE * value - BEST_WORK_BAR * rules.minimum_values[state.round]
    beats_one = min(max(WHOLE // 2 + percent(margin, BEST_WORK_SLOPE), 0), WHOLE)
    chance = WHOLE
    for _ in range(to_act):
        chance = percent(chance, (WHOLE + beats_one) // 2)  # about half of them will work
    return chance


@jit
def regret_of_work(
    rules: Rules, state: State, player: Player, outlook: Outlook, profession: int
) -> int:
    """For the wishes that could still be met if the profession waited."""
    wishes = rules.professions[profession]
    value = rules.building_value * may_add(state, player, wishes.building)
    value += rules.freedom_value * may_add(state, player, wishes.freedom)
    landscape = rules.landscape_value * may_add(state, player, wishes.landscape)
    hundredths = REGRET * value + LANDSCAPE_REGRET * landscape * (outlook.rounds > 0)
    return percent(outlook.value, hundredths)


@jit
def worth_of_work(
    rules: Rules, state: State, player: Player, outlook: Outlook, profession: int
) -> int:
    """Of doing it now. Its income counts only when no later action is free for it."""
    value = value_of_wishes(rules, player, profession) + outlook.court
    minimum = rules.minimum_values[state.round]
    minimums = rules.minimum_values
    worth = -regret_of_work(rules, state, player, outlook, profession)
    worth -= percent(max(minimum - value, 0) * outlook.value, BONUS_REGRET)
    if player.best_work < max(best_work_of_round(rules, state), 0):
        chance = chance_of_best_work(rules, state, value + outlook.bonuses)
        worth += percent(percent(rules.best_work_points * outlook.point, chance), BEST_WORK_PULL)
    if outlook.actions <= outlook.cards:
        return max(worth + max(value, minimum) * outlook.value, 1)
    if outlook.rounds == 0:
        return 1  # after any purchase that pays
    worth += percent(max(minimums[state.round + 1] - value, 0) * outlook.value, URGENCY)
    worth += percent(max(outlook.reserve - player.florins, 0), CASH_NEED)
    eagerness = WORK_PRESSURE * outlook.cards // outlook.actions
    eagerness -= WORK_PATIENCE * outlook.rounds + WORK_LAST * (state.actions_left > 1)
    return worth + percent(outlook.point, eagerness)
