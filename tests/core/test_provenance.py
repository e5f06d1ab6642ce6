"""A stored digest changes with its user's code, and with nothing of ours."""

import dataclasses
import sys
import types
from typing import Annotated

import pytest

import meeple_sim as ms
from bombay_sim import palaces
from meeple_sim.kit import Int32, Record, Statistic
from meeple_sim.provenance import GameCode, code_of, was_edited
from tests.wager import WAGER

HOUSE_RULE = """
from bombay_sim.palaces import collect_toll
from meeple_sim.kit import jit, variant

@jit
def twice(rules, state, mover, site):
    for _ in range(2):
        collect_toll(rules, state, mover, site)

GAME = variant("bombay", "twice", {collect_toll: twice})
"""

# Every function that a digest covers, each unlike the others, in a definition of release 0.1.
OWN_GAME = """
import dataclasses
from meeple_sim.kit import Feature, Layout, jit
from tests.wager import WAGER

def numbered(number):
    return jit(lambda *_: number)

NAMES = '''annotate apply assess count_hands determinize give heuristic label legal_actions measure
observe reset round score_parts tie_break to_move'''.split()

def prepare(config, players, rules):
    return Layout(["pass"], [Feature("phase")], 1)

functions = {name: numbered(number) for number, name in enumerate(NAMES)}
GAME = dataclasses.replace(WAGER, prepare=prepare, **functions)
"""


def code_in(source):
    module = types.ModuleType("mine")
    exec(source, vars(module))
    return code_of(ms.load_game(module.GAME))


@pytest.fixture(autouse=True)
def nothing_is_left_supplied(monkeypatch):
    monkeypatch.setattr("meeple_sim.engine.finding._supplied", {})


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="a digest covers one Python's bytecode")
@pytest.mark.parametrize(
    ("source", "released"),
    [
        (OWN_GAME, "b286ce12600b4d5e"),
        (HOUSE_RULE, "e2ea252f343c247d"),
    ],
    ids=["own game", "house rule"],
)
def test_what_the_last_release_stored_is_not_taken_for_edited(source, released):
    assert not was_edited(GameCode(address="", digest=released), code_in(source))


def test_a_refactor_of_the_parent_is_no_edit_of_a_house_rule(monkeypatch):
    def collect_toll(rules, state, mover, site):
        """Written another way."""

    stored = code_in(HOUSE_RULE)
    monkeypatch.setattr(palaces.collect_toll, "__code__", collect_toll.__code__)
    assert not was_edited(stored, code_in(HOUSE_RULE))
    assert was_edited(stored, code_in(HOUSE_RULE.replace("range(2)", "range(3)")))


def test_an_edit_of_a_statistics_levels_is_noticed():
    def code_with(declared):
        class Statistics(Record):
            coin: Annotated[Int32, declared]

        return code_of(ms.load_game(dataclasses.replace(WAGER, statistics=Statistics)))

    for declare in (lambda it: Statistic(levels=it), lambda it: lambda _: Statistic(levels=it)):
        stored = code_with(declare(["heads", "tails"]))
        assert not was_edited(stored, code_with(declare(["heads", "tails"])))
        assert was_edited(stored, code_with(declare(["tails", "heads"])))
