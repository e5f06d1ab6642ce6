"""The native vector environment, with opponents and in self-play."""

import copy
import gc
import threading
import time

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import meeple_sim as ms
from meeple_sim.envs import vector_env
from tests.core.envs.support import (
    an_illegal,
    assert_same,
    env_id,
    every_copier,
    every_game,
    every_reward,
    make,
    make_vec,
    mask_of,
    pick,
    players_at,
    results,
    smallest_and_largest,
)

every_mode = pytest.mark.parametrize("mode", AutoresetMode, ids=lambda mode: mode.name)


@every_game
@every_mode
def test_it_matches_sync_vector_env_step_for_step(name, mode):
    options = {"opponents": "heuristic", "reward": "score"}
    size = 3
    ours = make_vec(name, size, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: make(name, **options)] * size, autoreset_mode=mode)
    assert not isinstance(ours, SyncVectorEnv) and ours.metadata == theirs.metadata
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert_same(ours.reset(seed=7), theirs.reset(seed=7))
    dice = np.random.default_rng(0)
    endings = np.zeros(size, int)
    while endings.min() < 2:
        masks = ours.action_masks()
        assert_same(masks, np.stack(theirs.call("action_masks")))
        actions = pick(dice, masks)
        if dice.random() < 0.1:  # the first game also meets forfeits
            actions[0] = an_illegal(masks[0])
        step = ours.step(actions)
        assert_same(step, theirs.step(actions))
        ended = step[2]
        endings += ended
        if mode is AutoresetMode.DISABLED and ended.any():
            assert_same(*(env.reset(options={"reset_mask": ended}) for env in (ours, theirs)))
    assert endings[0] > 2
    for seed in (None, [4, None, 9]):
        assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
    chosen = np.array([False, True, False])
    assert_same(*(env.reset(seed=20, options={"reset_mask": chosen}) for env in (ours, theirs)))
    assert_same(ours.reset(), theirs.reset())


@every_mode
@pytest.mark.parametrize("options", [{"opponents": "heuristic"}, {"self_play": True}], ids=str)
def test_threads_change_nothing_and_no_step_changes_what_an_earlier_one_returned(mode, options):
    one, several = (
        vector_env("bombay", 7, autoreset_mode=mode, threads=threads, **options)
        for threads in (1, 3)
    )
    returned = [several.reset(seed=3)]
    copied = [copy.deepcopy(one.reset(seed=3))]
    rng = np.random.default_rng(0)
    endings = 0
    while endings < 14:
        actions = pick(rng, one.action_masks())
        returned.append(several.step(actions))
        copied.append(copy.deepcopy(one.step(actions)))
        ended = copied[-1][2]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            assert_same(*(env.reset(options={"reset_mask": ended}) for env in (one, several)))
        if len(copied) == 20:
            several = copy.deepcopy(several)
    for ours, theirs in zip(returned, copied, strict=True):
        assert_same(ours, theirs)


def test_a_refused_action_on_one_thread_stops_the_games_of_all():
    env = vector_env("bombay", 4, threads=2, illegal="raise")
    env.reset(seed=0)
    before = [env.copy_state(index) for index in range(4)]
    actions = pick(np.random.default_rng(0), env.action_masks())
    actions[3] = an_illegal(env.action_masks()[3])
    with pytest.raises(ms.IllegalActionError, match="environment 3"):
        env.step(actions)
    assert [env.copy_state(index) for index in range(4)] == before
    with pytest.raises(ms.MeepleError, match="threads must be from 1 to 1024, not 0"):
        vector_env("bombay", 4, threads=0)


def test_an_opponents_error_on_another_thread_reaches_the_caller():
    def fussy(view):
        if threading.current_thread() is not threading.main_thread():
            raise ZeroDivisionError
        return view.legal_actions[0]

    with pytest.raises(ZeroDivisionError):
        vector_env("bombay", 2, threads=2, opponents=fussy, seat=3).reset(seed=0)


def test_a_step_waits_for_a_thread_that_is_slower_than_any_spin():
    def slow(view):
        if threading.current_thread() is not threading.main_thread():
            time.sleep(0.02)
        return view.legal_actions[0]

    one, two = (vector_env("bombay", 2, threads=n, opponents=slow, seat=1) for n in (1, 2))
    assert_same(one.reset(seed=0), two.reset(seed=0))
    for _ in range(4):
        time.sleep(0.02)  # and for one that has gone to sleep
        actions = one.action_masks().argmax(axis=1)
        assert_same(one.step(actions), two.step(actions))
    # Only speed would suffer if the signals went astray, so they are checked themselves.
    assert two._batch._pool.signals[0] == 6  # its first deal, the reset and four steps


