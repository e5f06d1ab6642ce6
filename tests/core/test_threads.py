"""Threads that share a state, an agent or an environment take turns."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import meeple_sim as ms
from agents import make_agent
from meeple_sim.envs import vector_env
from tests.support import moves

THREADS = 4


@pytest.fixture
def pool():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(THREADS) as pool:
        yield pool
    sys.setswitchinterval(before)


def test_readers_of_one_state_get_their_own_answers(pool):
    state = ms.load_game("formaggio").new_state(seed=1)
    expected = [state.legal_actions(seat) for seat in range(THREADS)]
    assert len(set(map(tuple, expected))) > 1

    def wrong(seat):
        return sum(state.legal_actions(seat) != expected[seat] for _ in range(3000))

    assert list(pool.map(wrong, range(THREADS))) == [0] * THREADS


def test_an_action_is_checked_and_played_as_one_step(pool):
    game = ms.load_game("florence")

    def play_on(state):
        while legal := state.legal_actions():
            try:
                state.apply(legal[-1])
            except ms.IllegalActionError:  # another thread moved first
                continue

    for deal in range(5):
        state = game.new_state(deal=deal)
        list(pool.map(play_on, [state] * THREADS))
        assert game.state_from_dict(state.to_dict()).is_terminal  # so it passes the invariants


def test_one_search_serves_many_threads(pool):
    game = ms.load_game("bombay")
    state = game.new_state()
    states = [state.copy() for _ in moves(state)]
    chosen = pool.map(make_agent("mcts:sims=30", game).act, states)
    assert all(action in each.legal_actions() for each, action in zip(states, chosen, strict=True))
    # On one position, the turns are those that one thread would have taken, in some order.
    shared, alone = (make_agent("mcts:sims=10", game, seed=3) for _ in range(2))
    assert sorted(pool.map(shared.act, [states[0]] * 40)) == sorted(
        map(alone.act, [states[0]] * 40)
    )


def test_steps_of_one_environment_never_overlap(pool):
    shared, alone = (vector_env("bombay", 32, opponents="heuristic") for _ in range(2))
    shared.reset(seed=0), alone.reset(seed=0)
    idle = [np.zeros(32, int)] * 200
    found, expected = (
        sorted(step[0].tobytes() for step in steps)
        for steps in (pool.map(shared.step, idle), map(alone.step, idle))
    )
    assert found == expected
