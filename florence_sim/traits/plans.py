"""The traits of what is still to be had, and of what the seat could make of it."""

from typing import Annotated

from florence_sim.auction import stacks_on_sale, start_player
from florence_sim.purchases import recruitable
from florence_sim.records import (
    AT_LEAST,
    BIDDING,
    BONUS_DECK,
    BUILDER,
    BUILDINGS,
    EMPTY_CELLS,
    FREEDOMS,
    HAND,
    JESTER,
    KEEPING,
    LANDSCAPE,
    LANDSCAPE_TYPES,
    LANDSCAPES,
    MAX_PLAYERS,
    PRESTIGE,
    PRESTIGE_DECK,
    PROFESSION_DECK,
    RECRUITING,
    WORKING,
    WORKS,
    Player,
    Rules,
    State,
)
from florence_sim.scoring import lacking, prestige_points
from florence_sim.traits.cards import FAR_BEHIND, POINT_UNIT, race_lead
from florence_sim.traits.prospect import (
    BUILDING_SET,
    FREEDOM_SET,
    LANDSCAPE_SET,
    Prospect,
)
from florence_sim.works import value_of_bonus, value_of_court, value_of_wishes
from meeple_sim.kit import (
    Array,
    Float32,
    Record,
    count_bits,
    full_set,
    has_bit,
    jit,
    lowest_bit,
    seats_after,
    thermometer,
    without,
    without_lowest,
)

FEW = 4  # the unit of small counts
NAMED_CARDS = 14  # of the prestige deck; further ones share these places
BONUS_GUESS = 5  # what a rival's bonus card adds to a work

Floats = Array[Float32]


class Supply(Record):
    turn_order: Annotated[Floats, MAX_PLAYERS]
    professions: Float32  # in the deck
    hires: Annotated[Floats, 2]  # that come to the seat, if everyone hires at every chance
    near_miss: Float32  # it would have one more if one rival did not
    jesters: Float32
    builders: Float32
    recruiting: Annotated[Floats, 3]
    last_freedoms: Float32  # that are wished for, with one left
    last_buildings: Float32


class Programme(Record):
    """The seat's works to come."""

    works_done: Float32
    more_cards: Annotated[Floats, 2]  # in hand, beyond five
    works: Float32  # that it has the cards and the actions for
    court_income: Float32  # for those works
    wishes_income: Float32
    best_building: Float32  # how many of its professions wish for it
    second_building: Float32
    best_freedom: Float32
    best_landscape: Float32
    second_landscape: Float32
    spare_actions: Annotated[Floats, 3]  # for purchases, in steps of three
    actions_short: Float32
    empty_cells: Float32
    florins: Float32


class Goal(Record):
    """One of the prestige cards, if the seat holds it."""

    held: Float32
    progress: Float32


class Alternatives(Record):
    """In the auctions."""

    openers_before: Annotated[Floats, 3]  # buyers who open before the seat, once a leader has gone
    best_landscape: Float32  # on sale; how many of its professions wish for it
    second_landscape: Float32
    lot_wishers: Float32  # likewise, for the lot that is bid for
    recruit: Float32  # the wishes met of the best profession that it could recruit
    leader_cards: Float32
    leader_holds: Float32  # of the lot
    bidders_hold: Float32  # the most that one holds
    bidders_florins: Annotated[Floats, 3]  # how many could pay 1, 3 and 6 points' price more
    price_by_rounds: Float32
    price_steps: Annotated[Floats, 4]


class Draws(Record):
    """The best of the cards that a draw would turn up, on average, as things stand."""

    bonus: Float32
    prestige: Float32


class Contest(Record):
    """For the round's best work, and for the game."""

    margins: Annotated[Floats, 5]  # of its best work, made or to make, over a rival's likely one
    rivals_income: Float32
    rivals_work: Float32  # the best that one could make
    most_jesters: Float32
    most_builders: Float32
    leader_scores: Float32  # a rival leads for a further builder or landscape


