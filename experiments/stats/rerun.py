"""A few deals of a large run, played again by another agent: what it finds, and what changed."""

from typing import NamedTuple

import numpy as np

from experiments.stats.estimate import FEWEST_DEALS, Estimate
from experiments.stats.means import Means

_GAP = (1, -1)
_BOTH_GAPS = ((1, -1, 0, 0), (0, 0, 1, -1))


class Shift(NamedTuple):
    """Of a gap between two means."""

    usual: Estimate  # in the large run
    found: Estimate  # with the other agent
    change: Estimate


def shift_of(few: Means, whole: Means, confidence: float, share: float | None = None) -> Shift:
    """`whole` has the two means in the large run. `few` has them with the other agent, and then in
    the same deals of the large run. `confidence` is that of the change alone.

    How lucky those deals were is known from the large run, so it is taken out as a control
    variate. That is never less exact than the new games alone, or than paired differences.

    The first mean may be a share, which the luck of a few games can make seem not to vary. It then
    counts as varying at least as much as this `share` would.
    """
    usual = whole.combined(_GAP)
    rows = int(few.counts[0])
    if rows < FEWEST_DEALS:
        return Shift(usual, Estimate(), Estimate())
    new, old = np.dot(_BOTH_GAPS, few.values).tolist()
    (of_new, of_both), (_, of_old) = few.covariance(_BOTH_GAPS).tolist()
    slope = min(max(of_both / of_old, 0.0), 1.0) if of_old else 0.0
    left = max(of_new - 2 * slope * of_both + slope**2 * of_old, 0.0)
    left *= (rows - 1) / (rows - 3)  # for having fitted the slope
    if share is not None:
        unexplained = left / of_new if of_new else 1.0
        left = max(left, unexplained * share * (1 - share) / rows) + 1 / rows**2
    of_usual = whole.variance(_GAP).games
    value = new - slope * (old - usual.value)
    found = Estimate.student(value, left + slope**2 * of_usual, rows - 1)
    of_change = left + (1 - slope) ** 2 * of_usual
    return Shift(
        usual, found, Estimate.student(value - usual.value, of_change, rows - 1, confidence)
    )
