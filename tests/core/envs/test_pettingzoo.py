"""PettingZoo's two forms."""

import copy
import warnings

import numpy as np
import pytest

import meeple_sim as ms
from meeple_sim.envs import aec_env, parallel_env
from tests.core.envs.support import (
    an_illegal,
    assert_same,
    every_copier,
    every_game,
    every_reward,
    mask_of,
    pick,
    players_at,
    results,
    smallest_and_largest,
)

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # about PettingZoo's own example games
    from pettingzoo import test as checks


def finish_in_turn(env, dice, steps=2**62):
    """What `last` gives at each step of random play."""
    seen = []
    for agent in env.agent_iter(steps):
        seen.append((agent, *env.last()))
        _, observation, _, ended, _, _ = seen[-1]
        env.step(None if ended else pick(dice, observation["action_mask"]))
    return seen


def act_together(dice, observations):
    return {agent: pick(dice, seen["action_mask"]) for agent, seen in observations.items()}


def finish_together(env, dice, observations, steps=2**62):
    seen = []
    while env.agents and len(seen) < steps:
        seen.append(env.step(act_together(dice, observations)))
        observations = seen[-1][0]
    return seen


@every_game
@smallest_and_largest
@pytest.mark.filterwarnings("error")
def test_pettingzoos_own_checks_pass(name, size):
    options = {"players": players_at(name, size), "reward": "score"}
    in_turn = aec_env(name, **options)
    together = parallel_env(name, **options)
    for env in (in_turn, together):
        for seat, agent in enumerate(env.possible_agents):
            env.action_space(agent).seed(seat)
    checks.api_test(in_turn)
    checks.parallel_api_test(together)
    checks.seed_test(lambda: aec_env(name, **options), num_cycles=40)
    checks.parallel_seed_test(lambda: parallel_env(name, **options))


@every_game
@every_reward
def test_in_turn_it_is_the_game_played_by_hand(name, reward):
    env = aec_env(name, reward=reward)
    dice = np.random.default_rng(0)
    env.reset(seed=4)
    state = env.game.new_state(seed=4)
    totals = np.zeros(env.game.players)
    retired = []
    for agent in env.agent_iter():
        seat = env.possible_agents.index(agent)
        observation, paid, ended, truncated, info = env.last()
        totals[seat] += paid
        assert ended is state.is_terminal and truncated is False
        assert_same(
            observation, {"observation": state.observe(seat), "action_mask": mask_of(state, seat)}
        )
        if ended:
            assert (info["score"], info["win"]) == (state.scores()[seat], state.win_shares()[seat])
            retired.append(seat)
            env.step(None)
            continue
        assert seat == state.current_player
        assert not env.observe(env.possible_agents[seat - 1])["action_mask"].any()
        action = pick(dice, observation["action_mask"])
        state.apply(action)
        env.step(action)
    assert sorted(retired) == list(range(env.game.players))
    assert totals == pytest.approx(results(state, reward))


@every_game
@every_reward
def test_together_it_is_the_game_played_by_hand(name, reward):
    env = parallel_env(name, reward=reward)
    dice = np.random.default_rng(0)
    observations, infos = env.reset(seed=4)
    state = env.game.new_state(seed=4)
    totals = np.zeros(env.game.players)
    most = 0
    simultaneous = env.game.definition.simultaneous
    while env.agents:
        actions = act_together(dice, observations)
        movers = [seat for seat, agent in enumerate(env.agents) if infos[agent]["to_move"]]
        assert tuple(movers) == state.to_move or (simultaneous and not movers)
        most = max(most, len(movers))
        for seat, agent in enumerate(env.agents):
            if seat in movers or not simultaneous:
                assert_same(observations[agent]["observation"], state.observe(seat))
            if seat in movers:
                assert_same(observations[agent]["action_mask"], mask_of(state, seat))
            else:
                assert observations[agent]["action_mask"].sum() == 1
                actions[agent] = dice.integers(env.game.num_actions)  # it is ignored
        for seat in reversed(movers):  # their order cannot matter
            state.apply(actions[f"player_{seat}"], seat)
        observations, rewards, ended, truncated, infos = env.step(actions)
        totals += list(rewards.values())
        assert all(flag is (not env.agents) for flag in ended.values())
        assert all(flag is False for flag in truncated.values())
    assert totals == pytest.approx(results(state, reward))
    assert most == (env.game.players if simultaneous else 1)
    assert state.is_terminal
    assert_same(observations["player_0"]["observation"], state.observe(0))


@every_game
def test_in_turn_all_that_a_seat_is_paid_follows_an_action_of_its_own(name):
    """RLlib credits a reward to the agent's last action, and drops one that follows none."""
    env = aec_env(name, reward="score")
    env.reset(seed=0)
    credited = {}
    for agent, _, paid, *_ in finish_in_turn(env, np.random.default_rng(0)):
        credited[agent] = credited[agent] + paid if agent in credited else 0
    assert [credited[agent] for agent in env.possible_agents] == env.copy_state().scores().tolist()


def test_a_seat_that_never_moves_is_paid_at_the_end():
    env = aec_env("bombay", reward="score", overrides={"start_rupees": 7})
    env.reset(seed=0)
    env.step(an_illegal(env.last()[0]["action_mask"]))
    assert list(env.rewards.values()) == [0, *env.copy_state().scores()[1:]]
    assert min(env.copy_state().scores()) >= 7


