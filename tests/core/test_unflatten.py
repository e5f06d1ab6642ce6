"""Observations as named, shaped and labelled arrays."""

import copy
import dataclasses

import numpy as np
import pytest

import meeple_sim as ms
from meeple_sim.engine.features import unflatten
from meeple_sim.envs import vector_env
from meeple_sim.kit import Axis, Feature
from tests.support import GAMES, editions, legal, load_edition, play


def marked(parts, name, *index):
    """The labels of the cells that are set, along a feature's last axis."""
    *_, labels = parts.axes[name].values()
    return [labels[place] for place in np.flatnonzero(parts[name][index])]


@pytest.mark.parametrize("name", GAMES)
def test_every_cell_is_kept_and_every_axis_has_its_own_labels(name):
    for edition in editions(name):
        game = load_edition(name, edition)
        flat = np.arange(6 * game.observation_size).reshape(2, 3, -1)
        parts = game.unflatten(flat)
        assert list(parts) == list(game.observation_slices)
        assert (
            np.concatenate([each.reshape(2, 3, -1) for each in parts.values()], 2) == flat
        ).all()
        for feature, axes in parts.axes.items():
            assert parts[feature].shape == (2, 3, *(len(set(each)) for each in axes.values()))
            assert not any(axis.startswith("axis") for axis in axes)


def test_bombays_labels_follow_a_move():
    game = ms.load_game("bombay", 3)
    state = game.new_state()
    play(state, "move post7")
    parts = game.unflatten(state.observe(1))
    assert parts.axes["elephants"]["player"] == ("own", "+1", "+2")
    sites = [marked(parts, "elephants", row) for row in range(3)]
    assert sites == [
        ["start"],
        ["start"],
        ["post7"],
    ]
    assert marked(parts, "mover") == ["+2"]
    assert parts["sets_left"].shape == ()


def test_florences_labels_name_the_cards_that_may_be_discarded():
    game = ms.load_game("florence")
    state = game.new_state()
    parts = game.unflatten(state.observe(state.current_player))
    assert marked(parts, "step") == ["discarding"]
    assert {f"discard {card}" for card in marked(parts, "own_cards")} == set(legal(state))


def test_formaggios_labels_name_the_space_of_a_cheese():
    game = ms.load_game("formaggio")
    state = game.new_state()
    action = next(name for name in legal(state) if name.startswith("make "))
    play(state, action)
    assert marked(game.unflatten(state.observe(0)), "cheeses", 0) == [action.removeprefix("make ")]


def test_a_plain_length_is_numbered_and_an_axis_may_be_used_twice():
    towns = copy.deepcopy(Axis("town", "ab"))
    feature = dataclasses.replace(Feature("roads", (towns, towns, 1)), scale=2)
    axes = unflatten([feature], [0, 1, 2, 3]).axes
    assert axes == {"roads": {"town": ("a", "b"), "town_1": ("a", "b"), "axis_2": ("0",)}}


def test_an_environment_labels_the_rules_that_it_shows():
    env = vector_env("bombay", 2, observe_rules={"palaces": (1, 9)})
    parts = env.unflatten(env.reset(seed=0)[0])
    assert parts.axes["rules"] == {"key": ("palaces",)}
    assert parts["rules"].tolist() == [[0.5], [0.5]]


@pytest.mark.parametrize("wrong", [None, 0.5, [0.5], np.zeros((385, 2)), ["a"] * 385, [[0], []]])
def test_anything_else_is_refused(wrong):
    with pytest.raises(ms.MeepleError, match="numbers with a last axis of 385"):
        ms.load_game("bombay").unflatten(wrong)
