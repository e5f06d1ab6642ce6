"""Plays a round of whole games on the vector environment, and credits each seat's decisions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents import network
from agents.effects import Effect, new_foresight
from agents.network import Network
from agents.training.settings import Settings
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, array_of, as_numpy, kernel, new_array
from meeple_sim.engine import Engine
from meeple_sim.envs import vector_env
from meeple_sim.kit import Actions, Array, Float32, Int32, Record, copy_into, derive

LEARNER, NOBODY = 0, -1  # in place of a past opponent's number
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
    log_odds: Float32
    value: Float32
    effects: Int32


@dataclass(frozen=True)
class Experience:
    """A row for each decision that the learner made with more than one choice."""

    observations: Floats
    moves: NDArray[Any]  # of `_Move`
    effects: NDArray[Any]  # those of each row, end to end
    advantages: Floats


class _Desk(Record):
    engine: Engine
    advising: bool
    buffer: Actions
    effects: Array[Effect]
    # A row for each game.
    states: Bytes
    moves: Array[_Move]


@kernel
def _choose(desk: _Desk, networks: Array[Network], key: int) -> int:
    """Fill in each game's move, and return how many effects the learner's have."""
    game, size, count = desk.engine, len(desk.states) // len(desk.moves), 0
    for row, move in enumerate(desk.moves):
        state, luck = desk.states[row * size : (row + 1) * size], derive(key, row)
        move.action = move.choices = 0
        if engine.to_move(game, state) == 0:
            continue
        choices = engine.legal_actions(game, state, move.seat, desk.buffer)
        move.choices, move.action = len(choices), choices[0]
        if len(choices) == 1 or move.player == NOBODY:
            continue
        player = networks[move.player]
        move.chosen = network.draw(
            player, game, state, move.seat, choices, 1.0, derive(luck, _NETWORK)
        )
        move.action = choices[move.chosen]
        if move.player != LEARNER:
            continue
        move.log_odds, move.value = math.log(player.logits[move.chosen]), network.value(player)
        copy_into(desk.effects[count:], player.effects)
        move.effects, count = len(player.effects), count + len(player.effects)
        if desk.advising:
            advice = engine.heuristic(game, state, move.seat, choices, derive(luck, _HEURISTIC))
            for place, action in enumerate(choices):
                move.advice = place if action == advice else move.advice
    return count


class Arena:
    """Every round starts new games and ends them, so only the weights carry over."""

    def __init__(self, game: Game, settings: Settings) -> None:
        self._game, self._settings, games = game, settings, settings.games
        self._env = vector_env(game, games, self_play=True, reward="score", illegal="raise")
        self._desk = _Desk(
            engine=game.engine,
            buffer=game.new_action_buffer(),
            effects=new_array(Effect, games * len(new_foresight(game).effects)),
            states=self._env._batch.states,
            moves=new_array(_Move, games),
        )

    def play(
        self, players: Sequence[Network], dice: np.random.Generator, advised: bool = False
    ) -> Experience:
        """`players` are the learner and then its past selves."""
        games, seats = self._settings.games, self._game.players
        networks = array_of(Network, players)
        moves, effects = as_numpy(self._desk.moves), as_numpy(self._desk.effects)
        raw = effects.view(np.uint8)  # NumPy copies records a field at a time
        seated, tables = self._seat(len(players) - 1, dice), np.arange(games)
        playing, earned = np.ones(games, np.bool_), np.zeros((games, seats))
        steps, self._desk.advising = [], advised
        seen, info = self._env.reset(seed=int(dice.integers(_SEEDS)))
        while playing.any():
            moves["seat"] = movers = info["seat"]
            moves["player"] = np.where(playing, seated[tables, movers], NOBODY)
            count = _choose(self._desk, networks, int(dice.integers(_SEEDS)))
            rows = np.flatnonzero((moves["player"] == LEARNER) & (moves["choices"] > 1))
            owners = rows * seats + movers[rows]
            noted = (moves[rows], seen[rows], raw[: count * effects.itemsize].copy())
            steps.append((owners, earned.ravel()[owners], *noted))
            seen, _, ended, _, info = self._env.step(moves["action"])
            earned += self._rewards(info) * playing[:, None]
            playing &= ~ended
        owners, so_far, made, observations, caused = zip(*steps, strict=True)
        values = [each["value"] for each in made]
        gains = advantages(owners, so_far, values, earned.ravel(), self._settings.gae_lambda)
        effects = np.concatenate(caused).view(effects.dtype)
        return Experience(np.concatenate(observations), np.concatenate(made), effects, gains)

    def _rewards(self, info: dict[str, Any]) -> NDArray[np.float64]:
        """Points count against the rivals', or all would gain by drawing the game out."""
        points, rivals = info["rewards"], self._game.players - 1
        lead = points - (points.sum(axis=1, keepdims=True) - points) / max(rivals, 1)
        weight = self._settings.score_weight if rivals else 1.0  # alone, a player always wins
        paid = weight * lead / self._game.definition.typical_score
        return np.asarray(_REWARD_SCALE * (paid + (1 - weight) * info.get("wins", 0)))

    def _seat(self, past: int, dice: np.random.Generator) -> NDArray[np.int64]:
        """Who plays each seat of each game. The learner has at least one."""
        shape = (self._settings.games, self._game.players)
        seated = np.zeros(shape, np.int64)
        if past:
            given_up = dice.random(shape) < self._settings.pool_share
            seated[given_up] = dice.integers(1, past + 1, np.count_nonzero(given_up))
            full = np.flatnonzero(given_up.all(axis=1))
            seated[full, dice.integers(shape[1], size=len(full))] = LEARNER
        return seated


def advantages(
    owners: Sequence[Indices],
    earned: Sequence[NDArray[Any]],
    values: Sequence[NDArray[Any]],
    finals: NDArray[np.float64],
    gae_lambda: float,
) -> Floats:
    """Generalised advantages, along each seat's own decisions and with no discount.

    For each step: which seats decided, what they had earned until then, and what more they
    expected. A decision is paid all that its seat earns before its next one, whoever moves between.
    """
    outlook, advantage, found = finals.copy(), np.zeros(len(finals)), []
    for seats, so_far, value in zip(owners[::-1], earned[::-1], values[::-1], strict=True):
        advantage[seats] = outlook[seats] - (so_far + value) + gae_lambda * advantage[seats]
        outlook[seats] = so_far + value
        found.append(advantage[seats])
    return np.concatenate(found[::-1]).astype(np.float32)