@every_game
def test_a_seed_fixes_whole_parallel_games_and_the_unseeded_ones_after_it(name):
    runs = []
    for _ in range(2):
        env = parallel_env(name, reward="score")
        dice = np.random.default_rng(0)
        runs.append([finish_together(env, dice, env.reset(seed)[0]) for seed in (8, None)])
    assert_same(*runs)
    env.reset()
    assert env.copy_state().to_dict() == env.game.new_state(seed=8, deal=2).to_dict()


@every_game
@every_copier
def test_a_copy_in_mid_game_goes_on_alike_and_independently(name, copier):
    env = aec_env(name, reward="score")
    env.reset(seed=0)
    finish_in_turn(env, np.random.default_rng(0), steps=6)
    assert_same(*(finish_in_turn(each, np.random.default_rng(1)) for each in (copier(env), env)))

    env = parallel_env(name, reward="score")
    seen = finish_together(env, np.random.default_rng(0), env.reset(seed=0)[0], steps=6)[-1][0]
    futures = [finish_together(each, np.random.default_rng(1), seen) for each in (copier(env), env)]
    assert_same(*futures)


@every_game
def test_what_was_returned_never_changes(name):
    in_turn = aec_env(name)
    together = parallel_env(name)
    dice = np.random.default_rng(0)
    in_turn.reset(seed=0)
    kept = [in_turn.last(), together.reset(seed=0)]
    copies = copy.deepcopy(kept)
    finish_in_turn(in_turn, dice)
    finish_together(together, dice, kept[1][0])
    assert_same(kept, copies)


@every_game
def test_an_illegal_action_forfeits_for_that_seat_alone(name):
    in_turn = aec_env(name)
    together = parallel_env(name)
    dice = np.random.default_rng(0)
    in_turn.reset(seed=0)
    observations, _ = together.reset(seed=0)
    start = together.copy_state().to_dict()
    action = an_illegal(in_turn.last()[0]["action_mask"])
    in_turn.step(action)
    _, rewards, ended, _, infos = together.step(
        act_together(dice, observations) | {"player_0": action}
    )
    assert (in_turn.rewards, in_turn.terminations) == (rewards, ended)
    assert all(ended.values()) and not together.agents
    assert rewards["player_0"] == 0 and sum(rewards.values()) == pytest.approx(1)
    for flags in (infos, in_turn.infos):
        assert [agent for agent in flags if flags[agent]["illegal_action"]] == ["player_0"]
    assert together.copy_state().to_dict() == in_turn.copy_state().to_dict() == start


@every_game
def test_asked_to_raise_no_seats_action_is_played(name):
    env = parallel_env(name, illegal="raise")
    observations, _ = env.reset(seed=0)
    before = env.copy_state()
    actions = act_together(np.random.default_rng(0), observations)
    last = f"player_{before.to_move[-1]}"
    with pytest.raises(ms.IllegalActionError, match=f"seat {before.to_move[-1]} may not play"):
        env.step(actions | {last: an_illegal(observations[last]["action_mask"])})
    assert env.copy_state().to_dict() == before.to_dict()


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"player_1": 0}, "player_0 is to move and has been given no action"),
        ({"player_0": 0, "player_9": 0}, "unknown agent 'player_9'"),
        ({"player_0": 39}, "an action id must be from 0 to 38"),
        ([0, 0, 0, 0], "actions must be a dict by agent"),
    ],
)
def test_actions_of_the_wrong_form_are_refused(actions, message):
    env = parallel_env("bombay")
    env.reset(seed=0)
    with pytest.raises(ms.MeepleError, match=message):
        env.step(actions)


def test_it_asks_for_a_reset_before_the_game_and_after_it():
    in_turn = aec_env("bombay")
    together = parallel_env("bombay")
    dice = np.random.default_rng(0)
    uses = [lambda: in_turn.step(0), lambda: together.step({"player_0": 0})]
    for use in [*uses, lambda: in_turn.observe("player_0")]:
        with pytest.raises(ms.MeepleError, match="no game has been dealt"):
            use()
    in_turn.reset(seed=0)
    finish_in_turn(in_turn, dice)
    finish_together(together, dice, together.reset(seed=0)[0])
    for use in uses:
        with pytest.raises(ms.MeepleError, match="the game is over"):
            use()


@pytest.mark.parametrize("form", [aec_env, parallel_env])
def test_an_info_has_the_same_keys_from_the_reset_to_the_end(form):
    """TorchRL fixes them at the reset."""
    env = form("bombay")
    infos = env.infos if (first := env.reset(seed=0)) is None else first[1]
    kinds = {key: type(value) for key, value in infos["player_0"].items()}
    while not env.copy_state().is_terminal:
        last = env.step(0 if form is aec_env else dict.fromkeys(env.agents, 0))
    info = (env.infos if last is None else last[-1])["player_0"]
    assert {key: type(value) for key, value in info.items()} == kinds
    assert (infos["player_0"]["rank"], info["rank"]) == (0, 1)


@every_copier
@pytest.mark.filterwarnings("error")
def test_copies_deal_for_themselves_or_say_that_they_do_not(copier):
    def deal(env, seed=None):
        env.reset(seed=seed)
        return env.copy_state().to_dict()["chance"]

    env = parallel_env("bombay")
    env.reset()
    assert len({deal(copier(env)) for _ in range(8)}) == 8
    env.reset(seed=1)
    assert len({deal(copier(env), seed) for seed in range(8)}) == 8
    with pytest.warns(UserWarning, match="deals the same games as every other copy"):
        assert deal(copier(env)) == deal(env)
