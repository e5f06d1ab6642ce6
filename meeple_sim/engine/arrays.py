"""Small helpers for kernels, which have no NumPy."""

from meeple_sim.compiled import (
    BYTE_BITS,
    STRETCH,
    Array,
    Int32,
    count_bits,
    derive,
    jit,
    list_bits,
    lowest_bit,
    mark_stretch,
)
from meeple_sim.engine.chance import below

Actions = Array[Int32]

WORD_BITS = 64
SPARE_SLOTS = BYTE_BITS  # in a buffer of actions, which may be written past its count
_BITS_AT_ONCE = 3 * BYTE_BITS
_STRETCH_BITS = (1 << STRETCH) - 1
_MAX_OBSERVED = 2**15 - 1


@jit
def fill(items: Array[int], value: int) -> None:
    """Set all of `items` to `value`."""
    for index in range(len(items)):
        items[index] = value


@jit
def total(items: Array[int]) -> int:
    """The sum of `items`."""
    result = 0
    for item in items:
        result += item
    return result


@jit
def contains(items: Array[int], value: int) -> bool:
    found = False
    for item in items:
        found |= item == value
    return found


@jit
def has_bit(mask: int, bit: int) -> bool:
    """Whether `bit` is a member of a set of bits."""
    return mask >> bit & 1 != 0


@jit
def full_set(count: int) -> int:
    """The set of ``range(count)``."""
    return (1 << count) - 1


@jit
def including(members: int, member: int) -> int:
    """A set of bits, with `member` in it."""
    return members | 1 << member


@jit
def including_if(members: int, member: int, condition: bool) -> int:
    """`including` if `condition` holds, and otherwise the set as it is. It does not branch."""
    return members | condition << member


@jit
def without(members: int, member: int) -> int:
    """A set of bits, with `member` left out."""
    return members & ~(1 << member)


@jit
def without_lowest(mask: int) -> int:
    """A set of bits, with its lowest member left out."""
    return mask & mask - 1


@jit
def seats_after(viewer: int, seat: int, players: int) -> int:
    """How far clockwise `seat` sits from `viewer`."""
    return seat - viewer + players * (seat < viewer)


@jit
def clipped(value: int) -> int:
    """`value`, cut to what a field of an observation can hold."""
    return min(max(value, 0), _MAX_OBSERVED)


@jit
def offer(actions: Actions, count: int, action: int, legal: bool) -> int:
    """Append `action` if it is `legal`, and return the new count.

    It always writes, because a branch on legality is one that the processor cannot predict.
    """
    actions[count] = action
    return count + legal


@jit
def offer_each(actions: Actions, count: int, base: int, members: int) -> int:
    """Append the action `base` + n for each bit n of `members`, and return the new count.

    It writes a byte's worth at a time, because the end of a loop over bits is mispredicted.
    """
    while True:
        for shift in range(0, _BITS_AT_ONCE, BYTE_BITS):
            before = count_bits(members & (1 << shift) - 1)
            list_bits(actions[count + before :], base + shift, members >> shift)
        count += count_bits(members & (1 << _BITS_AT_ONCE) - 1)
        base = base + _BITS_AT_ONCE
        members = members >> _BITS_AT_ONCE
        if members <= 0:
            return count


@jit
def mark(flags: Array[int], members: int) -> None:
    """Set ``flags[n]`` for each bit n of `members`."""
    # A stretch at a time where it fits, because the end of a loop over bits is mispredicted.
    stretches = min(len(flags), WORD_BITS) // STRETCH
    for start in range(0, stretches * STRETCH, STRETCH):
        mark_stretch(flags[start:], members >> start)
        members &= ~(_STRETCH_BITS << start)
    while members:
        flags[lowest_bit(members)] = 1
        members = without_lowest(members)


@jit
def one_hot(flags: Array[float], index: int) -> None:
    """Set one of the zeroed `flags`. The first and last also stand for all beyond them."""
    flags[min(max(index, 0), len(flags) - 1)] = 1.0


@jit
def thermometer(steps: Array[float], count: int) -> None:
    """Set the first `count` of `steps`, and clear the others."""
    for index in range(len(steps)):
        steps[index] = 1.0 if index < count else 0.0


@jit
def best_of(actions: Actions, values: Array[int], key: int) -> int:
    """The action with the highest value, ``values[i]`` being that of ``actions[i]``.

    Ties are broken uniformly at random.
    """
    best = 0
    ties = 1
    for index in range(1, len(actions)):
        if values[index] > values[best]:
            best = index
            ties = 1
        elif values[index] == values[best]:
            ties += 1
            if below(derive(key, index), ties) == 0:
                best = index
    return actions[best]
