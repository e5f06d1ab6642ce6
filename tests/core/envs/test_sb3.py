"""Stable-Baselines3 and sb3-contrib."""

import functools

import numpy as np
import pytest

import meeple_sim as ms
from meeple_sim.envs import sb3_vec_env
from tests.core.envs.support import (
    an_illegal,
    assert_same,
    every_copier,
    every_game,
    make,
    pick,
    players_at,
    smallest_and_largest,
)

pytestmark = pytest.mark.extras


@every_game
@smallest_and_largest
@pytest.mark.filterwarnings("error::UserWarning")
def test_its_checker_passes(name, size):
    from stable_baselines3.common.env_checker import check_env

    env = make(name, players=players_at(name, size), render_mode="ansi")
    env.action_space.seed(0)
    check_env(env, skip_render_check=False)


@every_game
def test_the_adapter_matches_dummy_vec_env_step_for_step(name):
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import DummyVecEnv

    ours = sb3_vec_env(name, 3, reward="score")
    theirs = DummyVecEnv([lambda: make(name, reward="score")] * 3)
    assert ours.seed(4) == theirs.seed(4)
    assert_same(ours.reset(), theirs.reset())
    dice = np.random.default_rng(0)
    endings = np.zeros(3, int)
    while endings.min() < 2:
        masks = get_action_masks(ours)
        assert_same(masks, get_action_masks(theirs))
        actions = pick(dice, masks)
        if dice.random() < 0.1:
            actions[0] = an_illegal(masks[0])
        step = ours.step(actions)
        assert_same(step, theirs.step(actions))
        assert_same(ours.reset_infos, theirs.reset_infos)
        endings += step[2]
    assert_same(ours.reset(), theirs.reset())
    assert ours.get_attr("action_space", [0, 2]) == theirs.get_attr("action_space", [0, 2])
    states = [env.env_method("copy_state", indices=1)[0].to_dict() for env in (ours, theirs)]
    assert states[0] == states[1]


@every_copier
def test_a_copy_of_the_adapter_goes_on_alike(copier):
    env = sb3_vec_env("bombay", 2)
    env.seed(0)
    env.reset()
    env.step(np.zeros(2, int))
    assert_same(*(each.step(np.zeros(2, int)) for each in (copier(env), env)))


def test_the_adapter_tiles_its_frames_and_refuses_what_it_cannot_do():
    env = sb3_vec_env("bombay", 2, render_mode="rgb_array")
    env.seed(0)
    env.reset()
    assert env.render().shape == (2 * 960, 1280, 3)
    assert not env.has_attr("goal")
    with pytest.raises(AttributeError, match="cannot be called on one game"):
        env.env_method("reset")
    with pytest.raises(ms.MeepleError, match="cannot set reward"):
        env.set_attr("reward", "score")
    with pytest.raises(ms.MeepleError, match="self_play does not apply"):
        sb3_vec_env("bombay", self_play=True)


@every_game
def test_maskable_ppo_gets_its_masks_from_subprocesses(name):
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import SubprocVecEnv

    torch.set_num_threads(1)
    # One unmasked action would raise in its worker, and so fail the training.
    new_env = functools.partial(make, name, illegal="raise")
    env = SubprocVecEnv([lambda: Monitor(new_env())] * 2, start_method="fork")
    try:
        model = MaskablePPO("MlpPolicy", env, n_steps=192, n_epochs=1, seed=0).learn(384)
    finally:
        env.close()
    assert len(model.ep_info_buffer) >= 2


def test_options_for_a_reset_are_refused_and_not_ignored():
    env = sb3_vec_env("bombay", 2)
    env.set_options([{}, {"seat": 1}])
    with pytest.raises(ms.MeepleError, match="'seat'"):
        env.reset()