@jit
def assess_supply(
    rules: Rules,
    state: State,
    seat: int,
    prospect: Prospect,
    may_hire: bool,
    taken: int,
    out: Supply,
) -> None:
    """`taken` seats have begun their turn in this round."""
    players = rules.players
    order = seats_after(start_player(rules, state), seat, players)
    deck = state.decks[PROFESSION_DECK].size
    out.turn_order[order] = 1.0
    out.professions = deck * (1 / (2 * FEW))
    # How many hire before its chance in this round, and before those in the next two.
    before = max(order - taken, 0)
    hires = may_hire & (before < deck)
    near_miss = may_hire & (before == deck)
    hired = players - taken + (may_hire & (order < taken))
    count = int(hires)
    for _ in range(min(rules.rounds - state.round - 1, len(out.hires))):
        order = order - 1 if order > 0 else players - 1
        count += hired + order < deck
        near_miss |= hired + order == deck
        hired += players
    thermometer(out.hires, count)
    out.near_miss = near_miss & (deck > 0)
    out.jesters = state.supply[JESTER] * (1 / FEW)
    out.builders = state.supply[BUILDER] * (1 / FEW)
    thermometer(out.recruiting, state.supply[RECRUITING])
    wanted = prospect.wanted & ~LANDSCAPE_SET
    while wanted:
        good = lowest_bit(wanted)
        is_last = state.supply[good] == 1
        out.last_freedoms += is_last & has_bit(FREEDOM_SET, good)
        out.last_buildings += is_last & has_bit(BUILDING_SET, good)
        wanted = without_lowest(wanted)


@jit
def top_two(prospect: Prospect, goods: int) -> tuple[float, float]:
    """How many professions wish for the most wanted of `goods`, and for the next, in pairs."""
    once = count_bits(prospect.wanted & goods)
    twice = count_bits(prospect.wanted_twice & goods)
    thrice = count_bits(prospect.wanted_thrice & goods)
    first = (once > 0) + (twice > 0) + (thrice > 0)
    second = (once > 1) + (twice > 1) + (thrice > 1)
    return first * 0.5, second * 0.5


@jit
def assess_programme(rules: Rules, prospect: Prospect, out: Programme) -> None:
    actions = prospect.actions
    estimates = rules.estimates
    player = prospect.player
    hand = player.holdings[HAND]
    works = min(hand, actions)
    out.works_done = player.holdings[WORKS] * (1 / FEW)
    thermometer(out.more_cards, hand - 5)
    out.works = works * (1 / FEW)
    out.court_income = works * value_of_court(rules, player) * estimates.per_value * (1 / FEW)
    out.wishes_income = prospect.wishes_met * estimates.per_value * (1 / FEW)
    out.best_building, out.second_building = top_two(prospect, BUILDING_SET)
    out.best_freedom, _ = top_two(prospect, FREEDOM_SET)
    out.best_landscape, out.second_landscape = top_two(prospect, LANDSCAPE_SET)
    for step in range(len(out.spare_actions)):
        out.spare_actions[step] = min(max(actions - hand - 3 * step, 0), 3) * (1 / 3)
    out.actions_short = actions < hand
    out.empty_cells = player.holdings[EMPTY_CELLS] * estimates.per_cell
    out.florins = player.florins * estimates.per_florin * (1 / FEW)


@jit
def assess_goals(rules: Rules, state: State, seat: int, player: Player, out: Array[Goal]) -> None:
    cards = player.cards[PRESTIGE_DECK]
    while cards:
        card = rules.prestige_cards[lowest_bit(cards)]
        goal = out[lowest_bit(cards) % NAMED_CARDS]
        ahead = (
            1 - lacking(player, card)
            if card.condition == AT_LEAST
            else race_lead(rules, state, seat, player, card)
        )
        goal.held = 1.0
        goal.progress = min(max(ahead + FAR_BEHIND, 0), FAR_BEHIND + 2) * (1 / FEW)
        cards = without_lowest(cards)


@jit
def assess_alternatives(
    rules: Rules, state: State, seat: int, prospect: Prospect, out: Alternatives
) -> None:
    estimates = rules.estimates
    player = prospect.player
    buyers = state.buyers
    stacks = stacks_on_sale(rules, state)
    if state.step == BIDDING:
        lot = state.subject
        buyers = without(buyers, state.leader)
        stacks = without(stacks, lot)
        price = state.bid * estimates.per_florin
        out.price_by_rounds = price * (rules.rounds - state.round) * (1 / FEW)
        for step in range(len(out.price_steps)):
            out.price_steps[step] = min(max(price * 2 - step - 0.5, 0.0), 1.0)
        out.lot_wishers, _ = top_two(prospect, _goods_in(rules, 1 << lot))
        if state.leader != seat:
            out.leader_cards = state.players[state.leader].holdings[HAND] * (1 / FEW)
            out.leader_holds = _held(rules, state.players[state.leader], lot) * 0.5
        bidders = without(state.bidders, seat)
        while bidders:
            bidder = state.players[lowest_bit(bidders)]
            out.bidders_hold = max(out.bidders_hold, _held(rules, bidder, lot) * 0.5)
            for step in range(len(out.bidders_florins)):
                points = (step + 1) * (step + 2) // 2
                can_pay = bidder.florins >= state.bid + points * rules.conversion_price
                out.bidders_florins[step] += can_pay * 0.5
            bidders = without_lowest(bidders)
    if has_bit(buyers, seat):
        start = start_player(rules, state)
        doubled = buyers | buyers << rules.players
        before = doubled >> start & full_set(seats_after(start, seat, rules.players))
        thermometer(out.openers_before, count_bits(before))
        landscapes = _goods_in(rules, stacks) & LANDSCAPE_SET
        out.best_landscape, out.second_landscape = top_two(prospect, landscapes)
        others = recruitable(rules, state, player) if has_bit(stacks, RECRUITING) else 0
        met = 0
        while others:
            met = max(met, value_of_wishes(rules, player, lowest_bit(others)))
            others = without_lowest(others)
        out.recruit = met * estimates.per_value


