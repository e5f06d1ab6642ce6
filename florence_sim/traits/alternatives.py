"""The traits of what a lot is worth to each bidder, and of what the seat could buy instead."""

from typing import Annotated

from florence_sim.auction import stacks_on_sale, start_player
from florence_sim.purchases import recruitable
from florence_sim.records import (
    BIDDING,
    HAND,
    LANDSCAPE,
    LANDSCAPES,
    RECRUITING,
    Player,
    Rules,
    State,
)
from florence_sim.traits.prospect import LANDSCAPE_SET, Prospect, top_two
from florence_sim.traits.units import FEW, PER_PAIR, Floats, ramp
from florence_sim.works import value_of_wishes
from meeple_sim.kit import (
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

RAISES = (1, 3, 6)  # beyond the bid, in the price of a point
STEPS_IN_A_UNIT = 2  # of florins, in `price_steps`
STEPS_SKIPPED = 0.5  # before the first, since no lot is free


class Alternatives(Record):
    openers_before: Annotated[Floats, 3]  # buyers who open before the seat, once a leader has gone
    best_landscape: Float32  # on sale; how many of its professions wish for it
    second_landscape: Float32
    lot_wishers: Float32  # likewise, for the lot that is bid for
    recruit: Float32  # the wishes met of the best profession that it could recruit
    leader_cards: Float32
    leader_holds: Float32  # of the lot
    bidders_hold: Float32  # the most that a rival holds who may yet outbid
    bidders_florins: Annotated[Floats, len(RAISES)]  # how many have the florins for each
    price_by_rounds: Float32
    price_steps: Annotated[Floats, 4]


@jit
def assess_alternatives(
    rules: Rules, state: State, seat: int, prospect: Prospect, out: Alternatives
) -> None:
    buyers = state.buyers
    stacks = stacks_on_sale(rules, state)
    if state.step == BIDDING:
        buyers = without(buyers, state.leader)
        stacks = without(stacks, state.subject)
        assess_lot(rules, state, seat, prospect, out)
    if has_bit(buyers, seat):
        start = start_player(rules, state)
        doubled = buyers | buyers << rules.players
        before = doubled >> start & full_set(seats_after(start, seat, rules.players))
        thermometer(out.openers_before, count_bits(before))
        landscapes = goods_in(rules, stacks) & LANDSCAPE_SET
        out.best_landscape, out.second_landscape = top_two(prospect, landscapes)
        player = prospect.player
        others = recruitable(rules, state, player) if has_bit(stacks, RECRUITING) else 0
        met = 0
        while others:
            met = max(met, value_of_wishes(rules, player, lowest_bit(others)))
            others = without_lowest(others)
        out.recruit = met * rules.estimates.per_value


@jit
def assess_lot(
    rules: Rules, state: State, seat: int, prospect: Prospect, out: Alternatives
) -> None:
    lot = state.subject
    price = state.bid * rules.estimates.per_florin
    out.price_by_rounds = price * (rules.rounds - state.round) * (1 / FEW)
    for step in range(len(out.price_steps)):
        out.price_steps[step] = ramp(price * STEPS_IN_A_UNIT - step - STEPS_SKIPPED)
    out.lot_wishers, _ = top_two(prospect, goods_in(rules, 1 << lot))
    if state.leader != seat:
        leader = state.players[state.leader]
        out.leader_cards = leader.holdings[HAND] * (1 / FEW)
        out.leader_holds = held_of(rules, leader, lot) * PER_PAIR
    bidders = without(state.bidders, seat)
    while bidders:
        bidder = state.players[lowest_bit(bidders)]
        out.bidders_hold = max(out.bidders_hold, held_of(rules, bidder, lot) * PER_PAIR)
        for step, points in enumerate(RAISES):
            can_pay = bidder.florins >= state.bid + points * rules.conversion_price
            out.bidders_florins[step] += can_pay * PER_PAIR
        bidders = without_lowest(bidders)


@jit
def goods_in(rules: Rules, stacks: int) -> int:
    holds_all = rules.one_landscape_stack and has_bit(stacks, LANDSCAPE)
    return stacks | LANDSCAPE_SET if holds_all else stacks


@jit
def held_of(rules: Rules, player: Player, stack: int) -> int:
    """How many the player has of what the stack holds."""
    holds_all = rules.one_landscape_stack and stack == LANDSCAPE
    return player.holdings[LANDSCAPES if holds_all else stack]
