"""What each of several varied rules does, from an additive model of the win shares."""

from typing import NamedTuple

import numpy as np

from experiments.stats.estimate import Floats

_EXACT = 1e-6


class Effects(NamedTuple):
    """By contrast, then level. NaN where the settings cannot tell a rule from the others."""

    values: Floats
    variances: Floats


def additive_effects(
    design: Floats, shares: Floats, variances: Floats, contrasts: Floats
) -> Effects:
    """Least squares. `design`, `shares` and their `variances` have a row for each setting.

    Settings count as independent, which overstates the error where they share their deals. Where
    the model misses by more than those variances explain, they are scaled up to match.
    """
    inverse = np.linalg.pinv(design, rtol=_EXACT)
    weights = contrasts @ inverse
    excess = np.ones(shares.shape[1])
    if freedom := len(design) - np.linalg.matrix_rank(design, rtol=_EXACT):
        misses = np.square(shares - design @ (inverse @ shares)).sum(axis=0) / freedom
        excess = np.maximum(misses / variances.mean(axis=0), 1)
    known = np.isclose(weights @ design, contrasts, atol=_EXACT).all(axis=1, keepdims=True)
    values = np.where(known, weights @ shares, np.nan)
    return Effects(values, np.where(known, np.square(weights) @ variances * excess, np.nan))
