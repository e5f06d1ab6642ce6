"""Any game in PettingZoo's two forms. The agent in seat n is ``player_n``."""

import warnings
from collections.abc import Container, Mapping
from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv

from meeple_sim.engine.arrays import has_bit
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.envs.batch import Batch, checked_seed, observation_space
from meeple_sim.envs.options import GameSource, Options, checked_reset_options, read_options
from meeple_sim.envs.records import IDLE_ACTION
from meeple_sim.envs.rendering import Frame, render_metadata
from meeple_sim.errors import IllegalActionError, MeepleError, quote, require, unknown
from meeple_sim.state import State

Observation = dict[str, NDArray[Any]]
Infos = dict[str, dict[str, Any]]

# Libraries fix the keys of an info at the first reset, so a result is there before it is known.
_NO_RESULT = {"score": 0, "rank": 0, "win": 0.0}
_PROBE = "options"  # a key that PettingZoo's own tests hand to every `reset`


class _Seats:
    """What the two forms share."""

    def __init__(self, game: GameSource, **options: Unpack[Options]) -> None:
        settings = read_options(game, options, self_play=True)
        require(
            not (settings.rule_sets.vary or settings.rule_sets.labels),
            "only Gymnasium's and Stable-Baselines3's environments vary or observe their rules",
        )
        self.game = settings.game
        self.render_mode = settings.render_mode
        name = f"{self.game.name}_v{self.game.version - 1}"
        self.metadata = render_metadata() | {"name": name, "is_parallelizable": False}
        self.observation_slices = settings.observation_slices
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(self.game.num_actions) for agent in self._seats
        }
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=observation_space(settings),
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

    def _deal(self, seed: int | None, options: object) -> None:
        checked_reset_options(options, _PROBE)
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
        self._owed = dict.fromkeys(self._seats, 0.0)

    def _movers(self) -> list[str]:
        movers = self._batch.movers.item(0)
        return [agent for agent, seat in self._seats.items() if has_bit(movers, seat)]

    def _play(self, moves: Mapping[int, int]) -> None:
        self._batch.step_together(moves)
        for agent, reward in zip(self._seats, self._batch.rewards[0].tolist(), strict=True):
            self._owed[agent] += reward

    def _pay(self, payees: Container[str]) -> dict[str, float]:
        """Every agent's reward for this step. Any but the `payees` get theirs later."""
        rewards = {agent: owed if agent in payees else 0.0 for agent, owed in self._owed.items()}
        self._owed = {agent: owed - rewards[agent] for agent, owed in self._owed.items()}
        return rewards

    def _infos(self, ended: bool) -> Infos:
        batch = self._batch
        return {
            agent: {"illegal_action": has_bit(batch.forfeits.item(0), seat)}
            | (batch.result(0, seat) if ended else _NO_RESULT)
            for agent, seat in self._seats.items()
        }


class GameAECEnv(_Seats, AECEnv):  # type: ignore[misc]
    """A simultaneous turn is played seat by seat, each unseen by the others."""

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        with self._batch.lock:
            self._deal(seed, options)
            self._have_acted: set[str] = set()
            self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
            self.truncations = dict.fromkeys(self.agents, False)
            self._skip_agent_selection = None
            self._report()

    def observe(self, agent: str) -> Observation:
        """An agent's view. Its mask is empty unless it is the one to act."""
        with self._batch.lock:
            state = self.copy_state()
            agent = self._known(agent)
            acts = agent == self.agent_selection and agent in self._movers()
        seat = self._seats[agent]
        mask = np.zeros(self.game.num_actions, np.int8)
        if acts:
            mask[state.legal_actions(seat)] = 1
        return {"observation": state.observe(seat), "action_mask": mask}

    def step(self, action: Any) -> None:
        with self._batch.lock:
            if self.agents and self.terminations[self.agent_selection]:
                self._was_dead_step(action)
                return
            self._batch.require_in_progress(0)
            agent = self.agent_selection
            self._play({self._seats[agent]: self.game.action_id(action)})
            self._have_acted.add(agent)
            self._cumulative_rewards[agent] = 0.0
            self._report()
            self._accumulate_rewards()

    def _report(self) -> None:
        ended = self._batch.ended.item(0)
        # A learner credits a reward to the agent's last action, and RLlib drops one that has none.
        self.rewards = self._pay(self._seats if ended else self._have_acted)
        self.terminations = dict.fromkeys(self._seats, ended)
        self.infos = self._infos(ended)
        self.agent_selection: str = self.possible_agents[self._batch.seat.item(0)]
        self._batch.show()


