"""Sets of cards, cells or seats, held as bits."""

from meeple_sim.kit import jit, lowest_bit


@jit
def first_from(seats: int, seat: int) -> int:
    """The first of `seats` clockwise from `seat`, which counts itself."""
    onward = seats >> seat << seat
    return lowest_bit(onward if onward else seats)


def members_of(members: int) -> list[int]:
    """Not for kernels."""
    return [member for member in range(members.bit_length()) if members >> member & 1]
