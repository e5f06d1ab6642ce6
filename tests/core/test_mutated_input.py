"""Spoilt rules and saves give one clean line or a valid game, never a crash."""

import functools
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meeple_sim as ms
from experiments import simulate
from tests.mutations import mutations
from tests.support import GAMES, moves

shipped = functools.cache(ms.load_game)


def load_or_none(load):
    try:
        return load()
    except ms.MeepleError as error:
        assert "\n" not in str(error)
        return None


def assert_playable(game):
    wins = simulate(game, "heuristic", 2, threads=1, record=True).results.win
    assert wins.sum() == pytest.approx(2)
    state = game.new_state()
    assert state.observe(0).max() <= 1
    assert game.state_from_dict(state.to_dict()).describe(0)


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=150)
@given(data=st.data())
def test_mutated_rules(name, data):
    rules = data.draw(mutations(shipped(name).rules))
    if game := load_or_none(lambda: ms.load_game(name, rules=rules)):
        assert_playable(game)


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=60)
@given(where=st.floats(0, 1), cut=st.integers(0, 30), junk=st.binary(max_size=3))
def test_mutated_rules_files(name, where, cut, junk, tmp_path_factory):
    content = shipped(name).definition.rules_file.read_bytes()
    path = tmp_path_factory.mktemp("r") / "r.toml"
    at = int(where * len(content))
    path.write_bytes(content[:at] + junk + content[at + cut :])
    if game := load_or_none(lambda: ms.load_game(name, rules=path)):
        assert_playable(game)


@functools.cache
def saved_midway(name):
    state = shipped(name).new_state()
    list(itertools.islice(moves(state), 70))
    return state.to_dict()


@pytest.mark.parametrize("name", GAMES)
@settings(max_examples=100)
@given(data=st.data())
def test_mutated_saves(name, data):
    saved = data.draw(mutations(saved_midway(name)))
    if state := load_or_none(lambda: shipped(name).state_from_dict(saved)):
        list(moves(state))
        assert state.win_shares().sum() == pytest.approx(1)
