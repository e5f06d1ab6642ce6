"""Code that cannot be compiled gets a few lines: the place, the cause and a remedy."""

import dataclasses
import inspect
from typing import Annotated

import numpy as np
import pytest

import meeple_sim as ms
from meeple_sim import kit
from meeple_sim.compiled import Kernel
from meeple_sim.errors import CompileError
from meeple_sim.kit import Array, Int16, Record, jit
from tests import wager

PRICES = [1, 2, 3]


class Purse(Record):
    rupees: Int16
    cards: Annotated[Array[Int16], 4]


def unmarked(purse):
    return 1


@jit
def generator(purse):
    return sum(card for card in purse.cards)  # here


@jit
def calls_unmarked(purse):
    return unmarked(purse)  # here


@jit
def reads_misspelt(purse):
    return purse.rupes  # here


@jit
def writes_misspelt(purse):
    purse.rupes = 1  # here
    return 0


@jit
def no_return(purse):  # here
    purse.rupees += 1


@jit
def comprehension(purse):
    return len([card + 1 for card in purse.cards])  # here


@jit
def allocates(purse):
    return len(np.zeros(3))  # here


@jit
def sums(purse):
    return sum(purse.cards)  # here


@jit
def reads_a_list(purse):
    return PRICES[purse.rupees]  # here


@jit
def undefined(purse):
    return PRISES  # noqa: F821  # here


@jit
def misspelt_helper(purse):
    return kit.totl(purse.cards)  # here


@jit
def too_few(purse):
    return kit.has_bit(purse.rupees)  # here


@jit
def wrong_argument(purse):
    return kit.total(purse.rupees)  # here


@jit
def float_index(purse):
    return purse.cards[purse.rupees / 2]  # here


@jit
def copies_unlike(purse):
    kit.copy_into(kit.local_ints(4), purse.cards)  # here
    return 0


@jit
def recurses(purse):
    return recurses(purse) if purse.rupees else 0  # here


@jit
def imports(purse):
    import math  # here

    return math.floor(1.5)


def marked_line(function):
    lines, first = inspect.getsourcelines(function)
    return next((first + at, line.strip()) for at, line in enumerate(lines) if "# here" in line)


def assert_blames(error, function, words):
    number, source = marked_line(function)
    place, shown, remedy = str(error).splitlines()
    assert place.startswith(f"{__file__}, line {number}, in {function.__name__}: ")
    assert shown.strip() == source
    assert all(word in place + remedy for word in words)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (generator, ["a generator expression", "'for' loop"]),
        (calls_unmarked, ["unmarked is not marked @jit", "Write @jit"]),
        (reads_misspelt, ["Purse has no field 'rupes'", "the nearest is 'rupees'"]),
        (no_return, ["without returning a value", "Write a 'return'"]),
        *(
            pytest.param(*each, marks=pytest.mark.extras)
            for each in [
                (writes_misspelt, ["Purse has no field 'rupes'"]),
                (comprehension, ["cannot make a list", "local_ints"]),
                (allocates, ["a NumPy array", "local_ints"]),
                (sums, ["kit.total"]),
                (reads_a_list, ["PRICES is a list", "tuple"]),
                (undefined, ["PRISES is not defined"]),
                (misspelt_helper, ["the nearest is 'total'"]),
                (too_few, ["argument: 'bit'", "has_bit(mask, bit)"]),
                (wrong_argument, ["total(items)"]),
                (float_index, ["//"]),
                (copies_unlike, ["two arrays of one type"]),
                (recurses, ["cannot recurse"]),
                (imports, ["cannot import"]),
            ]
        ),
    ],
)
def test_a_fault_deep_in_a_kernel_is_traced_to_its_line(function, words, caplog):
    @jit
    def between(purse):
        return function(purse)

    def entry(purse: Purse) -> int:
        return between(purse)

    with pytest.raises(CompileError) as caught:
        Kernel(entry)(Purse())
    assert_blames(caught.value, function, words)
    assert "Not caching" not in caplog.text


def plain_reset(rules, state, key):  # here
    state.coin = 0


@jit
def short_reset(rules, state):  # here
    state.coin = 0


@jit
def silent_to_move(rules, state):  # here
    state.coin = 0


@pytest.mark.parametrize(
    ("field", "function", "words"),
    [
        ("reset", plain_reset, ["plain_reset is not marked @jit"]),
        ("reset", short_reset, ["it takes (rules, state), and is called with (Rules, State, int)"]),
        ("to_move", silent_to_move, ["without returning a value"]),
    ],
)
def test_a_fault_in_a_definition_is_never_laid_on_the_core(field, function, words):
    game = ms.load_game(dataclasses.replace(wager.WAGER, **{field: function}))
    with pytest.raises(CompileError) as caught:
        _ = game.kernels[field].address
    assert_blames(caught.value, function, words)
