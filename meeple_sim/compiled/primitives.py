"""The operations that kernels cannot spell out. `intrinsics` holds their compiled twins."""

import ctypes
import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from meeple_sim.compiled.records import (
    Array,
    Bytes,
    Int64,
    Record,
    array_at,
    as_numpy,
    bytes_of,
    new_array,
    record_at,
)

R = TypeVar("R", bound=Record)
T = TypeVar("T")

# SplitMix64: its increment, then each round of its finaliser as (shift, multiplier).
GAMMA = 0x9E3779B97F4A7C15
MIX_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
_WORD = 2**64
LANES = 32
STRETCH = 16  # one or two vector registers
VECTOR = 8  # floats that are summed side by side
BYTE_BITS = 8
BIT_LISTS = [
    ([bit for bit in range(BYTE_BITS) if byte >> bit & 1] + [0] * BYTE_BITS)[:BYTE_BITS]
    for byte in range(1 << BYTE_BITS)
]

# Without JIT, an entry's "address" is its key here.
INTERPRETED: dict[int, Callable[..., int]] = {}


def derive(key: int, label: int) -> int:
    """The key for one labelled use of `key`: output number `label` of SplitMix64 seeded with it."""
    bits = (key + (label + 1) * GAMMA) % _WORD
    for shift, multiplier in MIX_ROUNDS:
        bits = (bits ^ bits >> shift) * multiplier % _WORD
    return bits - _WORD if bits >= _WORD // 2 else bits


def count_bits(mask: int) -> int:
    """How many of the 64 bits are set."""
    return (mask % _WORD).bit_count()


def lowest_bit(mask: int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    return (mask & -mask).bit_length() - 1 if mask else 64


def local(record: type[R]) -> R:
    """A zeroed record on the caller's stack. It may be passed down but never returned."""
    return record()


def local_ints(length: int) -> Array[int]:
    """Zeroed integers on the caller's stack, likewise. `length` must be a named constant."""
    return new_array(Int64, length)


def view_as(memory: Bytes, record: type[R]) -> R:
    """Read `memory` as a record."""
    shape = record.__shape__
    view: R = record_at(memory[: shape.dtype.itemsize]._address, shape, memory._owner)
    return view


def cells(record: Record) -> Array[int]:
    """A record whose numbers all have one type, as a flat array."""
    flat = record.__shape__.as_cells
    return array_at(record._address, flat.element, flat.length, record._owner)


def copy_into(target: Array[T], source: Array[T]) -> None:
    """Copy `source` over the start of `target`. They may overlap."""
    ctypes.memmove(target[: len(source)]._address, source._address, len(bytes_of(source)))


def same(left: Array[T], right: Array[T]) -> bool:
    """Whether two arrays hold the same bytes."""
    return as_numpy(left).tobytes() == as_numpy(right).tobytes()


def list_bits(items: Array[int], base: int, byte: int) -> None:
    """Write `base` + n for each bit n of the low `byte`, and filler up to BYTE_BITS ``Int32``s."""
    items[:BYTE_BITS].load(base + bit for bit in BIT_LISTS[byte % len(BIT_LISTS)])


def mark_stretch(flags: Array[Any], bits: int) -> None:
    """Set ``flags[n]`` to 1 for each of the low STRETCH `bits`. There must be that many flags."""
    flags = flags[:STRETCH]
    for bit in range(STRETCH):
        if bits >> bit & 1:
            flags[bit] = 1


def prefetch(items: Array[Any]) -> None:
    """Start to bring an array's first cache line nearer. It changes nothing."""


def yield_core() -> None:
    """Let any other thread have this core. What a kernel reads after this, it reads afresh."""
    time.sleep(0)


def scale_stretch(source: Array[int], target: Array[float], scale: float) -> None:
    """Write STRETCH ``Int16``s, times `scale` and clipped to [0, 1], as ``Float32``s."""
    products = (np.float32(max(value, 0)) * np.float32(scale) for value in source[:STRETCH])
    target[:STRETCH].load(min(float(product), 1.0) for product in products)


def dot(left: Array[float], right: Array[float]) -> float:
    """Of `left` and the start of `right`, both ``Float32``, summed in one order on every CPU.

    Whole vectors are added lane by lane, then the lanes by halves, and then what is left over.
    """
    products = as_numpy(left) * as_numpy(right[: len(left)])
    whole = len(products) - len(products) % VECTOR
    lanes = sum(products[:whole].reshape(-1, VECTOR), np.zeros(VECTOR, np.float32))
    while len(lanes) > 1:
        lanes = lanes[: len(lanes) // 2] + lanes[len(lanes) // 2 :]
    return float(sum(products[whole:], lanes[0]))


def add_rows(
    sums: Array[float],
    matrix: Array[float],
    stride: int,
    rows: Array[int],
    levels: Array[float],
    width: int,
) -> None:
    """For each of `rows` in turn, add its first `width` ``Float32``s times ``levels[row]``.

    The sums stay in registers meanwhile, so `width` must be a named constant.
    """
    target = as_numpy(sums[:width])
    for row in rows:
        target += as_numpy(matrix[row * stride : row * stride + width]) * np.float32(levels[row])


def nonzero(items: Array[Any]) -> int:
    """A bit for each of the first LANES numbers that is not zero. There must be that many."""
    return sum((items[lane] != 0) << lane for lane in range(LANES))


def unequal(left: Array[T], right: Array[T]) -> int:
    """Likewise, for each that differs between two arrays of one type."""
    return sum((left[lane] != right[lane]) << lane for lane in range(LANES))


def call(entry: int, *arguments: Any) -> int:
    """Call the `Kernel` whose address is `entry`. Nothing checks the arguments' types."""
    return INTERPRETED[entry](*arguments)
