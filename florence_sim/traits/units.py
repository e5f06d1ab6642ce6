"""The units and encodings that several groups of traits share."""

from meeple_sim.kit import Array, Float32, jit

FEW = 4  # the unit of small counts
PER_PAIR = 1 / 2  # for counts that are seldom above two
HAND_STEPS = 5  # cards that `Holdings.hand` tells apart

Floats = Array[Float32]


@jit
def ramp(share: float) -> float:
    return min(max(share, 0.0), 1.0)