def test_its_threads_end_with_it():
    before = set(threading.enumerate())
    env = vector_env("bombay", 4, threads=3)
    env.reset(seed=0)
    helpers = set(threading.enumerate()) - before
    del env
    gc.collect()
    for thread in helpers:
        thread.join(30)
    assert [thread.is_alive() for thread in helpers] == [False, False]


@every_game
@smallest_and_largest
@every_reward
def test_self_play_is_the_game_played_by_hand(name, size, reward):
    env = make_vec(name, 2, players=players_at(name, size), self_play=True, reward=reward)
    observations, info = env.reset(seed=5)
    states = {index: env.game.new_state(seed=5 + index) for index in range(2)}
    totals = np.zeros((2, env.game.players))
    dice = np.random.default_rng(0)
    actors = []
    while states:
        seats = info["seat"]
        actions = pick(dice, info["action_mask"])
        for index, state in states.items():
            assert seats[index] == state.current_player
            assert_same(observations[index], state.observe(seats[index]))
            assert_same(info["action_mask"][index], mask_of(state, seats[index]))
            state.apply(actions[index])
        actors.append(seats[0])
        observations, rewards, ended, _, info = env.step(actions)
        totals += info["rewards"]
        assert_same(rewards, info["rewards"][[0, 1], seats])
        for index, state in list(states.items()):
            assert ended[index] == state.is_terminal
            if ended[index]:
                assert totals[index] == pytest.approx(results(states.pop(index), reward))
                assert_same(info["scores"][index], state.scores())
                assert_same(info["ranks"][index], state.ranks())
                assert_same(info["wins"][index], state.win_shares())
    assert (np.diff(actors) == 0).any()  # a seat did move twice running


@every_game
def test_self_play_pays_the_last_rewards_when_it_resets_in_the_same_step(name):
    env = vector_env(name, self_play=True, autoreset_mode="SameStep", reward="score")
    env.reset(seed=1)
    state = env.game.new_state(seed=1)
    total = 0
    dice = np.random.default_rng(0)
    while not state.is_terminal:
        seat = state.current_player
        actions = pick(dice, env.action_masks())
        state.apply(actions[0])
        observations, _, ended, _, info = env.step(actions)
        total += info["rewards"][0]
    assert ended[0] and total.tolist() == state.scores().tolist()
    assert_same(info["final_info"]["scores"][0], state.scores())
    assert info["final_info"]["seat"][0] == seat
    assert_same(info["final_obs"][0], state.observe(seat))
    following = env.game.new_state(seed=1, deal=1)
    assert_same(observations[0], following.observe(following.current_player))


@pytest.mark.parametrize(
    ("reward", "expected"),
    [("win", [1, 0, 0, 0]), ("rank", [1, 0, 0.5, 0.5]), ("score", [3 + 3, 0, 2 + 3, 2 + 3])],
)
def test_in_self_play_a_forfeit_comes_last_and_the_others_stand_as_they_are(reward, expected):
    # Seat 0 gains a rupee. All four are level on empire, so each has (8 + 4 + 2 + 0) // 4 for it.
    env = vector_env("bombay", self_play=True, reward=reward)
    env.reset(seed=0)
    first, last = (env.step([env.game.action_id(name)])[-1] for name in ("consolidate", "end"))
    assert (first["rewards"] + last["rewards"]).tolist() == [expected]
    assert last["ranks"].tolist() == [[1, 4, 2, 2]]
    assert last["illegal_action"].tolist() == [True]


@every_game
@every_mode
def test_what_was_returned_never_changes_and_cannot_change_the_games(name, mode):
    env, twin = (vector_env(name, 3, autoreset_mode=mode, self_play=True) for _ in range(2))
    kept = [env.reset(seed=0)]
    copies = [twin.reset(seed=0)]
    dice = np.random.default_rng(0)
    for number in range(12):
        actions = (
            an_illegal(env.action_masks()) if number % 4 == 3 else pick(dice, env.action_masks())
        )
        kept.append(env.step(actions))
        spoiled = twin.step(actions)
        copies.append(copy.deepcopy(spoiled))
        for array in (*spoiled[:-1], *spoiled[-1].values()):
            if isinstance(array, np.ndarray):
                array[:] = 0
        if mode is AutoresetMode.DISABLED and kept[-1][2].any():
            assert_same(env.reset(), twin.reset())
    assert_same(kept, copies)


