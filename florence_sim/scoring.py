"""The final score."""

from florence_sim.records import (
    AT_LEAST,
    FEWEST,
    MOST,
    PRESTIGE_DECK,
    Player,
    PrestigeCard,
    Rules,
    State,
)
from meeple_sim.kit import Int32, Record, jit, lowest_bit, without_lowest

_UNRIVALLED = 1 << 16  # above any holding


class Score(Record):
    works: Int32
    best_work: Int32
    buildings: Int32
    landscapes: Int32
    builders: Int32
    prestige_cards: Int32
    sold: Int32


@jit
def score_parts(rules: Rules, state: State, seat: int, score: Score) -> None:
    player = state.players[seat]
    earned = player.earned
    score.works = earned.works
    score.best_work = earned.best_work
    score.buildings = earned.buildings
    score.landscapes = earned.landscapes
    score.builders = earned.builders
    score.sold = player.points - points_earned(player)
    cards = player.cards[PRESTIGE_DECK]
    while cards:
        card = rules.prestige_cards[lowest_bit(cards)]
        score.prestige_cards += prestige_points(rules, state, seat, card)
        cards = without_lowest(cards)


@jit
def points_earned(player: Player) -> int:
    earned = player.earned
    return earned.works + earned.best_work + earned.buildings + earned.landscapes + earned.builders


@jit
def lacking(player: Player, card: PrestigeCard) -> int:
    """How many more holdings an `at_least` card asks for."""
    count = 0
    for term in card.terms[: card.term_count]:
        count += max(term.amount - player.holdings[term.holding], 0)
    return count


@jit
def lead(rules: Rules, state: State, seat: int, card: PrestigeCard) -> int:
    """How far the seat is ahead of its best rival, on a `most` or `fewest` card."""
    holding = card.terms[0].holding
    sign = -1 if card.condition == FEWEST else 1
    own = state.players[seat].holdings[holding]
    margin = _UNRIVALLED
    for other, rival in enumerate(state.players[: rules.players]):
        if other != seat:
            margin = min(margin, sign * (own - rival.holdings[holding]))
    return margin


@jit
def prestige_points(rules: Rules, state: State, seat: int, card: PrestigeCard) -> int:
    """What a prestige card scores; `card` is its record."""
    player = state.players[seat]
    if card.condition == AT_LEAST:
        return card.points * (lacking(player, card) == 0)
    margin = lead(rules, state, seat, card)
    if margin < 0 or (card.condition == MOST and player.holdings[card.terms[0].holding] == 0):
        return 0
    return card.points if margin > 0 else card.shared_points


@jit
def tie_break(rules: Rules, state: State, seat: int) -> int:
    return state.players[seat].florins
