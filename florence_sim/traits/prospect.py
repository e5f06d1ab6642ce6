"""What a seat will hold if it wins the auction that it leads, or ends the step that it is in."""

from typing import Annotated

from florence_sim.auction import landscapes_to_choose, stacks_on_sale
from florence_sim.purse import pay
from florence_sim.records import (
    BIDDING,
    BUILDER,
    BUILDING,
    CHOOSING,
    EMPTY_CELLS,
    FREEDOM,
    GOODS,
    HAND,
    KEEPING,
    LANDSCAPE,
    LANDSCAPE_TYPES,
    LANDSCAPES,
    PLACING,
    PROFESSION_DECK,
    RECRUITING,
    Player,
    Rules,
    State,
)
from florence_sim.traits.units import PER_PAIR
from meeple_sim.kit import (
    Array,
    Float32,
    Record,
    count_bits,
    full_set,
    has_bit,
    jit,
    lowest_bit,
    nonzero,
    thermometer,
    without,
    without_lowest,
)

LOTS = LANDSCAPE + 1  # kinds of lot, all landscapes being one
LANDSCAPE_SET = full_set(BUILDING) & ~full_set(LANDSCAPE)
BUILDING_SET = full_set(FREEDOM) & ~full_set(BUILDING)
FREEDOM_SET = full_set(GOODS) & ~full_set(FREEDOM)


class Prospect(Record):
    player: Player  # its cards and grid are left as they are
    points: int  # gained, and not yet in its score
    owned: int  # goods, as a set
    lacking: int  # the goods in supply of which it has none
    wanted: int  # those of them that its professions wish for
    wanted_twice: int
    wanted_thrice: int
    wishes_met: int  # their value, over all its professions
    minimum: int  # of the next work that it can make
    actions: int  # left in the game


class Auction(Record):
    buying: Float32  # it has bought nothing this round, and still may
    rival_buyers: Annotated[Array[Float32], 3]  # apart from a leader
    leads: Annotated[Array[Float32], LOTS]
    own_bid: Float32
    bidders: Annotated[Array[Float32], 2]  # who may yet outbid it
    bidders_wealth: Float32  # the most florins that one has beyond the bid
    rival_leads: Annotated[Array[Float32], LOTS]
    rival_bid: Float32
    may_outbid: Float32
    # What a buyer who does not lead could get instead.
    on_sale: Annotated[Array[Float32], LANDSCAPE]
    wanted_landscapes: Float32
    owned_landscapes: Float32


@jit
def as_set(counts: Array[int]) -> int:
    """The goods of which there are any."""
    return (nonzero(counts) | nonzero(counts[BUILDING:]) << BUILDING) & full_set(GOODS)


@jit
def top_two(prospect: Prospect, goods: int) -> tuple[float, float]:
    """How many professions wish for the most wanted of `goods`, and for the next, in pairs."""
    once = count_bits(prospect.wanted & goods)
    twice = count_bits(prospect.wanted_twice & goods)
    thrice = count_bits(prospect.wanted_thrice & goods)
    first = (once > 0) + (twice > 0) + (thrice > 0)
    second = (once > 1) + (twice > 1) + (thrice > 1)
    return first * PER_PAIR, second * PER_PAIR


@jit
def foresee(rules: Rules, state: State, seat: int, prospect: Prospect) -> None:
    prospect.player = state.players[seat]
    player = prospect.player
    step = state.step
    subject = state.subject
    if step == BIDDING and state.leader == seat:
        points = player.points
        pay(rules, player, state.bid)
        prospect.points = player.points - points
        foresee_item(rules, state, prospect)
    elif state.mover == seat:
        if step == CHOOSING:
            foresee_item(rules, state, prospect)
        elif step == PLACING:
            player.holdings[EMPTY_CELLS] -= rules.tiles[subject].area
            prospect.points = rules.extra_landscape_points * (player.holdings[subject] > 1)
        elif step == KEEPING:
            player.holdings[HAND] += subject == PROFESSION_DECK
    prospect.owned = as_set(player.holdings)
    prospect.lacking = as_set(state.supply) & ~prospect.owned


@jit
def foresee_item(rules: Rules, state: State, prospect: Prospect) -> None:
    player = prospect.player
    item = state.subject
    if item >= LANDSCAPE:
        item = best_landscape(rules, state, player) if rules.one_landscape_stack else item
        player.holdings[LANDSCAPES] += 1
        player.holdings[LANDSCAPE_TYPES] += player.holdings[item] == 0
        player.holdings[EMPTY_CELLS] -= rules.tiles[item].area
        prospect.points += rules.extra_landscape_points * (player.holdings[item] > 0)
    prospect.points += rules.extra_builder_points * (
        (item == BUILDER) & (player.holdings[item] > 0)
    )
    player.holdings[HAND] += item == RECRUITING
    player.holdings[item] += 1


@jit
def best_landscape(rules: Rules, state: State, player: Player) -> int:
    """The one that earns the most florins, from its points or from the professions in hand."""
    landscapes = landscapes_to_choose(rules, state, player)
    best = LANDSCAPE
    most = -1
    while landscapes:
        landscape = lowest_bit(landscapes)
        cards = player.cards[PROFESSION_DECK]
        wishers = 0
        while cards:
            wishers += rules.professions[lowest_bit(cards)].landscape == landscape
            cards = without_lowest(cards)
        worth = wishers * rules.landscape_value * rules.florins_per_value
        if player.holdings[landscape] > 0:
            worth = rules.extra_landscape_points * rules.conversion_price
        if worth > most:
            best = landscape
            most = worth
        landscapes = without_lowest(landscapes)
    return best


@jit
def assess_auction(rules: Rules, state: State, seat: int, prospect: Prospect, out: Auction) -> None:
    per_florin = rules.estimates.per_florin
    buyers = state.buyers
    stacks = stacks_on_sale(rules, state)
    if state.step == BIDDING:
        lot = min(state.subject, LANDSCAPE)
        price = state.bid * per_florin
        buyers = without(buyers, state.leader)
        stacks = without(stacks, state.subject)
        if state.leader == seat:
            out.leads[lot] = 1.0
            out.own_bid = price
            thermometer(out.bidders, count_bits(state.bidders))
            richest = 0
            for other, rival in enumerate(state.players[: rules.players]):
                richest = max(richest, rival.florins if has_bit(state.bidders, other) else 0)
            out.bidders_wealth = min(max((richest - state.bid) * per_florin, 0.0), 2.0)
        else:
            out.rival_leads[lot] = 1.0
            out.rival_bid = price
            out.may_outbid = has_bit(state.bidders, seat)
    thermometer(out.rival_buyers, count_bits(without(buyers, seat)))
    if has_bit(buyers, seat):
        out.buying = 1.0
        for item in range(LANDSCAPE):
            out.on_sale[item] = has_bit(stacks, item)
        if rules.one_landscape_stack and has_bit(stacks, LANDSCAPE):
            stacks |= as_set(state.supply)
        out.wanted_landscapes = count_bits(stacks & LANDSCAPE_SET & prospect.wanted) * 0.5
        out.owned_landscapes = count_bits(stacks & LANDSCAPE_SET & prospect.owned) * 0.5
