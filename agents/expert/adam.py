"""Reads the weights in a checkpoint of release 0.1.0, whose optimiser was Adam."""

from collections.abc import Sequence

import numpy as np

from agents.expert.network import Floats, parameter_count
from agents.expert.panel import named_views
from agents.expert.valuation import STANDING
from agents.tensor_files import Tensors
from meeple_sim.compiled import LANES, Float32, as_numpy, new_array
from meeple_sim.errors import require


def is_adams(saved: Tensors) -> bool:
    return "first_moment" in saved


def take_weights(
    saved: Tensors, members: Sequence[Floats], widths: Sequence[int], traits: int
) -> None:
    """Into the parameters of `members`. Traits and rules that are inputs since get no weight."""
    stored = saved["parameters"]
    hidden = widths[1:]
    sizes = {
        (len(members), parameter_count([inputs, *hidden])): inputs
        for inputs in range(LANES, widths[0] + LANES, LANES)
    }
    require(stored.shape in sizes, "is no checkpoint of this training")
    for parameters, numbers in zip(members, stored, strict=True):
        before = new_array(Float32, len(numbers))
        as_numpy(before)[:] = numbers
        (_, first), *later = named_views(before, [sizes[stored.shape], *hidden])
        # It does not say how many inputs there were, but only their padding is all zero.
        known = np.flatnonzero(first.any(axis=0))[-1] + 1 - len(STANDING)
        (_, weights), *others = named_views(parameters, widths)
        weights[:] = 0
        weights[:, :known] = first[:, :known]
        weights[:, traits : traits + len(STANDING)] = first[:, known : known + len(STANDING)]
        for (_, view), (_, old) in zip(others, later, strict=True):
            view[:] = old
