"""The traits of each prestige card, by its place in the rules file."""

from florence_sim.records import AT_LEAST, PRESTIGE_DECK, Player, Rules, State
from florence_sim.scoring import lacking
from florence_sim.traits.cards import FAR_BEHIND, race_lead
from florence_sim.traits.units import FEW
from meeple_sim.kit import Array, Float32, Record, jit, lowest_bit, without_lowest

NAMED_CARDS = 14  # further ones share these places
FAR_AHEAD = 2  # purchases


class Goal(Record):
    """One of the prestige cards, if the seat holds it."""

    held: Float32
    progress: Float32  # its lead, from FAR_BEHIND; a quota that is met counts as a lead of one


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
        goal.progress = min(max(ahead + FAR_BEHIND, 0), FAR_BEHIND + FAR_AHEAD) * (1 / FEW)
        cards = without_lowest(cards)
