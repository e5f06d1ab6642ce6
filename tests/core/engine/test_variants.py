"""House rules: every caller in a variant sees the replacement, and nothing else changes."""

import copy
import dataclasses
import functools
import pickle

import pytest

import meeple_sim as ms
from bombay_sim import market, palaces, turn
from bombay_sim.records import Rules, State
from meeple_sim import kit
from meeple_sim.compiled.references import reached_from
from meeple_sim.engine.rewriting import rewritten
from meeple_sim.engine.setup import find_game
from meeple_sim.kit import jit, variant
from tests import wager
from tests.support import GAMES, play, run_python


@jit
def only_seat_one_wins(rules, state, seat, score):
    wager.score_parts(rules, state, seat, score)
    score.points += 100 * (seat == 1)


RIGGED = variant(wager.WAGER, "rigged", {wager.score_parts: only_seat_one_wins})


def scores(game, *actions):
    return play(ms.load_game(game).new_state(), *actions).scores().tolist()


def test_it_may_call_the_original_and_leaves_the_parent_alone():
    assert scores(RIGGED, "defer", "crown 2") == [0, 100, 10]
    assert scores(wager.WAGER, "defer", "crown 2") == [0, 0, 10]
    game = ms.load_game(f"{__name__}:RIGGED", overrides={"odds": 4})
    assert (game.name, game.title, game.rule_changes) == ("rigged", "Wager (rigged)", {"odds": 4})
    assert game.house_rules == {"tests.wager.score_parts": f"{__name__}.only_seat_one_wins"}


def test_only_the_kernels_that_reach_it_are_new():
    ours, theirs = (ms.load_game(each).kernels for each in (RIGGED, wager.WAGER))
    new = {name for name in ours if ours[name].code_digest != theirs[name].code_digest}
    assert new == {"standings", "assess"}


def test_it_plays_without_jit():
    code = f"import {__name__} as m; print(m.scores(m.RIGGED, 'share'))"
    assert run_python("-c", code, NUMBA_DISABLE_JIT=1)[0] == "[0, 100, 0]\n"


def jit_fields(definition):
    values = definition.parts.values()
    return [value for value in values if getattr(value, "__meeple_jit__", False)]


@pytest.mark.parametrize("name", GAMES)
def test_every_compiled_caller_sees_it_in_every_game(name):
    """The games call these two from many places, through modules and closures."""

    @jit
    def other_below(key: int, limit: int) -> int:
        return 0

    @jit
    def other_bit(mask: int, bit: int) -> bool:
        return False

    parent = find_game(name)
    replaced = {kit.below: other_below, kit.has_bit: other_bit}
    made = variant(parent, "other", replaced)
    for old, new in zip(jit_fields(parent), jit_fields(made), strict=True):
        before, after = reached_from(old), reached_from(new)
        assert [replaced.get(each, each).__code__ for each in before if each in replaced] == [
            each.__code__ for each in after if each in replaced.values()
        ]
        assert not replaced.keys() & after
        assert (new is old) == (not replaced.keys() & before)


def test_plain_python_sees_it():
    @jit
    def never(state: State, colour: int) -> bool:
        return False

    made = variant("bombay", "bare", {market.can_take: never})
    game = ms.load_game("bombay")
    record = game.new_state().record
    record.must_take = True
    game.definition.check_state(game.rules_record, record)
    with pytest.raises(ms.MeepleError, match="no bale can be taken"):
        made.check_state(game.rules_record, record)


def rule():
    return "old"


@functools.cache
def cached():
    return rule()


class Base:
    def told(self):
        return rule()

    @functools.cached_property
    def kept(self):
        return cached()


@dataclasses.dataclass(frozen=True)
class Holder:
    function: object


class Teller(Base):
    def told(self):
        return super().told() + "!"

    @property
    def all(self):
        return [self.told(), self.kept, Teller.plain(), *(each() for each in TABLE["rules"])]

    @staticmethod
    def plain(function=rule):
        return function() + HELD.function()


HELD = Holder(rule)
TABLE = {"rules": (functools.partial(rule), Base().told)}


