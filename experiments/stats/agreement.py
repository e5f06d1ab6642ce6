"""Whether a panel's members all put something on one side, given that each one's result is noisy.

Their own results cannot just be counted: luck scatters those far more widely than their mean. Nor
is the mean enough, since it can be clear while a member finds the opposite. So this asks how
probable it is that every member's *true* result lies on the side of the mean, in the normal
random-effects model of a meta-analysis.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from experiments.stats.estimate import CONFIDENCE, Floats, Variance, z_score

Consensus = Literal["agree", "disagree", "unclear"]

# Of the chance that all members are on one side.
_AGREE_FROM = 0.9
_DISAGREE_UP_TO = 0.2
# Members who in truth are alike are found to agree nine times in ten where their mean is so many
# standard errors of one member's result from the reference.
REACH = 2.0
_STEPS = 200  # of the integral over how far members differ


class Agreement(NamedTuple):
    """Of a panel's members, on which side of a reference a quantity lies."""

    consensus: Consensus
    least: float  # of their own results
    most: float
    margin: float  # that luck leaves on each of those, at 95%


def agreement(
    value: float,
    own: Sequence[float],
    variance: Variance,
    reference: float = 0.0,
    confidence: float = CONFIDENCE,
) -> Agreement | None:
    """`own` is the `value` as each member gives it. None unless a panel played.

    To disagree, members must also differ by more than luck explains, at this `confidence`.
    """
    if len(own) < 2:
        return None
    shifts = np.subtract(own, np.mean(own))
    side = math.copysign(1, value - reference)
    chance = _chance_all_positive(abs(value - reference), side * shifts, variance)
    by_luck = variance.member_luck * special.chdtri(len(own) - 1, 1 - confidence)
    margin = z_score(CONFIDENCE) * math.sqrt(_own_luck(variance, len(own)) + variance.games)
    # The model would shrink a lone dissenter towards the rest.
    has_dissenter = any(side * (each - reference) < -margin for each in own)
    consensus: Consensus = "unclear"
    if chance >= _AGREE_FROM and not has_dissenter:
        consensus = "agree"
    elif chance <= _DISAGREE_UP_TO and variance.members_differ and shifts @ shifts > by_luck:
        consensus = "disagree"
    return Agreement(consensus, min(own), max(own), margin)


def _own_luck(variance: Variance, members: int) -> float:
    """The variance of one member's shift from the mean, of which it is itself a part."""
    return variance.member_luck * (members - 1) / members


def _chance_all_positive(mean: float, shifts: Floats, variance: Variance) -> float:
    """The posterior probability, with a half-Cauchy prior on the members' standard deviation.

    Its scale is the luck in one member's result, so games too few to tell never pass for agreement.
    """
    if not (luck := variance.member_luck):
        return float((mean + shifts > 0).all())
    # Under that prior these are equally likely, as the real share of the variance among members.
    real = np.sin((np.arange(_STEPS) + 0.5) * (math.pi / 2) / _STEPS) ** 2
    seen = luck / (1 - real)
    likelihood = special.softmax(-((len(shifts) - 1) * np.log(seen) + shifts @ shifts / seen) / 2)
    shrunk = mean + np.outer(real, shifts)
    errors = np.sqrt(real * _own_luck(variance, len(shifts)) + variance.games)
    return float(likelihood @ special.ndtr(shrunk / errors[:, None]).prod(axis=1))
