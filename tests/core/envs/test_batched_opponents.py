"""A batched opponent gives the episodes of a Python one that makes the same choices."""

import pickle

import numpy as np
import pytest

import meeple_sim as ms
from meeple_sim.envs import vector_env
from tests.core.agent import test_batched
from tests.core.agent.test_batched import Counter, Many, Single
from tests.core.envs.support import assert_same, pick
from tests.core.envs.test_rule_sets import LISTED, draw


class Viewing:
    def act_batch(self, observations, masks, views):
        return [Single().act(view) for view in views]


def assert_alike(first, second, steps):
    rng = np.random.default_rng(0)
    found = first.reset(seed=2)
    assert_same(found, second.reset(seed=2))
    ended = 0
    for _ in range(steps):
        actions = pick(rng, first.action_masks())
        found = first.step(actions)
        assert_same(found, second.step(actions))
        ended += found[2].sum()
    assert ended > 0


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_it_is_asked_about_all_the_games_at_once(mode, threads):
    agent = Many()
    first, second = (
        vector_env("connect_four", 8, opponents=each, autoreset_mode=mode, threads=threads)
        for each in (agent, Single)
    )
    assert_alike(first, second, 25)
    assert max(agent.sizes) == 8 // threads
    assert_alike(pickle.loads(pickle.dumps(first)), second, 25)


@pytest.mark.parametrize("rules", [LISTED, draw], ids=["list", "function"])
def test_one_call_serves_every_rule_set_beside_other_opponents(rules):
    def env(*opponents):
        return vector_env("bombay", 4, rules=rules, opponents=[*opponents, Counter])

    agent = Many()
    banning = f"{test_batched.__name__}:Single:ban=*a*"
    assert_alike(env(agent, banning.replace("Single", "Many")), env(Single, banning), 60)
    assert max(agent.sizes) == 4


@pytest.mark.parametrize("rules", [LISTED[0], LISTED], ids=["fixed", "varied"])
def test_its_views_are_of_each_games_own_rules(rules):
    first, second = (
        vector_env("bombay", 3, players=2, rules=rules, opponents=each)
        for each in (Viewing, Single)
    )
    assert_alike(first, second, 100)


def test_after_its_error_a_reset_begins_afresh():
    agent = Many()
    first, second = (vector_env("connect_four", 8, opponents=each) for each in (agent, Single))
    first.reset(seed=0)
    agent.sizes = None
    with pytest.raises(AttributeError):
        first.step(np.zeros(8, int))
    with pytest.raises(ms.MeepleError, match="call reset"):
        first.step(np.zeros(8, int))
    agent.sizes = []
    assert_alike(first, second, 25)
