"""A transposition table: the values of positions that the look-ahead has met before.

A turn is several decisions, and each would value again much of what the last one did.
"""

from meeple_sim.compiled import BYTE_BITS, Bytes, array_of, bytes_of, new_array
from meeple_sim.engine.arrays import WORD_BITS
from meeple_sim.kit import Array, Record, derive, jit

_SLOT_BITS = 11
_WORD_BYTES = WORD_BITS // BYTE_BITS
_HALF = WORD_BITS // 2
_LOW_HALF = (1 << _HALF) - 1


class Position(Record):
    state: Bytes
    words: Array[int]  # the same memory, padded with zeros


class Entry(Record):
    key: int
    value: float
    win: float


class Transpositions(Record):
    entries: Array[Entry]
    multipliers: Array[int]  # one for each word of a position


def new_position(state_size: int) -> Position:
    words = new_array(int, -(-state_size // _WORD_BYTES))
    return Position(state=bytes_of(words)[:state_size], words=words)


def new_transpositions(state_size: int) -> Transpositions:
    words = range(len(new_position(state_size).words))
    return Transpositions(
        entries=new_array(Entry, 1 << _SLOT_BITS),
        multipliers=array_of(int, [derive(0, word) | 1 for word in words]),
    )


@jit
def hash_of(table: Transpositions, position: Position) -> int:
    """Multilinear. A word is folded first, since a product loses its high bits."""
    total = 0
    multipliers = table.multipliers
    for index, word in enumerate(position.words):
        total += (word ^ word >> _HALF & _LOW_HALF) * multipliers[index]
    return derive(total, 0)


@jit
def entry_for(table: Transpositions, hashed: int) -> Entry:
    return table.entries[hashed & len(table.entries) - 1]
