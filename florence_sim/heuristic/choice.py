"""A prince who collects jesters and cards, provides for the professions in hand, and has them work
when waiting would add little. Florins are kept for coming rounds, and converted towards the end.
"""

from florence_sim.auction import can_take, stacks_on_sale
from florence_sim.grid import cells_of, free_cells, may_touch, room_for_buildings, with_neighbours
from florence_sim.heuristic.appraisal import (
    NO_WISH,
    Draw,
    chance_of_best_work,
    looks_at,
    unplaced_cards,
    value_of_bonus_draw,
    worth_of_bonus,
    worth_of_building,
    worth_of_freedom,
    worth_of_item,
    worth_of_landscape,
    worth_of_new_profession,
    worth_of_unlocking,
    worth_of_work,
)
from florence_sim.heuristic.outlook import (
    WHOLE,
    Outlook,
    burden,
    gain_from_one_more,
    percent,
    survey,
    worth_of_prestige_card,
)
from florence_sim.purchases import building_price, may_add
from florence_sim.records import (
    ACTING,
    BID,
    BIDDING,
    BONUS,
    BONUS_DECK,
    BUILD,
    BUILDING,
    CHOOSE,
    CHOOSING,
    CONVERT,
    DISCARDING,
    END,
    HAND,
    HIRE,
    HOLD,
    INTRODUCE,
    KEEP,
    MAX_PLACEMENTS,
    MAY_RECRUIT,
    OPEN,
    OPENING,
    PLACE,
    PLACING,
    PLAY,
    PROFESSION_DECK,
    RAISE,
    RECRUIT,
    RECRUITING,
    WORK,
    WORKING,
    Player,
    Rules,
    State,
)
from florence_sim.works import (
    best_work_of_round,
    shortfall,
    value_of_bonus,
    value_of_bonuses_held,
    value_of_wishes,
)
from meeple_sim.kit import (
    Actions,
    Array,
    below,
    best_of,
    count_bits,
    derive,
    has_bit,
    jit,
    local,
    local_ints,
)

MAX_CHOICES = MAX_PLACEMENTS  # no other step offers as many
NEVER = -(1 << 40)
FIRST = 1 << 40
NOISE, TIES = range(2)

# Judgement, as opposed to rules: percentages, tuned by self-play.
FALLBACK_TRUST = 75  # of what the best other item would gain at its opening price
ROOM_WORTH = 560  # of a cell where a building could stand, against a cell of exposed edge
SHARED_WISH = 40  # of a wish's value, for each other profession in hand that has it
OPEN_WISH = 4  # of the value of a building or freedom that could still be had
BONUS_PROMISE = 30  # of a unit of value in each round left, for each that a holding adds
WORTH_TRYING = 55  # the chance of best work at which bonus cards are spent on it
ACTION_RESERVE = 25  # of a bonus card's price, for each action left in the turn


@jit
def heuristic(rules: Rules, state: State, seat: int, choices: Actions, key: int) -> int:
    player = state.players[seat]
    values = local_ints(MAX_CHOICES)
    if state.step == PLACING:
        rate_placements(rules, player, state.subject, choices, values)
        return best_of(choices, values, derive(key, TIES))
    outlook = local(Outlook)
    survey(rules, state, seat, outlook)
    if state.step in (OPENING, BIDDING):
        rate_bids(rules, state, seat, outlook, choices, values, derive(key, NOISE))
    elif state.step == ACTING:
        for index, action in enumerate(choices):
            values[index] = rate_action(rules, state, player, outlook, action)
    elif state.step == CHOOSING:
        for index, action in enumerate(choices):
            values[index] = worth_of_landscape(rules, player, outlook, action - rules.base[CHOOSE])
    elif state.step == MAY_RECRUIT:
        for index, action in enumerate(choices):
            values[index] = rate_early_recruit(rules, state, seat, outlook, action)
    elif state.step == WORKING:
        rate_ends_of_work(rules, state, player, outlook, choices, values)
    else:
        for index, action in enumerate(choices):
            values[index] = rate_card(rules, state, seat, outlook, action)
    return best_of(choices, values, derive(key, TIES))


