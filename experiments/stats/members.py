"""Which members of a panel sat in each game, from which follows how much they disagree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from experiments.stats.estimate import Floats, Ints

Panels = Sequence[Sequence[int]]  # by agent: the members that its seats draw from


class Seating(NamedTuple):
    """By game. With no panel, `scores` has no columns."""

    deal: Ints  # from 0
    # By member: the derivative of the draw's log-probability, as the panel shifts towards it.
    scores: Floats


def panel_size(panels: Panels) -> int:
    """0 unless some seat has members to draw from."""
    return max((len(members) for members in panels if len(members) > 1), default=0)


def seating(deal: Ints, agent: Ints, member: Ints, panels: Panels) -> Seating:
    """The arrays are by game and seat.

    Members of several panels that have one number count as one, which keeps them independent.
    """
    size = panel_size(panels)
    scores = np.zeros((len(deal), size))
    for code, members in enumerate(panels):
        if (own := len(members)) > 1:
            seated = agent == code
            drawn = (seated[..., None] & (member[..., None] == np.array(members))).sum(axis=1)
            weight = np.sqrt(size * (size - 1) / (own * (own - 1)))  # fewer members vary more
            scores[:, :own] += weight * (own * drawn - seated.sum(axis=1, keepdims=True))
    first = deal[:, 0]
    return Seating(np.cumsum(np.diff(first, prepend=first[:1]) != 0), scores)
