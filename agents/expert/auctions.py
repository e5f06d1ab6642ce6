"""Bids in an ascending auction for as long as it would rather win at that price than lose.

A raise that will be outbid changes next to nothing, so the positions straight after a raise and a
pass look alike, and a network's errors would set the price. The choice matters only if the raise
stands. So both are valued where the auction has closed with no further bid.
"""

from agents.expert.lines import CHANCE, WORLD, Lookahead, keep_if_best, value_line
from meeple_sim import engine
from meeple_sim.compiled import Bytes
from meeple_sim.engine.arrays import contains
from meeple_sim.kit import Actions, copy_into, derive, jit, lowest_bit

NO_AUCTIONS = -1


@jit
def is_bidding(search: Lookahead, state: Bytes, seat: int) -> bool:
    """`seat` must be to move."""
    if search.auction_pass == NO_AUCTIONS:
        return False
    legal = engine.legal_actions(search.valuer.engine, state, seat, search.replies)
    return contains(legal, search.auction_pass)


@jit
def goes_on_bidding(search: Lookahead, state: Bytes, movers: int) -> bool:
    return movers != 0 and is_bidding(search, state, lowest_bit(movers))


@jit
def choose_bid(search: Lookahead, start: Bytes, choices: Actions) -> None:
    """Make the best line the choice that is worth most once the other bidders have passed."""
    game = search.valuer.engine
    line = search.trial
    state = line.position.state
    chance = derive(derive(search.key, WORLD), CHANCE)
    for action in choices:
        line.first = action
        copy_into(state, start)
        movers = engine.apply(game, state, search.seat, action, chance)
        while goes_on_bidding(search, state, movers):
            movers = engine.apply(game, state, lowest_bit(movers), search.auction_pass, chance)
        value_line(search, line, search.seat, movers, False)
        keep_if_best(search, line)
