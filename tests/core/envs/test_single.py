"""The Gymnasium environment."""

import copy
import dataclasses
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import meeple_sim as ms
from agents import make_agent
from agents.baselines import HEURISTIC
from meeple_sim import registry
from meeple_sim.envs import vector_env
from meeple_sim.kit import jit
from tests.core.envs.support import (
    an_illegal,
    assert_same,
    every_copier,
    every_game,
    every_reward,
    make,
    mask_of,
    pick,
    players_at,
    results,
    smallest_and_largest,
)


def episode(env, dice, seed=None):
    """All that one episode of random play returns: (observation, info), then each step's five."""
    returned = [env.reset(seed=seed)]
    while len(returned) == 1 or not returned[-1][2]:
        returned.append(env.step(pick(dice, returned[-1][-1]["action_mask"])))
    return returned


@every_game
@smallest_and_largest
def test_gymnasiums_checker_passes_without_a_warning(name, size):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(name, players=players_at(name, size)))


@every_game
@smallest_and_largest
@every_reward
def test_an_episode_is_the_game_that_the_agents_play_by_hand(name, size, reward):
    players = players_at(name, size)
    specs = ["heuristic", "random", "mcts:sims=2", "random"][: players - 1]
    env = make(name, players=players, opponents=specs, reward=reward)
    dice = np.random.default_rng(0)
    observation, info = env.reset(seed=11)
    state = env.game.new_state(seed=11)
    seat = info["seat"]
    rivals = {
        (seat + 1 + after) % players: make_agent(spec, env.game, seed=11)
        for after, spec in enumerate(specs)
    }
    total = 0.0
    ended = False
    while True:
        while not state.is_terminal and seat not in state.to_move:
            state.apply(rivals[state.current_player].act(state))
        assert_same(observation, state.observe(seat))
        assert ended is state.is_terminal
        if ended:
            break
        assert_same(info["action_mask"], mask_of(state, seat))
        assert_same(env.action_masks(), mask_of(state, seat) == 1)
        action = pick(dice, info["action_mask"])
        state.apply(action, seat)
        observation, paid, ended, truncated, info = env.step(action)
        total += paid
        assert truncated is False and info["illegal_action"] is False and info["seat"] == seat
        assert ended or reward == "score" or paid == 0
    assert total == pytest.approx(results(state, reward)[seat])
    assert (info["score"], info["rank"]) == (state.scores()[seat], state.ranks()[seat])
    assert info["win"] == state.win_shares()[seat]


@every_game
def test_the_score_is_paid_as_it_accrues(name):
    env = make(name, reward="score")
    agent = make_agent("heuristic", env.game)
    seat = env.reset(seed=2)[1]["seat"]
    totals = [0.0]
    ended = False
    while not ended:
        _, paid, ended, _, _ = env.step(agent.act(env.copy_state(), seat))
        totals.append(totals[-1] + paid)
        assert totals[-1] == env.copy_state().scores()[seat]
    assert len(set(totals)) > 3


def test_level_seats_split_the_win_and_the_places():
    # Two merchants who only ever consolidate end level.
    for reward, each in [("win", 0.5), ("rank", 0.5), ("score", 2 + 16 + 2)]:
        env = vector_env("bombay", players=2, self_play=True, reward=reward)
        env.reset(seed=0)
        steps = [env.step([env.game.action_id("consolidate")]) for _ in range(2 * 16)]
        assert steps[-1][2].all()
        assert sum(info["rewards"] for *_, info in steps).tolist() == [[each, each]]


@every_game
def test_a_seed_fixes_the_unseeded_episodes_after_it(name):
    runs = []
    for _ in range(2):
        env = make(name)
        dice = np.random.default_rng(0)
        runs.append([episode(env, dice, seed) for seed in (5, None, None)])
    assert_same(*runs)
    assert_same(episode(env, np.random.default_rng(0), 5), runs[0][0])


@every_game
def test_episode_n_is_deal_n_of_the_seed(name):
    env = make(name, seat=0)
    deals = set()
    for seed in (1, 2):
        for deal in range(5):
            env.reset(seed=None if deal else seed)
            saved = env.copy_state().to_dict()
            assert saved == env.game.new_state(seed, deal).to_dict()
            deals.add(saved["chance"])
    assert len(deals) == 10


def test_a_first_reset_without_a_seed_draws_on_np_random():
    deals = []
    for seed in (0, 0, 1):
        env = make("bombay")
        env.np_random = np.random.default_rng(seed)
        env.reset()
        deals.append(env.copy_state().to_dict()["chance"])
    assert deals[0] == deals[1] != deals[2]


@every_game
def test_the_seat_is_fixed_or_uniformly_random(name):
    env = make(name, seat=2)
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(10)} == {2}
    env = make(name, players=4)
    env.reset(seed=0)
    counts = np.bincount([env.reset()[1]["seat"] for _ in range(1200)])
    assert counts == pytest.approx([300] * 4, abs=60)  # four standard deviations


