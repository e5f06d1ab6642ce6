"""The traits of the rivals' strength, in the contest for the round's best work and for the game."""

from typing import Annotated

from florence_sim.auction import start_player
from florence_sim.records import (
    BIDDING,
    BONUS_DECK,
    BUILDER,
    BUILDINGS,
    FREEDOMS,
    HAND,
    JESTER,
    LANDSCAPE,
    LANDSCAPE_TYPES,
    WORKING,
    Rules,
    State,
)
from florence_sim.traits.alternatives import held_of
from florence_sim.traits.units import FEW, PER_PAIR, Floats, ramp
from florence_sim.works import value_of_court
from meeple_sim.kit import (
    Float32,
    Record,
    count_bits,
    jit,
    seats_after,
)

BONUS_GUESS = 5  # what a rival's bonus card adds to a work
WISHED_FOR = 2  # a rival's profession wishes for one in so many of its landscapes and freedoms
MARGIN_STEP = 4  # of a work's value


class Contest(Record):
    margins: Annotated[Floats, 5]  # of its best work, made or to make, over a rival's likely one
    rivals_income: Float32  # the mean, from likely works with the cards in hand
    rivals_work: Float32  # the best that one could make
    most_jesters: Float32
    most_builders: Float32
    leader_scores: Float32  # a rival leads for a further builder or landscape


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
        likely = likely_work(rules, state, other)
        income += likely * held[HAND]
        likely += BONUS_GUESS * count_bits(rival.cards[BONUS_DECK])
        likely *= held[HAND] > 0
        waiting = seats_after(start, other, rules.players) >= taken
        threat = max(threat, made, likely * waiting)
        strongest = max(strongest, likely)
        jesters = max(jesters, held[JESTER])
        builders = max(builders, held[BUILDER])
    for step in range(len(out.margins)):
        margin = (own - threat) * (1 / MARGIN_STEP) + len(out.margins) / 2 - step
        out.margins[step] = ramp(margin) * (own > 0)
    out.rivals_income = income * estimates.per_rival * estimates.per_value * (1 / FEW)
    out.rivals_work = strongest * estimates.per_value * PER_PAIR
    out.most_jesters = jesters * PER_PAIR
    out.most_builders = builders * PER_PAIR
    if state.step == BIDDING and state.leader != seat:
        can_score = state.subject == BUILDER or state.subject >= LANDSCAPE
        is_further = held_of(rules, state.players[state.leader], state.subject) > 0
        out.leader_scores = can_score and is_further


@jit
def likely_work(rules: Rules, state: State, seat: int) -> int:
    """Its value without bonus cards, judged by what is public."""
    player = state.players[seat]
    held = player.holdings
    wins_jester = (state.step == BIDDING) & (state.leader == seat) & (state.subject == JESTER)
    court = value_of_court(rules, player) + rules.jester_value * wins_jester
    building = min(held[BUILDINGS], 1) * rules.building_value
    others = held[LANDSCAPE_TYPES] * rules.landscape_value + held[FREEDOMS] * rules.freedom_value
    return court + building + others // WISHED_FOR