@jit
def rate_placements(
    rules: Rules, player: Player, tile: int, choices: Actions, values: Array[int]
) -> None:
    """Spoil as little building room as possible, and lie snugly against what is there."""
    room = room_for_buildings(rules, player)
    free = free_cells(rules, player)
    keeps_clear = tile >= BUILDING and not may_touch(rules, player)
    for index, action in enumerate(choices):
        cells = cells_of(rules, tile, action - rules.base[PLACE])
        around = with_neighbours(rules.grid, cells)
        spoiled = count_bits((around if keeps_clear else cells) & room)
        values[index] = -ROOM_WORTH * spoiled - WHOLE * count_bits(around & free)


@jit
def rate_bids(
    rules: Rules,
    state: State,
    seat: int,
    outlook: Outlook,
    choices: Actions,
    values: Array[int],
    key: int,
) -> None:
    """Open on the best item. Raise while the lot gains more than another item is likely to."""
    player = state.players[seat]
    worth = local_ints(BUILDING)
    opening = burden(rules, player, outlook, rules.opening_bid)
    fallback = 0
    for stack in range(rules.stacks_end):
        if has_bit(stacks_on_sale(rules, state), stack) and can_take(rules, state, player, stack):
            worth[stack] = worth_of_item(rules, state, seat, outlook, stack, local(Draw))
            if stack != state.subject:
                fallback = max(fallback, worth[stack] - opening)
    fallback = percent(fallback, FALLBACK_TRUST)
    for index, action in enumerate(choices):
        if rules.verbs[action] == OPEN:
            values[index] = worth[action - rules.base[OPEN]] - opening
        elif action == rules.base[BID] + RAISE:
            price = state.bid + rules.bid_step
            gain = worth[state.subject] - burden(rules, player, outlook, price)
            # Like-minded bidders have like limits. Without noise, the seating picks the winner.
            noise = below(key, 2 * rules.bid_step) - rules.bid_step
            values[index] = gain + noise - fallback


@jit
def rate_action(rules: Rules, state: State, player: Player, outlook: Outlook, action: int) -> int:
    verb = rules.verbs[action]
    named = action - rules.base[verb]
    if verb == END:
        return 0
    if verb == RECRUIT and not is_ready_recruit(rules, state, player, outlook, named):
        return NEVER
    if verb in (WORK, RECRUIT):
        return worth_of_work(rules, state, player, outlook, named)
    if verb == HIRE:
        cards = unplaced_cards(rules, state, player, PROFESSION_DECK)
        looks = looks_at(rules, state, PROFESSION_DECK)
        worth = worth_of_new_profession(rules, state, player, outlook, cards, looks, local(Draw))
        return worth - burden(rules, player, outlook, rules.hire_price)
    if verb == BUILD:
        worth = worth_of_building(rules, player, outlook, named)
        price = building_price(rules, player)
        value = rules.building_value
    elif verb == INTRODUCE:
        worth = worth_of_freedom(rules, outlook, named)
        price = rules.freedom_price
        value = rules.freedom_value
    else:
        hundredths = value_of_bonus_draw(rules, state, player, local(Draw))
        worth = worth_of_bonus(rules, state, player, outlook, hundredths)
        price = rules.bonus_price
        value = hundredths // WHOLE
    good = NO_WISH if verb == BONUS else named
    worth += worth_of_unlocking(rules, state, player, outlook, good, value)
    return worth - burden(rules, player, outlook, price)


@jit
def is_ready_recruit(
    rules: Rules, state: State, player: Player, outlook: Outlook, profession: int
) -> bool:
    """A recruiting card is held until its profession can work at once, to keep the choice open."""
    reach = value_of_wishes(rules, player, profession) + outlook.court + outlook.bonuses
    planned = state.actions_left > 0 and has_bit(outlook.planned, profession)
    return planned and reach >= rules.minimum_values[state.round]