@every_game
@every_copier
@pytest.mark.parametrize("self_play", [False, True])
def test_a_copy_goes_on_alike_and_independently(name, copier, self_play):
    env = make_vec(name, 2, self_play=self_play, reward="score")
    dice = np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(6):
        env.step(pick(dice, env.action_masks()))
    masks = env.action_masks()
    env.step([an_illegal(masks[0]), pick(dice, masks[1])])  # one game now awaits its reset
    futures = []
    for each in (copier(env), env):
        dice = np.random.default_rng(1)
        steps = []
        while not (steps and steps[-1][2][1]):
            steps.append(each.step(pick(dice, each.action_masks())))
        futures.append(steps)
    assert_same(*futures)


@pytest.mark.parametrize(
    ("illegal", "last", "message"),
    [
        ("raise", 1, "environment 2: seat 0 may not play 'end'"),
        ("forfeit", 39, "environment 2: an action id must be from 0 to 38"),
        ("forfeit", -1, "environment 2: an action id must be from 0 to 38"),
    ],
)
def test_one_refused_action_leaves_every_game_as_it_was(illegal, last, message):
    env = vector_env("bombay", 3, seat=0, illegal=illegal)
    env.reset(seed=0)
    with pytest.raises(ms.IllegalActionError, match=message):
        env.step([0, 0, last])
    for index in range(3):
        assert env.copy_state(index).to_dict() == env.game.new_state(index).to_dict()


@pytest.mark.parametrize("actions", [0, [0], [0.0, 0.0], [[0], [0]], [0, [0]], None, [True, True]])
def test_actions_of_the_wrong_form_are_refused(actions):
    env = vector_env("bombay", 2)
    env.reset(seed=0)
    with pytest.raises(ms.IllegalActionError, match="actions must be 2 whole numbers"):
        env.step(actions)


def test_it_asks_for_a_reset_where_it_makes_none():
    env = vector_env("bombay", 2, autoreset_mode=AutoresetMode.DISABLED)
    some = {"reset_mask": np.array([True, False])}
    for use in (lambda: env.step([0, 0]), lambda: env.reset(options=some), env.action_masks):
        with pytest.raises(gym.error.ResetNeeded, match="no game has been dealt"):
            use()
    env.reset(seed=0)
    env.step([0, env.game.action_id("end")])
    with pytest.raises(gym.error.ResetNeeded, match="environment 1: the game is over"):
        env.step([0, 0])


def test_the_action_for_a_game_that_has_ended_is_ignored():
    env = vector_env("bombay", seat=0)
    env.reset(seed=0)
    assert env.step([env.game.action_id("end")])[2].all()
    assert not env.step([-1])[2].any()
    assert env.copy_state(0).to_dict() == env.game.new_state(seed=0, deal=1).to_dict()


def test_unseeded_games_all_differ():
    env = vector_env("bombay", 50)
    env.np_random = np.random.default_rng(0)
    env.reset()
    assert len({env.copy_state(index).to_dict()["chance"] for index in range(50)}) == 50


def test_gymnasiums_vector_wrappers_count_its_episodes():
    env = gym.wrappers.vector.RecordEpisodeStatistics(make_vec("bombay", 4, reward="score"))
    _, info = env.reset(seed=0)
    dice = np.random.default_rng(0)
    episodes = 0
    while episodes < 12:
        _, _, ended, _, info = env.step(pick(dice, info["action_mask"]))
        if ended.any():
            assert info["episode"]["r"][ended].tolist() == info["score"][ended].tolist()
            episodes += ended.sum()


def test_it_matches_environments_in_other_processes():
    ours = make_vec("bombay", 2)
    theirs = gym.make_vec(env_id("bombay"), 2, "async", vector_kwargs={"context": "spawn"})
    try:
        assert_same(ours.reset(seed=0), theirs.reset(seed=0))
        dice = np.random.default_rng(0)
        for _ in range(60):
            actions = pick(dice, np.stack(theirs.call("action_masks")))
            assert_same(ours.step(actions), theirs.step(actions))
    finally:
        theirs.close()


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("limit", [1, 5])
def test_a_step_limit_cuts_games_short_as_gymnasiums_own_does(mode, limit):
    options = {"max_episode_steps": limit, "reward": "score"}
    rng = np.random.default_rng(0)
    ours = make_vec("bombay", 4, autoreset_mode=mode, **options)
    theirs = make_vec(
        "bombay", 4, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options
    )
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    cuts = 0
    for _ in range(60):
        actions = pick(rng, ours.action_masks() ^ (rng.random((4, 1)) < 0.1))  # some forfeit
        assert_same(step := ours.step(actions), theirs.step(actions))
        cuts += step[3].sum()
        if mode is AutoresetMode.DISABLED and (over := step[2] | step[3]).any():
            assert_same(*(env.reset(options={"reset_mask": over}) for env in (ours, theirs)))
    assert cuts > 10