@jit
def _goods_in(rules: Rules, stacks: int) -> int:
    holds_all = rules.one_landscape_stack and has_bit(stacks, LANDSCAPE)
    return stacks | LANDSCAPE_SET if holds_all else stacks


@jit
def _held(rules: Rules, player: Player, stack: int) -> int:
    """Of what the stack holds."""
    holds_all = rules.one_landscape_stack and stack == LANDSCAPE
    return player.holdings[LANDSCAPES if holds_all else stack]


@jit
def assess_draws(rules: Rules, state: State, seat: int, player: Player, out: Draws) -> None:
    """Among all the cards that the seat does not hold and that nobody has played."""
    if state.mover == seat and state.step == KEEPING and state.subject == BONUS_DECK:
        cards = full_set(rules.deck_sizes[BONUS_DECK]) & ~player.cards[BONUS_DECK]
        for anyone in state.players[: rules.players]:
            cards &= ~anyone.played
        total = weights = 0
        while cards:
            value = value_of_bonus(rules, player, lowest_bit(cards), min(player.holdings[HAND], 1))
            total += value * value * value
            weights += value * value
            cards = without_lowest(cards)
        out.bonus = total / max(weights, 1) * rules.estimates.per_value
    is_due = player.holdings[PRESTIGE] > count_bits(player.cards[PRESTIGE_DECK])
    if is_due or (has_bit(state.buyers, seat) and not has_bit(state.sold, PRESTIGE)):
        cards = full_set(rules.deck_sizes[PRESTIGE_DECK]) & ~player.cards[PRESTIGE_DECK]
        points = 0
        while cards:
            points += prestige_points(rules, state, seat, rules.prestige_cards[lowest_bit(cards)])
            cards = without_lowest(cards)
        out.prestige = points * (1 / (POINT_UNIT * FEW))


@jit
def assess_contest(
    rules: Rules, state: State, seat: int, reach: int, taken: int, out: Contest
) -> None:
    """`reach` is the value of the best work that the seat can still make this round."""
    estimates = rules.estimates
    start = start_player(rules, state)
    own = reach if reach >= rules.minimum_values[state.round] else 0
    threat = income = strongest = jesters = builders = 0
    for other, rival in enumerate(state.players[: rules.players]):
        working = (other == state.mover) & (state.step == WORKING)
        made = max(rival.best_work, state.work_value if working else 0)
        if other == seat:
            own = max(own, made)
            continue
        held = rival.holdings
        wins_jester = (state.step == BIDDING) & (state.leader == other) & (state.subject == JESTER)
        likely = value_of_court(rules, rival) + rules.jester_value * wins_jester
        likely += min(held[BUILDINGS], 1) * rules.building_value
        likely += (
            held[LANDSCAPE_TYPES] * rules.landscape_value + held[FREEDOMS] * rules.freedom_value
        ) // 2
        income += likely * held[HAND]
        likely += BONUS_GUESS * count_bits(rival.cards[BONUS_DECK])
        likely *= held[HAND] > 0
        waiting = seats_after(start, other, rules.players) >= taken
        threat = max(threat, made, likely * waiting)
        strongest = max(strongest, likely)
        jesters = max(jesters, held[JESTER])
        builders = max(builders, held[BUILDER])
    for step in range(len(out.margins)):
        margin = (own - threat) * 0.25 + len(out.margins) * 0.5 - step
        out.margins[step] = min(max(margin, 0.0), 1.0) * (own > 0)
    out.rivals_income = income * estimates.per_rival * estimates.per_value * (1 / FEW)
    out.rivals_work = strongest * estimates.per_value * 0.5
    out.most_jesters = jesters * 0.5
    out.most_builders = builders * 0.5
    if state.step == BIDDING and state.leader != seat:
        can_score = state.subject == BUILDER or state.subject >= LANDSCAPE
        is_further = _held(rules, state.players[state.leader], state.subject) > 0
        out.leader_scores = can_score and is_further