@jit
def rate_early_recruit(rules: Rules, state: State, seat: int, outlook: Outlook, action: int) -> int:
    """Holding the card keeps the choice open, unless a rival could take the profession first."""
    if action == rules.base[HOLD]:
        return 0
    contested = False
    for other, rival in enumerate(state.players[: rules.players]):
        contested |= other != seat and rival.holdings[RECRUITING] > 0
    return FIRST if contested and has_bit(outlook.planned, action - rules.base[RECRUIT]) else NEVER


@jit
def rate_ends_of_work(
    rules: Rules,
    state: State,
    player: Player,
    outlook: Outlook,
    choices: Actions,
    values: Array[int],
) -> None:
    """Play the bonus card that best covers what is wanted, and then convert down to the reserve."""
    wanted = value_wanted(rules, state, player, outlook)
    reserve = outlook.reserve + percent(rules.bonus_price * state.actions_left, ACTION_RESERVE)
    if outlook.rounds == 0:
        price = building_price(rules, player)
        builds = (
            state.actions_left > outlook.cards and price < rules.building_points * outlook.point
        )
        reserve = price * builds
    spare = player.florins + state.work_value * rules.florins_per_value - reserve
    for index, action in enumerate(choices):
        if rules.verbs[action] == CONVERT:
            left = spare - (action - rules.base[CONVERT]) * rules.conversion_price
            values[index] = -abs(left)
        elif wanted > 0:
            value = value_of_bonus(rules, player, action - rules.base[PLAY], 0)
            values[index] = FIRST - (
                value - wanted if value >= wanted else WHOLE * (wanted - value)
            )
        else:
            values[index] = NEVER


@jit
def value_wanted(rules: Rules, state: State, player: Player, outlook: Outlook) -> int:
    """From bonus cards: for the minimum, for best work, or all of it if no work is to follow."""
    held = value_of_bonuses_held(rules, player, 0)
    if outlook.rounds == 0:
        cards = outlook.planned if state.actions_left > 0 else 0
        return max(shortfall(rules, state), held * (cards == 0 or outlook.cards == 0))
    if player.holdings[HAND] == 0 and outlook.works < WHOLE:
        return held
    now = chance_of_best_work(rules, state, state.work_value)
    if chance_of_best_work(rules, state, state.work_value + held) - now >= WORTH_TRYING:
        return max(shortfall(rules, state), best_work_of_round(rules, state) - state.work_value, 1)
    return shortfall(rules, state)


@jit
def rate_card(rules: Rules, state: State, seat: int, outlook: Outlook, action: int) -> int:
    """To keep, or to discard."""
    player = state.players[seat]
    discarding = state.step == DISCARDING
    card = action - rules.base[rules.verbs[action]]
    kind = state.subject if rules.verbs[action] == KEEP else PROFESSION_DECK
    card -= rules.first_card[kind]
    if kind == PROFESSION_DECK:
        promise = promise_of_profession(rules, state, player, outlook, card)
        return -promise if discarding else promise
    if kind == BONUS_DECK:
        bonus = rules.bonus_cards[card]
        growth = 0
        for term in bonus.terms[: bonus.term_count]:
            growth += gain_from_one_more(player, term) * outlook.rounds
        return WHOLE * value_of_bonus(rules, player, card, 1) + BONUS_PROMISE * growth
    return worth_of_prestige_card(rules, state, seat, outlook, card)


@jit
def promise_of_profession(
    rules: Rules, state: State, player: Player, outlook: Outlook, profession: int
) -> int:
    wishes = rules.professions[profession]
    promise = 0
    for good, value in (
        (wishes.building, rules.building_value),
        (wishes.landscape, rules.landscape_value),
        (wishes.freedom, rules.freedom_value),
    ):
        if player.holdings[good] > 0:
            promise += WHOLE * value
        elif outlook.actions > 1 and may_add(state, player, good):
            others = outlook.wishes[good] - has_bit(outlook.planned, profession)
            promise += value * min(OPEN_WISH + SHARED_WISH * others, WHOLE) + rules.wishers[good]
    return promise
