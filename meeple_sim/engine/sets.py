"""Sets held as bits, for a game's plain Python. `arrays` has their helpers for kernels."""

from collections.abc import Iterable

from meeple_sim.errors import require


def members_of(members: int) -> list[int]:
    """A list of the members of a set of bits. Not for kernels."""
    return [member for member in range(members.bit_length()) if members >> member & 1]


def disjoint_union(sets: Iterable[int], reason: str) -> int:
    """The union of sets of bits. It raises with `reason` if two overlap. Not for kernels."""
    whole = 0
    for members in sets:
        require(members >= 0 and not whole & members, reason)
        whole |= members
    return whole
