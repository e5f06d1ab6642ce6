"""One game as a Gymnasium environment."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from meeple_sim.engine.features import Unflattened, unflatten
from meeple_sim.envs.batch import Batch, checked_seed, observation_space
from meeple_sim.envs.options import GameSource, LearnerOptions, checked_reset_options, read_options
from meeple_sim.envs.rendering import render_metadata
from meeple_sim.state import State

Observation = NDArray[np.float32]


class GameEnv(gymnasium.Env[Observation, Any]):
    """The learner has one seat. A step is one of its decisions, and all the replies to it."""

    metadata = render_metadata()

    def __init__(
        self,
        game: GameSource,
        *,
        edition: int | None = None,
        **options: Unpack[LearnerOptions],
    ) -> None:
        settings = read_options(game, options, self_play=False, edition=edition)
        self.game = settings.game
        self.render_mode = settings.render_mode
        self.observed_rules = dict(settings.rule_sets.ranges)
        self.observation_slices = settings.observation_slices
        self.observation_space = observation_space(settings)
        self.action_space = gymnasium.spaces.Discrete(self.game.num_actions)
        self._batch = Batch(settings)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        seed = checked_seed(seed)
        checked_reset_options(options)
        with self._batch.lock:
            super().reset(seed=seed)
            self._batch.reset([seed], lambda: self.np_random)
            self._batch.show()
            return self._batch.observations[0].copy(), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        with batch.lock:
            batch.actions[0] = self.game.action_id(action)
            batch.step()
            batch.show()
            info = self._info()
            if ended := batch.ended.item(0):
                info |= batch.result(0, info["seat"])
            return batch.observations[0].copy(), batch.reward.item(0), ended, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now, under the name that sb3-contrib looks for."""
        mask: NDArray[np.bool_] = self._batch.legal_masks()[0]
        return mask

    def copy_state(self) -> State:
        """A copy of the game in progress, with every seat's secrets."""
        return self._batch.copy_state(0)

    def unflatten(self, observation: ArrayLike) -> Unflattened:
        """As `Game.unflatten`, with what `observe_rules` adds as ``"rules"``."""
        return unflatten(self._batch.settings.features, observation)

    def render(self) -> Any:
        return self._batch.render(0)

    def _info(self) -> dict[str, Any]:
        batch = self._batch
        info = {
            "action_mask": batch.masks[0].copy(),
            "seat": batch.seat.item(0),
            "illegal_action": batch.forfeits.item(0) != 0,
        }
        if batch.settings.rule_sets.is_list:
            info["rule_set"] = batch.rule_set.item(0)
        return info
