"""The render modes."""

from dataclasses import replace

import numpy as np
from pettingzoo.test import render_test

import meeple_sim as ms
from meeple_sim.engine.canvas import Canvas, Paint
from meeple_sim.engine.raster import rasterise
from meeple_sim.envs import aec_env, parallel_env
from meeple_sim.envs.rendering import picture
from tests.core.envs.support import assert_same, every_game, make, make_vec, pick
from tests.wager import WAGER


@every_game
def test_a_frame_is_a_picture_of_the_seats_board_and_keeps_its_size(name):
    env = make(name, render_mode="rgb_array", seat=1)
    dice = np.random.default_rng(0)
    env.reset(seed=0)
    first = env.render()
    while not env.step(pick(dice, env.action_masks()))[2]:
        pass
    last = env.render()
    assert first.shape == last.shape == (960, 1280, 3) and first.dtype == np.uint8
    assert not np.array_equal(first, last)
    assert np.ptp(last, axis=2).max() > 100  # in colour, which text is not
    env.reset(seed=0)
    possible = env.copy_state().determinize(1, seed=5)
    assert_same(first, np.array(rasterise(possible.position.draw(1), 1280, 960)))


def test_shapes_are_painted_where_the_canvas_has_them():
    canvas = Canvas(100)
    canvas.box(0, 0, 30, 30, Paint.RED)
    canvas.disc(50, 15, 10, Paint.BLUE)
    canvas.shape(85, 15, [(-10, 10), (10, 10), (0, -10)], Paint.GREEN)
    canvas.line((0, 40), (100, 40), stroke=Paint.ORANGE, weight=4, dashed=True)
    canvas.text(0, 94 - 6.5, "words")
    image = rasterise(canvas, 400, 200)  # twice the size, and 100 pixels in
    expected = {(15, 15): "RED", (50, 15): "BLUE", (41, 6): "PAPER", (85, 20): "GREEN"}
    expected |= {(2, 40): "ORANGE", (7, 40): "PAPER", (11, 40): "ORANGE"}
    for (x, y), paint in expected.items():
        assert "#" + bytes(image.getpixel((100 + 2 * x, 2 * y))).hex() == Paint[paint].value
    assert np.array(image)[161:191, 100:170].min() < 60


def test_a_game_with_no_picture_and_no_text_shows_its_observation():
    game = ms.load_game(replace(WAGER, describe=None, draw=None))
    text, frame = (aec_env(game, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(seed=0), frame.reset(seed=0)
    assert [line.partition(":")[0] for line in text.render().splitlines()] == list(
        game.observation_slices
    )
    assert_same(frame.render(), picture(text.render()))


def test_the_mode_for_people_prints_each_position(capsys):
    env = make("bombay", render_mode="human", seat=0)
    env.reset(seed=0)
    assert capsys.readouterr().out == env.copy_state().describe(0) + "\n\n"
    env.step(0)
    assert capsys.readouterr().out == env.copy_state().describe(0) + "\n\n"
    render_test(lambda **options: aec_env("bombay", **options))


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
