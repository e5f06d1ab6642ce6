"""The best way to share out the workers among the next three turns."""

from typing import Annotated

from formaggio_sim.records import (
    TYPES,
)
from formaggio_sim.traits.clock import larger
from formaggio_sim.traits.record import PLANNED_TURNS, Plan
from meeple_sim.kit import Array, Record, jit

NO_WORKER = TYPES


class Makes(Record):
    """A worker's best cheeses of one turn, net of its absence, by how soon it must be back."""

    for_next: float
    for_second: float
    at_leisure: float


class Agenda(Record):
    turns: Annotated[Array[Array[Makes]], PLANNED_TURNS, TYPES]


@jit
def share_out(agenda: Agenda, out: Plan) -> None:
    """The best cheese a turn, given that a worker makes no other until it is back."""
    unhindered = best_after(agenda, NO_WORKER, NO_WORKER)
    best = unhindered
    for worker, makes in enumerate(agenda.turns[0]):
        best = larger(best, makes.for_next + unhindered)
        best = larger(best, makes.for_second + best_after(agenda, worker, NO_WORKER))
        best = larger(best, makes.at_leisure + best_after(agenda, worker, worker))
    out.cheeses = best * (1 / PLANNED_TURNS)


@jit
def best_after(agenda: Agenda, away_second: int, away_third: int) -> float:
    """Of the second and third turns, with these workers away."""
    last = best_but(agenda.turns[2], away_third, NO_WORKER)
    best = last
    for worker, makes in enumerate(agenda.turns[1]):
        if worker != away_second:
            best = larger(best, makes.for_next + last)
            best = larger(best, makes.at_leisure + best_but(agenda.turns[2], away_third, worker))
    return best


@jit
def best_but(turn: Array[Makes], away: int, also_away: int) -> float:
    best = 0.0
    for worker in range(TYPES):
        best = larger(best, 0.0 if worker in (away, also_away) else turn[worker].at_leisure)
    return best
