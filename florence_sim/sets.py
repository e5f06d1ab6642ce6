"""Sets of cards, cells or seats, held as bits."""

from meeple_sim.kit import Actions, jit, lowest_bit


@jit
def without_lowest(members: int) -> int:
    return members & members - 1


@jit
def first_from(seats: int, seat: int) -> int:
    """The first of `seats` clockwise from `seat`, which counts itself."""
    onward = seats >> seat << seat
    return lowest_bit(onward if onward else seats)


@jit
def offer_each(actions: Actions, count: int, base: int, members: int) -> int:
    """Append the action `base` + member for each member, and return the new count."""
    while members:
        actions[count] = base + lowest_bit(members)
        count += 1
        members = without_lowest(members)
    return count


def members_of(members: int) -> list[int]:
    """Not for kernels."""
    return [member for member in range(members.bit_length()) if members >> member & 1]
