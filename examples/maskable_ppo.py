"""Train sb3-contrib's MaskablePPO on a game, then measure it on deals that it has not seen.

Needs the extra ``train``. Try: python examples/maskable_ppo.py bombay
"""

import argparse
import time

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO

from meeple_sim.envs import sb3_vec_env, vector_env

GAMES_AT_ONCE = 64
Z_95 = 1.96


def train(game: str, opponents: str, steps: int, seed: int) -> MaskablePPO:
    # The score as it accrues is a far denser signal than the win.
    env = sb3_vec_env(game, GAMES_AT_ONCE, opponents=opponents, reward="score")
    model = MaskablePPO("MlpPolicy", env, n_steps=64, batch_size=256, n_epochs=4, seed=seed)
    return model.learn(steps)


def win_shares(
    model: MaskablePPO, game: str, opponents: str, games: int, seed: int
) -> NDArray[np.float64]:
    """The model's share of the win in each of `games` games, from a random seat."""
    env = vector_env(game, games, opponents=opponents, illegal="raise")
    observations, _ = env.reset(seed=seed)
    shares = np.zeros(games)
    playing = np.ones(games, np.bool_)
    while playing.any():
        actions, _ = model.predict(observations, action_masks=env.action_masks())
        observations, rewards, ended, _, _ = env.step(actions)
        shares += rewards * playing  # only each table's first game, or short ones would count more
        playing &= ~ended
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="bombay")
    parser.add_argument("--opponents", default="random", help="an agent spec")
    parser.add_argument("--steps", type=int, default=500_000, help="decisions to train on")
    parser.add_argument("--games", type=int, default=4000, help="games to measure on")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    torch.set_num_threads(1)  # the network is too small to gain from more
    started = time.process_time()
    model = train(options.game, options.opponents, options.steps, options.seed)
    print(f"Trained for {model.num_timesteps:,} steps in {time.process_time() - started:.0f} CPU s")

    unseen = options.seed + GAMES_AT_ONCE  # training used one seed for each of its tables
    shares = win_shares(model, options.game, options.opponents, options.games, unseen)
    margin = Z_95 * shares.std(ddof=1) / np.sqrt(len(shares))
    print(
        f"Win share against {options.opponents}: {shares.mean():.1%} +/- {margin:.1%} "
        f"(95% interval, {len(shares):,} games)"
    )


if __name__ == "__main__":
    main()