@every_game
@every_reward
def test_an_illegal_action_forfeits_and_is_not_replaced(name, reward):
    env = make(name, reward=reward)
    dice = np.random.default_rng(0)
    env.reset(seed=0)
    total = sum(env.step(pick(dice, env.action_masks()))[1] for _ in range(12))
    before = env.copy_state().to_dict()
    _, paid, ended, truncated, info = env.step(an_illegal(env.action_masks()))
    assert (total + paid, ended, truncated) == (0, True, False)
    assert info["illegal_action"] is True
    assert (info["score"], info["rank"], info["win"]) == (0, env.game.players, 0)
    assert env.copy_state().to_dict() == before
    assert env.reset()[1]["illegal_action"] is False


@every_game
def test_asked_to_raise_it_names_the_action_and_changes_nothing(name):
    env = make(name, illegal="raise")
    env.reset(seed=0)
    before = env.copy_state().to_dict()
    action = an_illegal(env.action_masks())
    with pytest.raises(
        ms.IllegalActionError, match=f"may not play '{env.game.action_name(action)}'"
    ):
        env.step(action)
    assert env.copy_state().to_dict() == before
    assert env.step(env.action_masks().argmax())[2] is False


@pytest.mark.parametrize("action", [-1, 39, 2**70, 1.0, None, True, "dance", [0], np.zeros(2, int)])
def test_what_is_no_action_at_all_raises(action):
    env = make("bombay")
    env.reset(seed=0)
    before = env.copy_state().to_dict()
    with pytest.raises(ms.IllegalActionError):
        env.step(action)
    assert env.copy_state().to_dict() == before


@pytest.mark.parametrize("form", [int, np.int8, np.uint64, np.array, lambda _: "consolidate"])
def test_an_action_is_any_integer_or_a_name(form):
    env = make("bombay", seat=0, overrides={"start_rupees": 7, "palace_toll": 0})
    env.reset(seed=0)
    env.step(form(env.game.action_id("consolidate")))
    assert env.copy_state().score_parts()["rupees"][0] == 8


@every_game
def test_every_mask_can_be_sampled_and_every_observation_is_in_its_space(name):
    env = make(name)
    env.action_space.seed(0)
    for observation, *_, info in episode(env, np.random.default_rng(0), 0):
        assert observation in env.observation_space
        assert info["action_mask"][env.action_space.sample(info["action_mask"])]
    assert env.action_masks().sum() == 1  # not empty, even at the end


@every_game
def test_the_named_slices_tile_the_observation(name):
    env = make(name)
    cells = np.arange(env.observation_space.shape[0])
    assert_same(np.concatenate([cells[part] for part in env.observation_slices.values()]), cells)


@every_game
def test_what_was_returned_never_changes_and_cannot_change_the_game(name):
    env = make(name)
    twin = make(name)
    dice = np.random.default_rng(0)
    kept = [env.reset(seed=0)]
    copies = [copy.deepcopy(twin.reset(seed=0))]
    for _ in range(15):
        action = pick(dice, env.action_masks())
        kept.append(env.step(action))
        spoiled = twin.step(action)
        copies.append(copy.deepcopy(spoiled))
        spoiled[0][:] = 0
        spoiled[-1]["action_mask"][:] = 0
        twin.action_masks()[:] = False
    assert_same(kept, copies)


@every_game
@every_copier
def test_a_copy_in_mid_game_goes_on_alike_and_independently(name, copier):
    env = make(name, opponents=["random", "heuristic", "random"], reward="score")
    env.reset(seed=3)
    dice = np.random.default_rng(0)
    for _ in range(5):
        env.step(pick(dice, env.action_masks()))
    futures = []
    for each in (copier(env), env):
        dice = np.random.default_rng(1)
        steps = []
        while not (steps and steps[-1][2]):
            steps.append(each.step(pick(dice, each.action_masks())))
        futures.append([steps, episode(each, dice)])
    assert_same(*futures)


@every_copier
def test_a_copy_made_before_any_reset_keeps_the_options(copier):
    env = make("bombay", players=3, rules="open-country", overrides={"start_rupees": 5}, seat=1)
    twin = copier(env)
    assert twin.game.rule_changes == {"palace_sites": "open_country", "start_rupees": 5}
    assert_same(twin.reset(seed=0), env.reset(seed=0))


def test_it_asks_for_a_reset_before_the_game_and_after_it():
    env = make("bombay", render_mode="ansi")
    for use in (lambda: env.step(0), env.render, env.action_masks, env.copy_state):
        with pytest.raises(gym.error.ResetNeeded, match="no game has been dealt"):
            use()
    episode(env, np.random.default_rng(0), 0)
    with pytest.raises(gym.error.ResetNeeded, match="the game is over"):
        env.step(0)


@jit
def choose_nothing(memory, decision):
    return -1


def test_an_opponents_error_reaches_the_caller_and_ends_the_game(monkeypatch):
    broken = dataclasses.replace(HEURISTIC, choose=choose_nothing)
    find = registry.find
    monkeypatch.setattr(
        registry, "find", lambda kind, name: broken if kind == "agent" else find(kind, name)
    )
    env = make("bombay", seat=0)
    env.reset(seed=0)
    with pytest.raises(RuntimeError, match="an agent chose an action that it was not offered"):
        env.step("consolidate")
    with pytest.raises(gym.error.ResetNeeded):  # the learner's old mask no longer holds
        env.step("consolidate")
