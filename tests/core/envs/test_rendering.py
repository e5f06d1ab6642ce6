"""The two render modes."""

import numpy as np

from meeple_sim.envs import aec_env, parallel_env
from meeple_sim.envs.rendering import picture
from tests.core.envs.support import assert_same, every_game, make, make_vec, pick


@every_game
def test_a_frame_is_a_picture_of_the_seats_text_and_keeps_its_size(name):
    env, dice = make(name, render_mode="rgb_array", seat=1), np.random.default_rng(0)
    env.reset(seed=0)
    first = env.render()
    while not env.step(pick(dice, env.action_masks()))[2]:
        pass
    last = env.render()
    assert first.shape == last.shape == (960, 1280, 3) and first.dtype == np.uint8
    assert not np.array_equal(first, last)
    assert_same(last, picture(env.copy_state().describe(1)))


def test_the_end_of_a_long_or_wide_text_is_still_drawn():
    for text in ("line\n" * 120, "wide " * 3000):
        assert not np.array_equal(picture(text + "A"), picture(text + "B"))


@every_game
def test_the_other_forms_show_the_seat_that_is_to_move(name):
    for env in (aec_env(name, render_mode="ansi"), parallel_env(name, render_mode="ansi")):
        env.reset(seed=0)
        assert env.render() == env.game.new_state(seed=0).describe(0)
    env = make_vec(name, 3, render_mode="ansi")
    seats = env.reset(seed=0)[1]["seat"]
    assert env.render() == tuple(env.copy_state(n).describe(seats[n]) for n in range(3))


def test_without_a_mode_nothing_is_drawn():
    env = make("bombay")
    env.reset(seed=0)
    assert env.render() is None
