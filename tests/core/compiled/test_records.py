"""Records read alike in Python and in kernels, and checked builds catch what C would not."""

import gc
import pickle
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meeple_sim.compiled import (
    LANES,
    Array,
    Bool,
    Float32,
    Int8,
    Int16,
    Int32,
    Record,
    UInt8,
    add_rows,
    array_of,
    as_numpy,
    copy_into,
    count_bits,
    dot,
    dtype_of,
    jit,
    kernel,
    local,
    local_ints,
    lowest_bit,
    new_array,
    nonzero,
    same,
    unequal,
)
from meeple_sim.engine.arrays import SPARE_SLOTS, mark, offer_each
from tests.support import run_python


class Piece(Record):
    height: Int8
    marks: Annotated[Array[UInt8], 3]
    crowned: Bool


class Board(Record):
    pieces: Annotated[Array[Piece], 2]
    grid: Annotated[Array[Array[Int16]], 2, 3]
    weight: Float32
    log: Array[Int32]


SPARE = 4


@jit
def rearrange(board):
    first = board.pieces[0]
    second = board.pieces[1]
    below_zero = first.marks[0] - first.marks[1]  # would wrap if it stayed unsigned
    board.grid[1][2] = first.height * first.height  # would overflow if it stayed 8 bits wide
    spare = local(Piece)
    spare.marks = first.marks
    spare.crowned = not second.crowned
    board.pieces[1] = spare
    board.weight += 0.5
    numbers = local_ints(SPARE)
    for index, number in enumerate(first.marks[1:]):
        numbers[index] = number
    board.log[0] = count_bits(numbers[0])
    board.log[1] = lowest_bit(numbers[1])
    copy_into(board.log[1:], board.log[:2])
    return below_zero + numbers[SPARE - 1]


@kernel
def compiled_rearrange(board: Board) -> int:
    return rearrange(board)


@pytest.mark.parametrize("run", [rearrange, compiled_rearrange])
def test_python_and_kernels_agree(run):
    board = Board(pieces=[Piece(height=-100, marks=[1, 7, 16])], log=new_array(Int32, 3))
    assert run(board) == -6
    assert as_numpy(board)["grid"].tolist() == [[0, 0, 0], [0, 0, 10_000]]
    assert repr(board.pieces[1]) == "Piece(height=0, marks=[1, 7, 16], crowned=True)"
    assert (board.weight, list(board.log)) == (0.5, [3, 3, 4])


def test_a_record_is_a_numpy_structured_record():
    expected = np.dtype([("height", "i1"), ("marks", "u1", (3,)), ("crowned", "?")])
    assert dtype_of(Piece) == expected


def test_python_views_refuse_what_a_kernel_would_corrupt():
    board = Board()
    for index in (-1, 2):
        with pytest.raises(IndexError):
            board.pieces[index]
    with pytest.raises(IndexError):
        board.grid[0][:4]
    with pytest.raises(OverflowError):
        board.pieces[0].height = 128
    with pytest.raises(AttributeError):
        board.wieght = 1
    with pytest.raises(TypeError):
        board.log = new_array(Int16, 3)
    with pytest.raises(TypeError):
        pickle.dumps(board)


def test_a_view_keeps_its_memory_alive():
    board = Board(log=array_of(Int32, range(1000)))
    log = board.log
    board.log = new_array(Int32, 1)
    del board
    flat = as_numpy(array_of(Int32, range(1000)))
    gc.collect()
    litter = [array_of(Int32, [-1] * 1000) for _ in range(20)]
    assert list(log) == flat.tolist() == list(range(1000)) != list(litter[0])


OVERRUN = """
from meeple_sim.compiled import Array, Int8, call, kernel, new_array
from meeple_sim.errors import BoundsError

@kernel
def store(cells: Array[Int8], index: int, value: int) -> int:
    cells[index] = value
    return 0

@kernel
def by_address(entry: int, cells: Array[Int8], index: int, value: int) -> int:
    return call(entry, cells, index, value)

for index, value in ((0, 1), (4, 1), (-1, 1), (0, 128)):
    try:
        print(by_address(store.address, new_array(Int8, 6)[1:5], index, value))
    except (BoundsError, IndexError, OverflowError) as error:
        print(type(error).__name__)
"""


