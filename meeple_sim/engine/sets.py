"""Sets held as bits, for a game's plain Python. `arrays` has their helpers for kernels."""

from collections.abc import Iterable

from meeple_sim.errors import require


def members_of(members: int) -> list[int]:
    return [member for member in range(members.bit_length()) if members >> member & 1]


def disjoint_union(sets: Iterable[int], reason: str) -> int:
    """For invariants: it raises with `reason` if two of the sets overlap."""
    whole = 0
    for members in sets:
        require(members >= 0 and not whole & members, reason)
        whole |= members
    return whole
