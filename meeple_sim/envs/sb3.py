"""The vector environment behind Stable-Baselines3's own interface."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from meeple_sim.envs.options import GameSource, LearnerOptions, checked_reset_options
from meeple_sim.envs.vector import GameVectorEnv, Info, Observations
from meeple_sim.errors import MeepleError, require

_BY_GAME = ("action_masks", "render")  # the methods that answer with a row for each game


class GameVecEnv(VecEnv):  # type: ignore[misc]
    """Returns what ``DummyVecEnv`` would over single environments with the same options."""

    def __init__(self, game: GameSource, num_envs: int, **options: Unpack[LearnerOptions]) -> None:
        for name in ("self_play", "autoreset_mode", "max_episode_steps"):
            require(name not in options, f"{name} does not apply to a Stable-Baselines3 VecEnv")
        self._env = env = GameVectorEnv(
            game, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        self.game = env.game
        self.observation_slices = env.observation_slices
        self.observed_rules = env.observed_rules
        self.unflatten = env.unflatten
        self._actions: NDArray[Any] | None = None
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata |= {"render_fps": env.metadata["render_fps"]}

    def reset(self) -> Observations:
        for options in self._options:
            checked_reset_options(options)
        observations, info = self._env.reset(seed=self._seeds)
        self.reset_infos = _rows(info, slice(None))
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observations, NDArray[np.float32], NDArray[np.bool_], list[Info]]:
        observations, rewards, ended, _, info = self._env.step(self._actions)
        infos = _rows(info, slice(None))
        if len(finished := np.flatnonzero(ended)):
            for index, final in zip(finished, _rows(info["final_info"], finished), strict=True):
                self.reset_infos[index] = infos[index]
                infos[index] = final | {"terminal_observation": info["final_obs"][index]}
        for row in infos:
            row["TimeLimit.truncated"] = False
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self._env.close()

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        return self._env.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """The games share their attributes, so each gets the same answer."""
        name = f"single_{attr_name}" if attr_name.endswith("_space") else attr_name
        return [getattr(self._env, name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise MeepleError(f"cannot set {attr_name}: options are fixed when the games are made")

    def env_method(
        self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any
    ) -> list[Any]:
        if method_name == "copy_state":
            return [self._env.copy_state(index) for index in self._get_indices(indices)]
        if method_name not in _BY_GAME:
            raise AttributeError(f"{method_name!r} cannot be called on one game of a batch")
        rows = getattr(self._env, method_name)(*method_args, **method_kwargs)
        return [rows[index] for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _rows(info: Info, games: slice | NDArray[np.intp]) -> list[Info]:
    """A dict for each of some games, from a vector environment's columns."""
    columns = {
        name: column[games].tolist() if column.ndim == 1 else column[games]
        for name, column in info.items()
        if not name.startswith(("_", "final_"))
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