def test_it_reaches_through_classes_tables_and_wrappers():
    assert Teller().all == ["old!", "old", "oldold", "old", "old"]
    (teller,), _ = rewritten([Teller], {rule: lambda: "new"}, "test")
    assert teller().all == ["new!", "new", "newnew", "new", "new"]
    assert Teller().all == ["old!", "old", "oldold", "old", "old"]


def test_a_replacement_that_calls_a_caller_of_its_original_does_not_recurse():
    (function,), _ = rewritten([cached], {rule: lambda: f"new, was {Base().told()}"}, "test")
    assert function() == "new, was old"


def test_a_variant_of_a_variant_keeps_both_rules():
    @jit
    def always_heads(rules, state, key):
        state.coin = 0

    both = variant(RIGGED, "both", {wager.reset: always_heads})
    assert [each.name for each in both.lineage] == ["both", "rigged", "wager"]
    assert (both.reset, both.score_parts) == (always_heads, only_seat_one_wins)


@jit
def too_few(rules, state, site):
    pass


@jit
def swapped(state, rules, mover, site):
    pass


@jit
def other_types(first: State, second: Rules, mover: int, site: int) -> None:
    pass


def unmarked(rules, state, mover, site):
    pass


@jit
def fitting(rules, state, mover, site):
    pass


@jit
def sometimes(rules, state):
    if state.set < rules.sets:
        return 1


TAKES = r"must take \(rules: Rules, state: State, mover: int, site: int\), as collect_toll does"


@pytest.mark.parametrize(
    ("name", "replacements", "message"),
    [
        ("mine", {palaces.collect_toll: too_few}, rf"too_few \(.*py, line \d+\) {TAKES}, not"),
        ("mine", {palaces.collect_toll: swapped}, TAKES),
        ("mine", {palaces.collect_toll: other_types}, TAKES),
        ("mine", {palaces.collect_toll: unmarked}, "must be marked @jit"),
        ("mine", {turn.to_move: sometimes}, "must return a value on every path"),
        ("mine", {wager.observe: fitting}, "bombay never calls tests.wager.observe"),
        ("mine", {"collect_toll": fitting}, "import the function to replace"),
        ("mine", {palaces.collect_toll: 3}, "must be replaced by a function, not 3"),
        ("mine", {fitting: fitting}, "replaced by itself"),
        ("mine", {}, "give it a dict"),
        ("bombay", {palaces.collect_toll: fitting}, "needs a name of its own"),
        ("My Game", {palaces.collect_toll: fitting}, "lower-case letters"),
        ("florence", {palaces.collect_toll: fitting}, "an installed game is called 'florence'"),
    ],
)
def test_a_misfit_gets_one_line(name, replacements, message):
    with pytest.raises(ms.MeepleError, match=message) as caught:
        ms.load_game(variant("bombay", name, replacements))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("no_such_module:GAME", "there is no module 'no_such_module'"),
        (f"{__name__}:RIGED", "the nearest is 'RIGGED'"),
        (f"{__name__}:TAKES", "is no GameDefinition"),
        ("mine.py", "named as my_module:MY_GAME"),
        ("mine:", "named as my_module:MY_GAME"),
    ],
)
def test_a_game_that_is_not_there_gets_one_line(source, message):
    with pytest.raises(ms.MeepleError, match=message):
        ms.load_game(source)


@pytest.mark.extras
def test_it_survives_pickling_whether_a_module_holds_it_or_not():
    loose = variant(wager.WAGER, "loose", {wager.score_parts: only_seat_one_wins})
    states = [ms.load_game(each).new_state() for each in (RIGGED, f"{__name__}:RIGGED", loose)]
    for state in states:
        assert pickle.loads(pickle.dumps(state)).game == state.game == copy.deepcopy(state).game
    code = "import pickle, sys; print([each.scores().tolist() for each in pickle.loads({!r})])"
    assert run_python("-c", code.format(pickle.dumps(states)))[0] == f"{[[0, 100, 0]] * 3}\n"


def test_a_saved_state_is_not_taken_for_the_parents():
    saved = ms.load_game(RIGGED).new_state().to_dict()
    with pytest.raises(ms.MeepleError, match=f"of 'rigged', not wager; .* {__name__}:RIGGED as"):
        ms.load_game(wager.WAGER).state_from_dict(saved)