class GameParallelEnv(_Seats, ParallelEnv):  # type: ignore[misc]
    """A step is one decision by each seat that is to move. The others' actions are ignored.

    Every agent is handed every step, so it could count its rivals' hidden moves. A simultaneous
    turn therefore always takes the layout's `turn_steps`, and a seat that has done its part learns
    nothing until the last of them.
    """

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        with self._batch.lock:
            self._deal(seed, options)
            self._views: dict[str, NDArray[np.float32]] = {}  # the last that each agent was shown
            self._begin_turn()
            self._batch.show()
            return self._observations(self._seats), self._infos(False)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        with self._batch.lock:
            if not self.agents:
                self._batch.require_in_progress(0)
            if moves := self._moves(actions):
                self._play_turn(moves)
            self._steps_left -= 1
            informed: Container[str] = self._deciding
            ended = False
            if not self._steps_left or self._batch.forfeits[0]:
                informed = self._seats
                ended = self._batch.ended.item(0)
                self._begin_turn()
            if ended:
                self.agents = []
            self._batch.show()
            return (
                self._observations(informed),
                self._pay(informed),
                dict.fromkeys(self._seats, ended),
                dict.fromkeys(self._seats, False),
                self._infos(ended),
            )

    def _begin_turn(self) -> None:
        self._deciding = self._movers()
        self._steps_left = self.game.layout.turn_steps if len(self._deciding) > 1 else 1

    def _play_turn(self, moves: Mapping[int, int]) -> None:
        """Play one step of the turn, and note who has more to decide in it."""
        state = self.copy_state()
        self._play(moves)
        self._deciding = []
        if self._batch.ended[0]:
            return
        for seat, action in moves.items():
            was_last = state.to_move == (seat,)
            state.apply(action, seat)
            if was_last and state.to_move != (seat,):
                break  # the turn is over, so these movers are the next one's
            if seat in state.to_move:
                self._deciding.append(self.possible_agents[seat])
                require(
                    was_last or self._steps_left > 1,
                    f"a seat of {self.game.title} makes over {self.game.layout.turn_steps} "
                    "decisions in a simultaneous turn; give the most as its Layout's turn_steps",
                )

    def _moves(self, actions: Mapping[str, Any]) -> dict[int, int]:
        if not isinstance(actions, Mapping):
            raise IllegalActionError(f"actions must be a dict by agent, not {quote(actions)}")
        for agent in actions:
            self._known(agent)
        moves = {}
        for agent in self._deciding:
            if agent not in actions:
                raise IllegalActionError(f"{agent} is to move and has been given no action")
            moves[self._seats[agent]] = self.game.action_id(actions[agent])
        return moves

    def _observations(self, informed: Container[str]) -> dict[str, Observation]:
        """An agent that is not `informed` is shown its last view again."""
        state = self.copy_state()
        observations: dict[str, Observation] = {}
        for agent, seat in self._seats.items():
            if agent in informed:
                self._views[agent] = state.observe(seat)
            mask = np.zeros(self.game.num_actions, np.int8)
            mask[state.legal_actions(seat) if agent in self._deciding else IDLE_ACTION] = 1
            observations[agent] = {"observation": self._views[agent].copy(), "action_mask": mask}
        return observations

    def _infos(self, ended: bool) -> Infos:
        infos = super()._infos(ended).items()
        return {agent: info | {"to_move": agent in self._deciding} for agent, info in infos}
