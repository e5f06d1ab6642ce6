"""The traits of the bonus and prestige cards that a draw could turn up, as things stand."""

from florence_sim.records import (
    BONUS_DECK,
    HAND,
    KEEPING,
    PRESTIGE,
    PRESTIGE_DECK,
    Player,
    Rules,
    State,
)
from florence_sim.scoring import prestige_points
from florence_sim.traits.cards import POINT_UNIT
from florence_sim.traits.units import FEW
from florence_sim.works import value_of_bonus
from meeple_sim.kit import (
    Float32,
    Record,
    count_bits,
    full_set,
    has_bit,
    jit,
    lowest_bit,
    without_lowest,
)

DECK_POINTS = POINT_UNIT * FEW  # the unit of `Draws.prestige`


class Draws(Record):
    bonus: Float32  # while it chooses one: about what the best of a draw adds to a work
    prestige: Float32  # if it may yet get one this round: the sum of what all that it lacks score


@jit
def assess_draws(rules: Rules, state: State, seat: int, player: Player, out: Draws) -> None:
    if state.mover == seat and state.step == KEEPING and state.subject == BONUS_DECK:
        out.bonus = likely_bonus(rules, state, player) * rules.estimates.per_value
    is_due = player.holdings[PRESTIGE] > count_bits(player.cards[PRESTIGE_DECK])
    if is_due or (has_bit(state.buyers, seat) and not has_bit(state.sold, PRESTIGE)):
        cards = full_set(rules.deck_sizes[PRESTIGE_DECK]) & ~player.cards[PRESTIGE_DECK]
        points = 0
        while cards:
            points += prestige_points(rules, state, seat, rules.prestige_cards[lowest_bit(cards)])
            cards = without_lowest(cards)
        out.prestige = points * (1 / DECK_POINTS)


@jit
def likely_bonus(rules: Rules, state: State, player: Player) -> float:
    """The mean value of the cards that it does not hold and that nobody has played.

    Each is weighted by the square of its value, since the best of several is kept.
    """
    cards = full_set(rules.deck_sizes[BONUS_DECK]) & ~player.cards[BONUS_DECK]
    for anyone in state.players[: rules.players]:
        cards &= ~anyone.played
    total = weights = 0
    while cards:
        value = value_of_bonus(rules, player, lowest_bit(cards), min(player.holdings[HAND], 1))
        total += value * value * value
        weights += value * value
        cards = without_lowest(cards)
    return total / max(weights, 1)
