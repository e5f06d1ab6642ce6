"""Many games as a Gymnasium vector environment, stepped by one compiled call."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from meeple_sim.compiled import Bytes, array_over
from meeple_sim.engine.features import Unflattened, unflatten
from meeple_sim.envs.batch import Batch, checked_seed, observation_space
from meeple_sim.envs.columns import Named, copies
from meeple_sim.envs.options import GameSource, LearnerOptions, checked_reset_options, read_options
from meeple_sim.envs.records import IDLE_ACTION, NEXT_STEP, NO_AUTORESET, SAME_STEP
from meeple_sim.envs.rendering import render_metadata
from meeple_sim.errors import (
    IllegalActionError,
    MeepleError,
    checked_int,
    quote,
    require,
    unknown,
)
from meeple_sim.state import State
from meeple_sim.states import States

MAX_ENVS = 2**18
_MAX_STEPS = 2**62

Observations = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]

_MODES = {
    AutoresetMode.NEXT_STEP: NEXT_STEP,
    AutoresetMode.SAME_STEP: SAME_STEP,
    AutoresetMode.DISABLED: NO_AUTORESET,
}


class GameVectorEnv(VectorEnv[Observations, Any, NDArray[Any]]):
    """Returns what ``SyncVectorEnv`` would over `GameEnv`s with the same options.

    With `self_play` the learner moves for every seat: ``info["seat"]`` is the one to move, the
    reward is that of the seat that acted, and ``info["rewards"]`` holds every seat's.
    """

    def __init__(
        self,
        game: GameSource,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        self_play: bool = False,
        max_episode_steps: int | None = None,
        threads: int = 1,
        edition: int | None = None,
        **options: Unpack[LearnerOptions],
    ) -> None:
        require(isinstance(self_play, bool), f"self_play must be a bool, not {quote(self_play)}")
        self.num_envs = checked_int("num_envs", num_envs, 1, MAX_ENVS)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.self_play = self_play
        self.max_episode_steps: int | None = None
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to ask for no limit
            self.max_episode_steps = checked_int(
                "max_episode_steps", max_episode_steps, 1, _MAX_STEPS
            )
            self._steps = np.zeros(self.num_envs, np.int64)  # in each game's episode
        self.metadata = render_metadata() | {"autoreset_mode": self.autoreset_mode}
        settings = read_options(game, options, self_play=self_play, edition=edition)
        self.game = settings.game
        self.render_mode = settings.render_mode
        self.observed_rules = dict(settings.rule_sets.ranges)
        self.observation_slices = settings.observation_slices
        self.single_observation_space = observation_space(settings)
        self.single_action_space = spaces.Discrete(self.game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._lists_rules = settings.rule_sets.is_list
        self._batch = Batch(settings, self.num_envs, _MODES[self.autoreset_mode], threads)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, Info]:
        seeds = self._seeds(seed)
        chosen = self._reset_mask(checked_reset_options(options, "reset_mask"))
        with self._batch.lock:
            super().reset(seed=seeds[0])
            self._batch.new_outputs()
            self._batch.reset(seeds, lambda: self.np_random, chosen)
            if self.max_episode_steps:
                self._steps[chosen] = 0
            self._batch.show()
            info = self._info(self._batch.columns.of_position)
            return self._batch.observations, _flagged(info, chosen)

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Info]:
        batch = self._batch
        columns = batch.columns
        with batch.lock:
            batch.actions[:] = self._actions(actions)
            playing = batch.movers != 0 if self.max_episode_steps else None
            played = {"rule_set": batch.rule_set.copy()} if self._lists_rules else {}
            batch.new_outputs()
            batch.step()
            rewards = columns.reward.copy()
            ended = columns.ended.copy()
            truncated = columns.nobody.copy()
            info = self._info(columns.of_step)
            if np.count_nonzero(ended):
                info |= (
                    self._finals(ended, played) if self._same_step else copies(columns.of_ending)
                )
            if playing is not None:
                self._steps += playing
                truncated = self._steps == self.max_episode_steps
                self._steps[ended | truncated] = 0
                self._cut_short(truncated & ~ended, info, played)
            batch.show()
            return batch.observations, rewards, ended, truncated, info

    def action_masks(self) -> Flags:
        """Which actions are legal now: a row for each game."""
        return self._batch.legal_masks()

    def copy_state(self, index: int) -> State:
        """A copy of one of the games, with every seat's secrets."""
        return self._batch.copy_state(index)

    def copy_states(self) -> States:
        """Copies of all the games, likewise."""
        varied = self._batch.settings.rule_sets.vary
        require(not varied, "States have one rule set, and these vary; use copy_state(index)")
        self._batch.require_started()
        return self._batch.states.copy()

    @property
    def state_memory(self) -> Bytes:
        """Every game's state record, end to end and live, for kernels that choose the actions."""
        return array_over(self._batch.states.positions.memory)

    def unflatten(self, observation: ArrayLike) -> Unflattened:
        """As `Game.unflatten`, with what `observe_rules` adds as ``"rules"``."""
        return unflatten(self._batch.settings.features, observation)

    def render(self) -> tuple[Any, ...]:
        return tuple(self._batch.render(index) for index in range(self.num_envs))

    def _cut_short(self, cut: Flags, info: Info, played: Info) -> None:
        """End these games as ``TimeLimit`` would, and bring `info` up to date."""
        batch = self._batch
        if not cut.any():
            return
        if not self._same_step:
            batch.abandon(cut)
            return
        if "final_info" not in info:
            info |= self._finals(np.zeros_like(cut), played)
        for index in np.flatnonzero(cut):
            info["final_obs"][index] = batch.observations[index].copy()
        final = info["final_info"]
        for name in ("action_mask", "seat", "illegal_action", *played):
            final[name][cut] = info[name][cut]
            final[f"_{name}"][cut] = True
        info["_final_obs"][cut] = info["_final_info"][cut] = True
        batch.reset([None] * self.num_envs, lambda: self.np_random, cut)
        info |= self._info(batch.columns.of_position)

    def _seeds(self, seed: Any) -> list[int | None]:
        if isinstance(seed, list | tuple) or np.ndim(seed) > 0:
            require(
                len(seed) == self.num_envs, f"{self.num_envs} seeds are needed, not {len(seed)}"
            )
            return [checked_seed(each) for each in seed]
        if (first := checked_seed(seed)) is None:
            return [None] * self.num_envs
        checked_seed(first + self.num_envs - 1)
        return list(range(first, first + self.num_envs))

    def _reset_mask(self, options: Mapping[str, Any]) -> Flags:
        if "reset_mask" not in options:
            return np.ones(self.num_envs, np.bool_)
        chosen = np.asarray(options["reset_mask"])
        require(
            chosen.shape == (self.num_envs,) and chosen.dtype == np.bool_,
            f"reset_mask must be {self.num_envs} bools, not {chosen.dtype} of shape {chosen.shape}",
        )
        if not chosen.all():
            self._batch.require_started()
        return chosen

    def _actions(self, actions: Any) -> NDArray[np.integer[Any]]:
        try:
            ids = np.asarray(actions)
        except ValueError:
            found = quote(actions)
        else:
            if ids.shape == (self.num_envs,) and ids.dtype.kind in "iu":
                return ids
            found = f"{ids.dtype} of shape {ids.shape}"
        raise IllegalActionError(f"actions must be {self.num_envs} whole numbers, not {found}")

    def _info(self, columns: Named) -> Info:
        return {"action_mask": self._batch.action_mask, **copies(columns)}

    def _finals(self, ended: Flags, played: Info) -> Info:
        """`played` names the rule sets from before the step, where they are listed."""
        batch = self._batch
        observations = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended):
            observations[index] = batch.final_observations[index].copy()
        masks = np.zeros(batch.masks.shape, np.int8)
        masks[:, IDLE_ACTION] = 1
        last = copies({"seat": batch.actor, "illegal_action": batch.columns.illegal})
        results = copies(batch.columns.of_ending) if ended.any() else {}
        return {
            "final_obs": observations,
            "_final_obs": ended.copy(),
            "final_info": _flagged({"action_mask": masks, **last, **played}, ended) | results,
            "_final_info": ended.copy(),
        }


def _autoreset_mode(mode: Any) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        raise MeepleError(
            unknown("autoreset_mode", mode, [known.value for known in AutoresetMode])
        ) from None


def _flagged(columns: Info, present: Flags) -> Info:
    """Columns in Gymnasium's form: ``_name`` says which games have ``name``; the rest read 0."""
    if not present.all():
        for column in columns.values():
            column[~present] = 0
    return columns | {f"_{name}": present.copy() for name in columns}