def test_bounds_checks_raise_through_an_entry_even_with_a_warm_cache(tmp_path):
    def outcomes(**mode):
        modes = {"NUMBA_BOUNDSCHECK": 0, "NUMBA_DISABLE_JIT": 0, **mode}
        return run_python("-c", OVERRUN, MEEPLE_CACHE_DIR=tmp_path, **modes)[0].split()

    assert outcomes() == ["0"] * 4
    assert outcomes(NUMBA_BOUNDSCHECK=1) == ["0", *["BoundsError"] * 3]
    assert outcomes(NUMBA_DISABLE_JIT=1) == ["0", "IndexError", "IndexError", "OverflowError"]


@kernel
def _listed(actions: Array[Int32], count: int, members: int) -> int:
    return offer_each(actions, count, 100, members)


@given(members=st.integers(0, 2**63 - 1), count=st.integers(0, 5))
def test_offer_each_lists_the_bits_in_order_and_stays_within_the_spare_slots(members, count):
    expected = [100 + bit for bit in range(63) if members >> bit & 1]
    for offer in (_listed, _listed.function):
        actions = array_of(Int32, [-1] * (count + len(expected) + SPARE_SLOTS + 1))
        assert offer(actions, count, members) == count + len(expected)
        assert list(actions[: count + len(expected)]) == [-1] * count + expected
        assert actions[len(actions) - 1] == -1


@kernel
def _lanes(
    small: Array[UInt8], left: Array[Float32], right: Array[Float32], out: Array[int]
) -> int:
    out[0] = nonzero(small[1:])
    out[1] = nonzero(left)
    out[2] = unequal(left, right)
    return int(dot(left[:37], right))


@given(values=st.lists(st.sampled_from([0, 1, 255]), min_size=80, max_size=80))
def test_vector_operations_match_their_definitions(values):
    left, right = values[:40], values[40:]
    flags = [left[1:], left, [a != b for a, b in zip(left, right, strict=True)]]
    for run in (_lanes, _lanes.function):
        out = new_array(int, 3)
        found = run(array_of(UInt8, left), array_of(Float32, left), array_of(Float32, right), out)
        assert found == sum(a * b for a, b in zip(left[:37], right, strict=False))
        assert list(out) == [
            sum(bool(on) << lane for lane, on in enumerate(each[:32])) for each in flags
        ]


@kernel
def _sums(sums: Array[Float32], matrix: Array[Float32], rows: Array[Int32]) -> int:
    add_rows(sums, matrix, 40, rows, matrix, LANES)
    sums[LANES] = dot(matrix[:77], matrix[100:])
    return same(rows[:1], rows[1:2]) + 2 * same(rows[:1], rows[2:]) + 4 * same(rows[:1], rows[:2])


def test_sums_of_floats_round_alike_compiled_and_in_python():
    matrix = np.random.default_rng(0).normal(size=(5, 40)).astype(np.float32)
    flat = matrix.ravel()
    rows = [3, 1, 3]
    found = []
    for run in (_sums, _sums.function):
        sums = new_array(Float32, LANES + 1)
        assert run(sums, array_of(Float32, flat.tolist()), array_of(Int32, rows)) == 2
        found.append(list(sums))
    assert found[0] == found[1]
    expected = [*flat[rows] @ matrix[rows, :LANES], flat[:77] @ flat[100:177]]
    assert found[0] == pytest.approx(expected, abs=1e-5)


@kernel
def marking(flags: Array[Int16], members: int) -> int:
    mark(flags, members)
    return 0


@given(st.integers(1, 80), st.integers(-(2**63), 2**63 - 1))
def test_mark_sets_a_flag_for_each_bit_and_leaves_the_others(length, members):
    members &= (1 << length) - 1 if length < 64 else -1
    for each in (marking, marking.function) if members >= 0 else (marking,):
        flags = array_of(Int16, [7] * (length + 16))
        each(flags[:length], members)
        expected = [1 if bit < 64 and members >> bit & 1 else 7 for bit in range(length + 16)]
        assert list(flags) == expected
