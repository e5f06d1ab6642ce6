"""Estimates for a mechanism in which each group of spaces scores by a ladder."""

from formaggio_sim.venues.mechanism import add_to_each, next_step
from meeple_sim.kit import Array, count_bits, jit


@jit
def appraise_groups(
    groups: Array[int],
    ladder: Array[int],
    cheeses: int,
    promise: float,
    spaces: int,
    worth: Array[float],
) -> None:
    for group in groups:
        add_to_each(worth, spaces & group, next_step(ladder, count_bits(cheeses & group), promise))


@jit
def outline_groups(
    groups: Array[int],
    ladder: Array[int],
    cheeses: int,
    empty: int,
    per_point: float,
    figures: Array[float],
) -> None:
    """The points for the next cheese in the best group with room, and summed over all."""
    best = summed = 0.0
    for group in groups:
        step = next_step(ladder, count_bits(cheeses & group), 0.0) * (empty & group != 0)
        best = max(best, step)
        summed = summed + step
    figures[0] = best * per_point
    figures[1] = summed * per_point
