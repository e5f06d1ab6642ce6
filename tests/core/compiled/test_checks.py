"""A checked kernel stops before it goes out of bounds, and names the lines that led there."""

import inspect
import linecache
import re
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import numpy as np
import pytest

from meeple_sim.compiled import Kernel, as_numpy, backend
from meeple_sim.errors import BoundsError
from meeple_sim.kit import Array, Int8, Record, has_bit, jit, offer

PRICES = (3, 5, 8)
GRID = np.arange(6).reshape(2, 3)
READ, WRITE, SLICE, STORE, COPY, SHIFT, TUPLE, NUMPY, OFFER, HAS_BIT = range(10)


class Purse(Record):
    before: Int8
    cards: Annotated[Array[Int8], 4]
    after: Int8
    pair: Annotated[Array[Int8], 2]


@jit
def slip(purse, kind, number):
    if kind == READ:
        return purse.cards[number]
    elif kind == WRITE:
        purse.cards[number] = 1
    elif kind == SLICE:
        return len(purse.cards[1:number])
    elif kind == STORE:
        purse.after = number
    elif kind == COPY:
        purse.pair = purse.cards[:number]
    elif kind == SHIFT:
        return 1 << number
    elif kind == TUPLE:
        return PRICES[number] + PRICES[-1]
    elif kind == NUMPY:
        return GRID[1, number]
    elif kind == OFFER:
        return offer(purse.cards, number, 7, True)
    elif kind == HAS_BIT:
        return int(has_bit(5, number))
    return 0


def entry(purse: Purse, kind: int, number: int) -> int:
    return slip(purse, kind, number)


CHECKED = Kernel(entry, checked=True)


def line_after(text):
    lines, first = inspect.getsourcelines(slip)
    return first + next(index for index, line in enumerate(lines) if text in line) + 1


@pytest.mark.parametrize(
    ("kind", "number", "cause"),
    [
        ("READ", -1, "index -1 is out of bounds for 4 items"),
        ("READ", 4, "index 4 is out of bounds for 4 items"),
        ("WRITE", -1, "index -1 is out of bounds for 4 items"),
        ("WRITE", 2**40, f"index {2**40} is out of bounds for 4 items"),
        ("SLICE", -1, "the slice 1:-1 is out of bounds for 4 items"),
        ("SLICE", 5, "the slice 1:5 is out of bounds for 4 items"),
        ("STORE", 128, "128 does not fit in int8"),
        ("COPY", 3, "the slice 0:3 is out of bounds for 2 items"),
        ("SHIFT", -1, "bit -1 is not from 0 to 63"),
        ("SHIFT", 64, "bit 64 is not from 0 to 63"),
        ("TUPLE", -1, "index -1 is out of bounds for 3 items"),
        ("NUMPY", -1, "index -1 is out of bounds for 3 items"),
        ("NUMPY", 3, "index 3 is out of bounds for 3 items"),
        ("OFFER", 4, "in its call of offer, index 4 is out of bounds for 4 items"),
        ("HAS_BIT", -1, "in its call of has_bit, bit -1 is not from 0 to 63"),
    ],
)
def test_a_fault_names_its_line_and_its_caller_and_changes_nothing(kind, number, cause):
    purse = Purse()
    with pytest.raises(BoundsError) as caught:
        CHECKED(purse, globals()[kind], number)
    first, _, caller, _ = str(caught.value).splitlines()
    assert first == f"{__file__}, line {line_after(f'== {kind}')}, in slip: {cause}."
    assert caller == f"called from {__file__}, line {entry.__code__.co_firstlineno + 1}, in entry"
    assert not any(as_numpy(purse).tobytes())


def test_within_bounds_it_agrees_with_python():
    for kind in range(HAS_BIT + 1):
        compiled = Purse(cards=[1, 2, 3, 4])
        plain = Purse(cards=[1, 2, 3, 4])
        assert CHECKED(compiled, kind, 2) == entry(plain, kind, 2)
        assert repr(compiled) == repr(plain)


def test_each_thread_gets_its_own_fault():
    def told(index):
        with pytest.raises(BoundsError) as caught:
            CHECKED(Purse(), READ, index)
        return re.findall(r"index (\d+)|(called)", str(caught.value))

    indices = range(4, 400)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(told, indices)) == [[(str(n), ""), ("", "called")] for n in indices]


CELL = """
@jit
def peek(purse, index):
{gap}    return purse.cards[index]

def entry(purse: Purse, index: int) -> int:
    return peek(purse, index)
"""


@pytest.fixture
def run_cell(monkeypatch, tmp_path):
    """Gives the `entry` of a notebook's cell, in a notebook that has just started."""
    monkeypatch.setenv("MEEPLE_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(backend.numba.config, "BOUNDSCHECK", None)
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)

    def run(name, source):
        monkeypatch.setattr(backend, "_loaded", {})
        notebook = types.ModuleType("notebook")
        vars(notebook).update(jit=jit, Purse=Purse)
        monkeypatch.setitem(sys.modules, "notebook", notebook)
        monkeypatch.setitem(linecache.cache, name, (0, None, source.splitlines(True), name))
        exec(compile(source, name, "exec"), vars(notebook))
        return notebook.entry

    return run


def test_cached_code_names_the_place_where_its_source_now_is(run_cell, tmp_path):
    def told(name, source):
        with pytest.raises(BoundsError, match=r"\n    return purse.cards\[index\]\n") as caught:
            Kernel(run_cell(name, source), checked=True)(Purse(), -1)
        return str(caught.value).partition(", in peek")[0], len(list(tmp_path.iterdir()))

    assert told("<cell 1>", CELL.format(gap="")) == ("<cell 1>, line 4", 1)
    assert told("<cell 2>", "\n\n" + CELL.format(gap="")) == ("<cell 2>, line 6", 1)
    assert told("<cell 3>", CELL.format(gap="    # a note\n")) == ("<cell 3>, line 5", 2)


@pytest.mark.parametrize("order", [(False, True), (True, False)])
def test_a_helper_is_checked_only_in_the_kernels_that_are(run_cell, order):
    function = run_cell("<cell>", CELL.format(gap="").replace("peek", f"peek_{order[0]}"))
    for checked in order:
        kernel = Kernel(function, checked=checked)
        if checked:
            with pytest.raises(BoundsError):
                kernel(Purse(before=9), -1)
        else:
            assert kernel(Purse(before=9), -1) == 9
