"""Gymnasium steps, with observations and masks, beside CartPole.

Only the environments are timed. Legal actions are chosen beforehand and replayed from the same
seed, so no case pays for a policy.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Case, Ratio, Suite, Work
from meeple_sim import Game
from meeple_sim.envs import vector_env
from meeple_sim.envs.single import GameEnv

CARTPOLE = "Gymnasium CartPole-v1"
GAMES_AT_ONCE = 1024
_SINGLE_STEPS = 5000
VECTOR_STEPS = 400  # several episodes of each game, so that every phase is met

Env = gym.Env[Any, Any]


def _pick(rng: np.random.Generator, masks: NDArray[np.bool_]) -> Any:
    """A uniformly random legal action for a mask, or for each row of masks."""
    turn = rng.integers(masks.sum(axis=-1, keepdims=True))
    return (masks.cumsum(axis=-1, dtype=np.int16) > turn).argmax(axis=-1)


def _replayed(
    env: Any, step: Callable[[Any], object], choose: Callable[[], Any], steps: int
) -> Work:
    """Record `steps` actions. The work plays them again and again, going on where it left off."""
    env.reset(seed=0)
    actions = []
    for _ in range(steps):
        actions.append(choose())
        step(actions[-1])
    done = 0

    def work(size: int) -> dict[str, int]:
        nonlocal done
        for number in range(done, done + size):
            if number % steps == 0:
                env.reset(seed=0)
            step(actions[number % steps])
        done += size
        return {"steps": size * getattr(env, "num_envs", 1)}

    return work


def _one_game(env: Env, choose: Callable[[], int]) -> Work:
    def step(action: int) -> None:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()

    return _replayed(env, step, choose, _SINGLE_STEPS)


def _cartpole() -> Work:
    rng = np.random.default_rng(0)
    return _one_game(gym.make("CartPole-v1"), lambda: int(rng.integers(2)))


def _single(game: Game) -> Work:
    # What `gym.make` returns. A replay that went astray would raise, not time forfeits.
    env = GameEnv(game, illegal="raise")
    rng = np.random.default_rng(0)
    return _one_game(env, lambda: int(_pick(rng, env.action_masks())))


def _vector(game: Game, self_play: bool, threads: int = 1) -> Work:
    env = vector_env(game, GAMES_AT_ONCE, self_play=self_play, illegal="raise", threads=threads)
    rng = np.random.default_rng(0)
    resets = 0

    def step(actions: Any) -> None:
        nonlocal resets
        resets += int(np.count_nonzero(env.step(actions)[2]))

    replay = _replayed(env, step, lambda: _pick(rng, env.action_masks()), VECTOR_STEPS)

    def work(size: int) -> dict[str, float]:
        # The step after a game's end only deals the next one, so it is no player's.
        nonlocal resets
        resets = 0
        return {"steps": replay(size)["steps"] - resets, "games": resets}

    return work


def suite(game: Game, threads: int) -> Suite:
    ours = [
        Case(f"{game.name}, environment", partial(_single, game)),
        Case(f"{game.name}, vector environment", partial(_vector, game, False)),
        Case(f"{game.name}, vector self-play", partial(_vector, game, True)),
    ]
    ratios = [Ratio(f"{case.name} / CartPole", case.name, CARTPOLE, "steps") for case in ours]
    if threads > 1:
        alone = ours[1].name
        name = f"{alone}, {threads} threads"
        make = partial(_vector, game, False, threads)
        ours.append(Case(name, make, all_cores=True))
        ratios.append(Ratio(f"{name} / 1", name, alone, "steps"))
    return Suite([Case(CARTPOLE, _cartpole), *ours], ratios)
