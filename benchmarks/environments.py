"""Gymnasium steps, with observations and masks, beside CartPole.

Only the environments are timed. Legal actions are chosen beforehand and replayed from the same
seed, so no case pays for a policy.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

from experiments.benchmark import workloads
from experiments.benchmark.harness import Case, Ratio, Suite, Work
from meeple_sim import Game
from meeple_sim.envs.single import GameEnv

CARTPOLE = "Gymnasium CartPole-v1"
_SINGLE_STEPS = 5000

Env = gym.Env[Any, Any]


def _one_game(env: Env, choose: Callable[[], int]) -> Work:
    def step(action: int) -> None:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()

    return workloads.replayed(env, step, choose, _SINGLE_STEPS)


def _cartpole() -> Work:
    rng = np.random.default_rng(0)
    return _one_game(gym.make("CartPole-v1"), lambda: int(rng.integers(2)))


def _single(game: Game) -> Work:
    # What `gym.make` returns. A replay that went astray would raise, not time forfeits.
    env = GameEnv(game, illegal="raise")
    rng = np.random.default_rng(0)
    return _one_game(env, lambda: int(workloads.pick(rng, env.action_masks())))


def suite(game: Game, threads: int) -> Suite:
    ours = [
        Case(f"{game.name}, environment", partial(_single, game)),
        Case(f"{game.name}, vector environment", partial(workloads.vector_steps, game, False)),
        Case(f"{game.name}, vector self-play", partial(workloads.vector_steps, game, True)),
    ]
    ratios = [Ratio(f"{case.name} / CartPole", case.name, CARTPOLE, "steps") for case in ours]
    if threads > 1:
        alone = ours[1].name
        name = f"{alone}, {threads} threads"
        make = partial(workloads.vector_steps, game, False, threads)
        ours.append(Case(name, make, all_cores=True))
        ratios.append(Ratio(f"{name} / 1", name, alone, "steps"))
        # The control: these never wait for each other, so they show what the cores can give.
        apart = f"{alone}, {threads} apart"
        ours.append(Case(apart, ours[1].make, threads))
        ratios.append(Ratio(f"{apart} / 1", apart, alone, "steps"))
    return Suite([Case(CARTPOLE, _cartpole), *ours], ratios)
