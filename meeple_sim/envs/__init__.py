"""Any game as an environment for reinforcement learning. docs/learning.md is the guide.

Every game's package imports this one, so each library is imported only when it is asked for.
"""

from typing import TYPE_CHECKING, Unpack

import gymnasium

from meeple_sim.errors import needing_extra

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from meeple_sim.envs.options import GameSource, LearnerOptions, Options
    from meeple_sim.envs.pettingzoo import GameAECEnv, GameParallelEnv
    from meeple_sim.envs.sb3 import GameVecEnv
    from meeple_sim.envs.vector import GameVectorEnv

__all__ = [
    "aec_env",
    "parallel_env",
    "register_gymnasium",
    "register_openspiel",
    "sb3_vec_env",
    "vector_env",
]


def register_gymnasium(env_id: str, game: str, *, edition: int | None = None) -> None:
    """Make `game`, a name or ``my_module:MY_GAME``, available to ``gym.make`` and ``gym.make_vec``.

    With `edition` the id plays that one for ever. Otherwise it chooses as `load_game` does.
    """
    gymnasium.register(
        env_id,
        entry_point="meeple_sim.envs.single:GameEnv",
        vector_entry_point="meeple_sim.envs.vector:GameVectorEnv",
        kwargs={"game": game, "edition": edition},
        # The environment makes these checks itself, and a wrapper would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )


def vector_env(
    game: "GameSource",
    num_envs: int = 1,
    *,
    autoreset_mode: "AutoresetMode | str" = "NextStep",
    self_play: bool = False,
    max_episode_steps: int | None = None,
    threads: int = 1,
    **options: Unpack["LearnerOptions"],
) -> "GameVectorEnv":
    """The vector environment that ``gym.make_vec`` gives, for a game instead of an id."""
    from meeple_sim.envs.vector import GameVectorEnv

    return GameVectorEnv(
        game,
        num_envs,
        autoreset_mode=autoreset_mode,
        self_play=self_play,
        max_episode_steps=max_episode_steps,
        threads=threads,
        **options,
    )


def aec_env(game: "GameSource", **options: Unpack["Options"]) -> "GameAECEnv":
    """A PettingZoo environment in which one seat acts at a time."""
    from meeple_sim.envs.pettingzoo import GameAECEnv

    return GameAECEnv(game, **options)


def parallel_env(game: "GameSource", **options: Unpack["Options"]) -> "GameParallelEnv":
    """A PettingZoo environment in which all the seats that are to move act together."""
    from meeple_sim.envs.pettingzoo import GameParallelEnv

    return GameParallelEnv(game, **options)


def sb3_vec_env(
    game: "GameSource", num_envs: int = 1, **options: Unpack["LearnerOptions"]
) -> "GameVecEnv":
    """The vector environment as a Stable-Baselines3 ``VecEnv``. Needs the extra ``train``."""
    with needing_extra("train", "stable_baselines3"):
        from meeple_sim.envs.sb3 import GameVecEnv

    return GameVecEnv(game, num_envs, **options)


def register_openspiel(*own: str) -> list[str]:
    """Register every installed game with OpenSpiel, and return the names that it knows them by.

    `own` are further games, as ``my_module:MY_GAME``. Needs the extra ``openspiel``.
    """
    with needing_extra("openspiel", "pyspiel"):
        from meeple_sim.envs.openspiel import register_games

    return register_games(own)
