"""Each game's page on house rules: its public functions, and its worked example."""

import importlib
import re
from types import FunctionType

import pytest

import meeple_sim as ms
from meeple_sim.engine.rewriting import rewritten
from meeple_sim.engine.setup import find_game
from meeple_sim.kit import Counter, Named, jit, variant
from tests.support import GAMES, ROOT, run_python


@pytest.mark.parametrize("name", GAMES)
def test_the_worked_example_plays_as_it_says(name):
    """As Python, since a house rule compiles its whole game again."""
    run_python("-c", f"from tests.house_examples import {name}; {name}()", NUMBA_DISABLE_JIT=1)


@pytest.mark.parametrize("name", GAMES)
def test_the_page_lists_the_public_functions_and_the_game_calls_each(name):
    module = importlib.import_module(f"{name}_sim.house_rules")
    public = [getattr(module, each) for each in module.__all__]
    functions = [each for each in public if isinstance(each, FunctionType)]
    page = (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")
    part = page.partition("\n## House rules")[2].partition("\n## ")[0]
    listed = dict(re.findall(r"^\| `(\w+)\((.*?)\)`", part, re.MULTILINE))
    assert listed == {
        each.__name__: ", ".join(each.__code__.co_varnames[: each.__code__.co_argcount])
        for each in functions
    }
    definition = find_game(name)
    for kind in definition.names(ms.load_game(name).config):
        assert f"`{kind}`" in part
    for function in functions:
        assert rewritten(list(definition.parts.values()), {function: function}, "test")[1]


@jit
def nothing(rules, state, key):
    pass


def test_a_misspelt_site_is_refused_with_the_nearest():
    made = variant(
        "bombay", "x", {find_game("bombay").reset: nothing}, names={"x": Named("site", "nagpor")}
    )
    with pytest.raises(ms.RulesError, match="no site 'nagpor'; the nearest is 'nagpur'"):
        ms.load_game(made)


def test_seats_that_move_together_share_no_counter():
    with pytest.raises(ms.MeepleError, match="pot must be per_seat"):
        variant(
            "formaggio", "x", {find_game("formaggio").reset: nothing}, counters={"pot": Counter(1)}
        )
