"""Any game in PettingZoo's two forms. The agent in seat n is ``player_n``."""

import warnings
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv

from meeple_sim.engine.arrays import has_bit
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.envs.batch import Batch, checked_seed, observation_space
from meeple_sim.envs.options import GameSource, Options, read_options
from meeple_sim.envs.records import IDLE_ACTION
from meeple_sim.envs.rendering import Frame, render_metadata
from meeple_sim.errors import IllegalActionError, MeepleError, quote, unknown
from meeple_sim.state import State

Observation = dict[str, NDArray[Any]]
Infos = dict[str, dict[str, Any]]

# Libraries fix the keys of an info at the first reset, so a result is there before it is known.
_NO_RESULT = {"score": 0, "rank": 0, "win": 0.0}


class _Seats:
    """What the two forms share."""

    def __init__(self, game: GameSource, **options: Unpack[Options]) -> None:
        settings = read_options(game, options, self_play=True)
        self.game = settings.game
        self.render_mode = settings.render_mode
        name = f"{self.game.name}_v{self.game.version - 1}"
        self.metadata = render_metadata() | {"name": name, "is_parallelizable": False}
        self.observation_slices = dict(self.game.observation_slices)
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(self.game.num_actions) for agent in self._seats
        }
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=observation_space(self.game),
                action_mask=spaces.Box(0, 1, (self.game.num_actions,), np.int8),
            )
            for agent in self._seats
        }
        self._batch = Batch(settings)
        self._seeded = False  # whether its deals follow from a seed that the user gave
        self._copied = False  # since its last reset

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _copied=True)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[self._known(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[self._known(agent)]

    def copy_state(self) -> State:
        """A copy of the game in progress, with every seat's secrets."""
        return self._batch.copy_state(0)

    def render(self) -> Frame | None:
        """The view of the lowest seat that is to move."""
        return self._batch.render(0)

    def close(self) -> None:
        """There is nothing to release."""

    def _known(self, agent: object) -> str:
        if not isinstance(agent, str) or agent not in self._seats:
            raise MeepleError(unknown("agent", agent, self._seats))
        return agent

    def _deal(self, seed: int | None) -> None:
        # Libraries make many environments by copying one, and expect each to deal for itself.
        if seed is not None:
            seed = checked_seed(seed)
            self._seeded = True
        elif self._copied and not self._seeded:
            seed = int(np.random.default_rng().integers(MAX_SEED))
        elif self._copied:
            warnings.warn(
                "this copy of a seeded environment deals the same games as every other copy; "
                "reset each with its own seed, or copy before seeding",
                stacklevel=3,
            )
        self._copied = False
        self._batch.reset([seed], np.random.default_rng)
        self.agents = list(self._seats)

    def _to_move(self, agent: str) -> bool:
        return has_bit(self._batch.movers.item(0), self._seats[agent])

    def _observation(self, state: State, agent: str, acts: bool) -> Observation:
        seat = self._seats[agent]
        mask = np.zeros(self.game.num_actions, np.int8)
        if acts:
            mask[state.legal_actions(seat)] = 1
        return {"observation": state.observe(seat), "action_mask": mask}

    def _rewards(self) -> dict[str, float]:
        return dict(zip(self._seats, self._batch.rewards[0].tolist(), strict=True))

    def _terminations(self) -> dict[str, bool]:
        return dict.fromkeys(self._seats, self._batch.ended.item(0))

    def _infos(self) -> Infos:
        batch = self._batch
        return {
            agent: {"illegal_action": has_bit(batch.forfeits.item(0), seat)}
            | (batch.result(0, seat) if batch.ended[0] else _NO_RESULT)
            for agent, seat in self._seats.items()
        }


class GameAECEnv(_Seats, AECEnv):  # type: ignore[misc]
    """A simultaneous turn is played seat by seat, each unseen by the others."""

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        with self._batch.lock:
            self._deal(seed)
            self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
            self.truncations = dict.fromkeys(self.agents, False)
            self._skip_agent_selection = None
            self._report()

    def observe(self, agent: str) -> Observation:
        """An agent's view. Its mask is empty unless it is the one to act."""
        with self._batch.lock:
            state = self.copy_state()
            agent = self._known(agent)
            acts = agent == self.agent_selection and self._to_move(agent)
        return self._observation(state, agent, acts)

    def step(self, action: Any) -> None:
        with self._batch.lock:
            if self.agents and self.terminations[self.agent_selection]:
                self._was_dead_step(action)
                return
            self._batch.require_in_progress(0)
            agent = self.agent_selection
            self._batch.step_together({self._seats[agent]: self.game.action_id(action)})
            self._cumulative_rewards[agent] = 0.0
            self._report()
            self._accumulate_rewards()

    def _report(self) -> None:
        self.rewards = self._rewards()
        self.terminations = self._terminations()
        self.infos = self._infos()
        self.agent_selection: str = self.possible_agents[self._batch.seat.item(0)]
        self._batch.show()


class GameParallelEnv(_Seats, ParallelEnv):  # type: ignore[misc]
    """A step is one decision by each seat that is to move. The others' actions are ignored."""

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        with self._batch.lock:
            self._deal(seed)
            self._batch.show()
            return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        with self._batch.lock:
            self._batch.require_in_progress(0)
            self._batch.step_together(self._moves(actions))
            self._batch.show()
            if self._batch.ended[0]:
                self.agents = []
            seen = self._observations()
            truncations = dict.fromkeys(self._seats, False)
            return seen, self._rewards(), self._terminations(), truncations, self._infos()

    def _moves(self, actions: Mapping[str, Any]) -> dict[int, int]:
        if not isinstance(actions, Mapping):
            raise IllegalActionError(f"actions must be a dict by agent, not {quote(actions)}")
        for agent in actions:
            self._known(agent)
        moves = {}
        for agent in filter(self._to_move, self._seats):
            if agent not in actions:
                raise IllegalActionError(f"{agent} is to move and has been given no action")
            moves[self._seats[agent]] = self.game.action_id(actions[agent])
        return moves

    def _observations(self) -> dict[str, Observation]:
        state = self.copy_state()
        observations = {}
        for agent in self._seats:
            observations[agent] = self._observation(state, agent, self._to_move(agent))
            if not self._to_move(agent):
                observations[agent]["action_mask"][IDLE_ACTION] = 1
        return observations

    def _infos(self) -> Infos:
        infos = super()._infos().items()
        return {agent: info | {"to_move": self._to_move(agent)} for agent, info in infos}
