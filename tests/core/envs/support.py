"""What the environment tests share. Expected values come from `State`, which no environment uses
to play."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import meeple_sim as ms
from tests.support import GAMES, player_counts

REWARDS = ["win", "score", "rank"]

every_game = pytest.mark.parametrize("name", GAMES)
every_reward = pytest.mark.parametrize("reward", REWARDS)
every_copier = pytest.mark.parametrize(
    "copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"]
)
smallest_and_largest = pytest.mark.parametrize("size", [min, max], ids=["smallest", "largest"])


def players_at(name, size):
    return size(player_counts(name))


def env_id(name):
    return f"{name}_sim:{name.capitalize()}-v{ms.load_game(name).version - 1}"


def make(name, **options):
    return gym.make(env_id(name), **options)


def make_vec(name, num_envs, **options):
    return gym.make_vec(env_id(name), num_envs, **options)


def pick(dice, masks):
    """A uniformly random legal action for a mask, or for each row of masks."""
    return ((dice.random(masks.shape) + 1) * masks).argmax(axis=-1)


def an_illegal(masks):
    assert not masks.all(axis=-1).any()
    return masks.argmin(axis=-1)


def mask_of(state, seat):
    mask = np.zeros(state.game.num_actions, np.int8)
    mask[state.legal_actions(seat)] = 1
    return mask


def results(state, reward):
    """What each seat's rewards must add up to."""
    if reward == "win":
        return state.win_shares()
    if reward == "score":
        return state.scores()
    ranks = state.ranks().tolist()
    if len(ranks) == 1:
        return np.ones(1)
    beaten = [sum(other > rank for other in ranks) + (ranks.count(rank) - 1) / 2 for rank in ranks]
    return np.array(beaten) / (len(ranks) - 1)


def assert_same(found, expected):
    """Equal in type, dtype and value, all the way down."""
    assert type(found) is type(expected)
    if isinstance(found, dict):
        assert found.keys() == expected.keys()
        for key in found:
            assert_same(found[key], expected[key])
    elif isinstance(found, list | tuple) or getattr(found, "dtype", None) == np.dtype(object):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(found, np.ndarray):
        assert found.dtype == expected.dtype
        assert np.array_equal(found, expected)
    else:
        assert found == expected
