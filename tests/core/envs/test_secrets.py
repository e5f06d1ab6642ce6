"""Nothing that a seat is handed shows what it cannot know."""

import copy
import dataclasses

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from meeple_sim.envs import aec_env, parallel_env, vector_env
from tests.core.envs.support import assert_same, every_game, make, pick
from tests.support import GAMES

SIMULTANEOUS = [name for name in GAMES if ms.load_game(name).definition.simultaneous]


@every_game
def test_the_learners_view_is_the_same_whatever_the_secrets(name):
    env = make(name, render_mode="ansi", opponents="heuristic")
    dice = np.random.default_rng(0)
    observation, info = env.reset(seed=0)
    seat = info["seat"]
    ended = False
    while not ended:
        assert info.keys() == {"action_mask", "seat", "illegal_action"}
        sample = env.copy_state().determinize(seat, seed=1)
        assert_same(observation, sample.observe(seat))
        assert np.flatnonzero(info["action_mask"]).tolist() == sample.legal_actions(seat)
        assert env.render() == sample.describe(seat)
        observation, _, ended, _, info = env.step(pick(dice, info["action_mask"]))


@pytest.mark.parametrize("name", SIMULTANEOUS)
def test_the_learner_moves_before_its_opponents_in_a_simultaneous_turn(name):
    env = make(name, seat=3)
    dice = np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(20):
        assert env.copy_state().to_move == (0, 1, 2, 3)
        env.step(pick(dice, env.action_masks()))


@every_game
def test_what_a_seat_has_been_paid_follows_from_what_it_knows(name):
    env = vector_env(name, self_play=True, reward="score")
    agent = make_agent("heuristic", env.game)
    for seed in range(2):
        env.reset(seed=seed)
        paid = np.zeros(env.game.players)
        state = env.copy_state(0)
        while not state.is_terminal:
            paid += env.step([agent.act(state)])[-1]["rewards"][0]
            state = env.copy_state(0)
            for seat, total in enumerate(paid):
                assert total == state.determinize(seat, seed).scores()[seat]


@pytest.mark.parametrize("name", SIMULTANEOUS)
def test_in_turn_a_later_seat_cannot_tell_what_an_earlier_one_did(name):
    env = aec_env(name, reward="score", render_mode="ansi")
    env.reset(seed=0)
    views = []
    positions = set()
    for seed in range(6):
        branch = copy.deepcopy(env)
        dice = np.random.default_rng(seed)
        while branch.agent_selection == "player_0":
            branch.step(pick(dice, branch.last()[0]["action_mask"]))
        views.append((branch.last(), branch.render()))
        positions.add(branch.copy_state().describe())
        assert_same(views[-1], views[0])
    assert len(positions) > 1


@pytest.mark.parametrize("name", SIMULTANEOUS)
def test_together_a_seat_that_waits_cannot_tell_how_many_moves_its_rivals_make(name):
    waits = []
    counts = set()
    for seed in range(6):
        env = parallel_env(name, reward="score")
        observations, _ = env.reset(seed=0)
        dice = np.random.default_rng(seed)
        handed = []
        moves = 0
        while True:
            actions = {
                agent: pick(dice, seen["action_mask"]) if seed else env.game.action_id("end")
                for agent, seen in observations.items()
            }
            step = env.step(actions | {"player_0": env.game.action_id("end")})
            observations, *_, infos = step
            if infos["player_0"]["to_move"]:
                break
            handed.append([part["player_0"] for part in step])
            moves += any(info["to_move"] for info in infos.values())
        counts.add(moves)
        waits.append(handed)
        assert_same(waits[-1], waits[0])
    assert len(counts) > 2


def test_together_a_turn_that_is_longer_than_its_game_declares_is_refused():
    game = ms.load_game("formaggio")
    game.layout = dataclasses.replace(game.layout, turn_steps=1)
    env = parallel_env(game)
    observations, _ = env.reset(seed=0)
    last = {agent: np.flatnonzero(seen["action_mask"])[-1] for agent, seen in observations.items()}
    with pytest.raises(ms.MeepleError, match="turn_steps"):
        env.step(last)
