"""Plays a round of whole games on the vector environment, and credits each seat's decisions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.neural import network
from agents.neural.effects import Effect, new_foresight
from agents.neural.network import Network
from agents.neural.settings import Settings
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, array_of, as_numpy, bytes_of, dtype_of, kernel, new_array
from meeple_sim.engine import Engine
from meeple_sim.envs import vector_env
from meeple_sim.kit import Actions, Array, Float32, Int32, Record, copy_into, derive

# In place of a past opponent's number.
LEARNER = 0
NOBODY = -1
_SEEDS = 2**62
_REWARD_SCALE = 10  # so that returns spread by about 1
_NETWORK, _HEURISTIC = range(2)

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


class _Move(Record):
    player: Int32  # the network to ask
    seat: Int32
    action: Int32
    choices: Int32
    # Places among the choices.
    chosen: Int32
    advice: Int32  # the heuristic's, if it was asked
    log_probability: Float32
    value: Float32
    effects: Int32


@dataclass(frozen=True)
class Experience:
    """A row for each decision that the learner made with more than one choice."""

    observations: Floats
    moves: NDArray[Any]  # of `_Move`
    effects: NDArray[Any]  # those of each row, end to end
    advantages: Floats


class Step(NamedTuple):
    """The learner's decisions in one step of the vector environment."""

    seats: Indices  # among all the seats of all the games
    earned: NDArray[np.float64]  # by those seats, before they decided
    observations: Floats
    moves: NDArray[Any]
    effects: NDArray[np.uint8]  # as bytes, since NumPy copies records a field at a time


class RolloutBuffers(Record):
    """What the kernel reads and writes at each step of the vector environment."""

    engine: Engine
    advising: bool
    buffer: Actions
    effects: Array[Effect]
    # A row for each game.
    states: Bytes
    moves: Array[_Move]


@kernel
def _choose(buffers: RolloutBuffers, networks: Array[Network], key: int) -> int:
    """Fill in each game's move, and return how many effects the learner's have."""
    game = buffers.engine
    size = len(buffers.states) // len(buffers.moves)
    count = 0
    for row, move in enumerate(buffers.moves):
        state = buffers.states[row * size : (row + 1) * size]
        rng_key = derive(key, row)
        move.action = move.choices = 0
        if engine.to_move(game, state) == 0:
            continue
        choices = engine.legal_actions(game, state, move.seat, buffers.buffer)
        move.choices = len(choices)
        move.action = choices[0]
        if len(choices) == 1 or move.player == NOBODY:
            continue
        player = networks[move.player]
        move.chosen = network.draw(
            player, game, state, move.seat, choices, 1.0, derive(rng_key, _NETWORK)
        )
        move.action = choices[move.chosen]
        if move.player != LEARNER:
            continue
        move.log_probability = math.log(player.probabilities[move.chosen])
        move.value = network.value(player)
        copy_into(buffers.effects[count:], player.effects)
        move.effects = len(player.effects)
        count = count + len(player.effects)
        if buffers.advising:
            advice = engine.heuristic(game, state, move.seat, choices, derive(rng_key, _HEURISTIC))
            for place, action in enumerate(choices):
                move.advice = place if action == advice else move.advice
    return count


class Collector:
    """Every round starts new games and ends them, so only the weights carry over."""

    def __init__(self, game: Game, settings: Settings) -> None:
        self._game = game
        self._settings = settings
        games = settings.games
        self._env = vector_env(game, games, self_play=True, reward="score", illegal="raise")
        self._buffers = RolloutBuffers(
            engine=game.engine,
            buffer=game.new_action_buffer(),
            effects=new_array(Effect, games * len(new_foresight(game).effects)),
            states=self._env.state_memory,
            moves=new_array(_Move, games),
        )

    def play(
        self, players: Sequence[Network], rng: np.random.Generator, advised: bool = False
    ) -> Experience:
        """`players` are the learner and then its past selves."""
        games = self._settings.games
        networks = array_of(Network, players)
        seated = self._seat(len(players) - 1, rng)
        moves = as_numpy(self._buffers.moves)
        playing = np.ones(games, np.bool_)
        earned = np.zeros((games, self._game.players))
        steps = []
        self._buffers.advising = advised
        observations, info = self._env.reset(seed=int(rng.integers(_SEEDS)))
        while playing.any():
            moves["seat"] = info["seat"]
            moves["player"] = np.where(playing, seated[np.arange(games), info["seat"]], NOBODY)
            effect_count = _choose(self._buffers, networks, int(rng.integers(_SEEDS)))
            steps.append(self._record(moves, observations, earned, effect_count))
            observations, _, ended, _, info = self._env.step(moves["action"])
            earned += self._rewards(info) * playing[:, None]
            playing &= ~ended
        return Experience(
            observations=np.concatenate([step.observations for step in steps]),
            moves=np.concatenate([step.moves for step in steps]),
            effects=np.concatenate([step.effects for step in steps]).view(dtype_of(Effect)),
            advantages=generalised_advantages(
                [step.seats for step in steps],
                [step.earned for step in steps],
                [step.moves["value"] for step in steps],
                earned.ravel(),
                self._settings.gae_lambda,
            ),
        )

    def _record(
        self, moves: NDArray[Any], observations: Floats, earned: NDArray[Any], effect_count: int
    ) -> Step:
        games = np.flatnonzero((moves["player"] == LEARNER) & (moves["choices"] > 1))
        seats = games * self._game.players + moves["seat"][games]
        effects = as_numpy(bytes_of(self._buffers.effects[:effect_count])).copy()
        return Step(seats, earned.ravel()[seats], observations[games], moves[games], effects)

    def _rewards(self, info: dict[str, Any]) -> NDArray[np.float64]:
        """Points count against the rivals', or all would gain by drawing the game out."""
        points = info["rewards"]
        rivals = self._game.players - 1
        lead = points - (points.sum(axis=1, keepdims=True) - points) / max(rivals, 1)
        weight = self._settings.score_weight if rivals else 1.0  # alone, a player always wins
        paid = weight * lead / self._game.point_scale
        return np.asarray(_REWARD_SCALE * (paid + (1 - weight) * info.get("wins", 0)))

    def _seat(self, past: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Who plays each seat of each game. The learner has at least one."""
        shape = (self._settings.games, self._game.players)
        seated = np.zeros(shape, np.int64)
        if past:
            given_up = rng.random(shape) < self._settings.pool_share
            seated[given_up] = rng.integers(1, past + 1, np.count_nonzero(given_up))
            full = np.flatnonzero(given_up.all(axis=1))
            seated[full, rng.integers(shape[1], size=len(full))] = LEARNER
        return seated


def generalised_advantages(
    owners: Sequence[Indices],
    earned: Sequence[NDArray[Any]],
    values: Sequence[NDArray[Any]],
    finals: NDArray[np.float64],
    gae_lambda: float,
) -> Floats:
    """Advantages by GAE, along each seat's own decisions and with no discount.

    For each step: which seats decided, what they had earned until then, and what more they
    expected. A decision is paid all that its seat earns before its next one, whoever moves between.
    """
    outlook = finals.copy()
    advantage = np.zeros(len(finals))
    found = []
    for seats, so_far, value in zip(owners[::-1], earned[::-1], values[::-1], strict=True):
        advantage[seats] = outlook[seats] - (so_far + value) + gae_lambda * advantage[seats]
        outlook[seats] = so_far + value
        found.append(advantage[seats])
    return np.concatenate(found[::-1]).astype(np.float32)
