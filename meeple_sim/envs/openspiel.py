"""Any game as an OpenSpiel game.

A game opens with a few chance nodes, whose outcomes are the digits of a deal's number. That fixes
the set-up. A move that draws is followed by one more, and takes effect after it. So the caller's
own generator deals, as in OpenSpiel's own games, and a clone cannot foresee a draw.
"""

import functools
import hashlib
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
import pyspiel
from numpy.typing import NDArray

from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.contract import Definition
from meeple_sim.engine.setup import find_game
from meeple_sim.envs.draws import OUTCOMES, choose_outcome, is_draw
from meeple_sim.errors import IllegalActionError, MeepleError, checked_int, require
from meeple_sim.game import load_game
from meeple_sim.registry import list_games
from meeple_sim.state import State

DEAL = 0  # never offered: played first, it takes the game object's next deal whole
_DIGITS = 6  # of a deal's number, each a byte
_CHANCES = [(outcome + 1, 1 / OUTCOMES) for outcome in range(OUTCOMES)]
_dealing = threading.Lock()
_ANY_EDITION = 0  # the newest, unless the rules call for another
_DIGEST_BYTES = 16
_SAMPLE_SEEDS = 2**53  # as many as a float in [0, 1) can tell apart


def register_games(own: tuple[str, ...]) -> list[str]:
    return [_register(name) for name in (*list_games(), *own)]


@functools.cache
def _register(name: str) -> str:
    kind = _game_type(find_game(name))
    # A class, not a closure: OpenSpiel drops its creators after Python has shut down.
    pyspiel.register_game(kind, type("SpielGame", (SpielGame,), {"source": name}))
    return str(kind.short_name)


def _game_type(definition: Definition) -> Any:
    kinds = pyspiel.GameType
    # A simultaneous turn is played seat by seat, so a seat's moves are hidden from the next.
    hidden = definition.hidden_information or definition.simultaneous
    information = kinds.Information
    return kinds(
        short_name=f"meeple_{definition.name}",
        long_name=definition.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=information.IMPERFECT_INFORMATION
        if hidden
        else information.PERFECT_INFORMATION,
        utility=kinds.Utility.CONSTANT_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=definition.player_counts[-1],
        min_num_players=definition.player_counts[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=definition.pictures.describe is not None,
        provides_observation_tensor=True,
        parameter_specification={
            "players": definition.default_players,
            "rules": "",
            "edition": _ANY_EDITION,
            "rng_seed": 0,
        },
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """Deal n is set up as ``new_state(seed=rng_seed, deal=n)``. Returns are win shares."""

    source: ClassVar[str]

    def __init__(self, params: Mapping[str, Any]) -> None:
        chosen = None if params["edition"] == _ANY_EDITION else {"edition": params["edition"]}
        self.game = game = load_game(
            self.source, params["players"], params["rules"] or None, chosen
        )
        self._seed = checked_int("rng_seed", params["rng_seed"], 0, MAX_SEED)
        self._deals = 0
        self._copied = False
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=OUTCOMES + 1,
            num_players=game.players,
            min_utility=0.0,
            max_utility=1.0,
            utility_sum=1.0,
            max_game_length=game.layout.max_steps,
        )
        super().__init__(_game_type(game.definition), info, dict(params))

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _DIGITS + self.game.layout.max_steps

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if isinstance(iig_obs_type, Mapping):  # C++ leaves out a type that it was not given
            iig_obs_type, params = None, iig_obs_type
        require(not params, "observations take no parameters")
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        require(
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER,
            "an observation is one seat's whole view; its public and private parts are not split",
        )
        return _Observer(self, kind.perfect_recall)

    def deal(self, number: int) -> State:
        return self.game.new_state(self._seed, number)

    def next_deal(self) -> State:
        if self._copied:
            warnings.warn(
                f"chance outcome {DEAL} deals the same games in every copy of a game; "
                "sample from chance_outcomes() instead, or give each copy its own rng_seed",
                stacklevel=1,  # the caller is OpenSpiel's C++
            )
        with _dealing:
            self._deals += 1
            return self.deal(self._deals - 1)

    def __reduce__(self) -> tuple[Any, ...]:
        params = {**self.get_parameters(), "edition": self.game.edition}
        return _load, (self.source, params, self._deals)


def _load(name: str, params: dict[str, Any], deals: int) -> SpielGame:
    game: SpielGame = pyspiel.load_game(_register(name), params)
    game._deals = deals
    game._copied = True
    return game


class SpielState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones and serialises this through its attributes."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self._digits: tuple[int, ...] = ()  # of the deal's number, so far
        self._state: State | None = None
        self._mover = int(pyspiel.PlayerId.CHANCE)
        self._drawing: int | None = None  # the mover's action, while it awaits its chance node
        # By seat: digests of its latest observation, and of all that it has seen and done.
        self._seen = [b""] * game.game.players
        self._recalled = [b""] * game.game.players

    def current_player(self) -> int:
        return self._mover if self._drawing is None else int(pyspiel.PlayerId.CHANCE)

    def is_terminal(self) -> bool:
        return self._mover == int(pyspiel.PlayerId.TERMINAL)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(_CHANCES) if self.is_chance_node() else []

    def returns(self) -> list[float]:
        if self._state is None or not self.is_terminal():
            return [0.0] * len(self._seen)
        return [float(share) for share in self._state.win_shares()]

    def copy_state(self) -> State:
        """A copy of the game in progress, with every seat's secrets."""
        return self._dealt().copy()

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """A state in which all that `player` cannot know is drawn afresh.

        The history, and what the others recall, would carry the true secrets. So they start here.
        """
        require(not self.is_chance_node(), "a chance node cannot be resampled; apply its outcome")
        sample = SpielState(self.get_game())
        sample._state = self._dealt().determinize(player, int(sampler() * _SAMPLE_SEEDS))
        sample._mover = self._mover
        sample._seen[player] = self._seen[player]
        sample._recalled[player] = self._recalled[player]
        sample._look()
        return sample

    def _legal_actions(self, player: int) -> list[int]:
        return self._dealt().legal_actions(player)

    def _apply_action(self, action: int) -> None:
        state = self._state
        if self.is_terminal():
            raise IllegalActionError("the game is over")
        if state is None:
            self._deal(action)
        elif self._drawing is not None:
            choose_outcome(state, _from_zero(action))
            self._move(self._drawing)
        elif action in state.legal_actions(self._mover) and is_draw(state, self._mover, action):
            self._drawing = action
        else:
            self._move(action)

    def _deal(self, outcome: int) -> None:
        game: SpielGame = self.get_game()
        if outcome == DEAL and not self._digits:
            self._state = game.next_deal()
        else:
            self._digits += (_from_zero(outcome),)
            if len(self._digits) < _DIGITS:
                return
            self._state = game.deal(int.from_bytes(bytes(self._digits)))
        self._mover = self._state.to_move[0]
        self._look()

    def _move(self, action: int) -> None:
        state = self._dealt()
        shared = len(state.to_move) > 1
        state.apply(action, self._mover)
        self._drawing = None
        self._recall(self._mover, str(action).encode())
        # A seat finishes its part of a shared turn, even if a sample put an earlier seat back.
        movers = state.to_move
        if not (shared and self._mover in movers):
            self._mover = movers[0] if movers else int(pyspiel.PlayerId.TERMINAL)
        self._look()

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return "deal" if action == DEAL else f"outcome {action}"
        return str(self.get_game().game.action_name(action))

    def _look(self) -> None:
        """Let each seat remember what it now sees."""
        state = self._dealt()
        for seat, before in enumerate(self._seen):
            # Only a change counts: even the number of a rival's hidden moves is a secret.
            if (seen := _digest(state.observe(seat).tobytes())) != before:
                self._seen[seat] = seen
                self._recall(seat, seen)

    def _recall(self, seat: int, event: bytes) -> None:
        self._recalled[seat] = _digest(self._recalled[seat] + event)

    def _dealt(self) -> State:
        if self._state is None:
            raise MeepleError("no game has been dealt; apply the chance outcomes first")
        return self._state

    def __str__(self) -> str:
        if self._state is None:
            return f"Not dealt yet {list(self._digits)}"
        if self._drawing is None:
            return str(self._state)
        return f"{self._state}\nDrawing for {self._state.game.action_name(self._drawing)}"

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own way would not register the game, or keep its edition.
        return _restore, (self.get_game(), self.serialize())


def _from_zero(outcome: int) -> int:
    if not 1 <= outcome <= OUTCOMES:
        raise IllegalActionError(f"a chance outcome is from 1 to {OUTCOMES}, not {outcome}")
    return outcome - 1


def _restore(game: SpielGame, serialized: str) -> Any:
    return game.deserialize_state(serialized)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_DIGEST_BYTES]


class _Observer:
    """A seat's present view; or, with perfect recall, a name for all that it has seen and done."""

    def __init__(self, spiel_game: SpielGame, perfect_recall: bool) -> None:
        game = spiel_game.game
        tensor = np.zeros(game.observation_size, np.float32)
        parts = {name: tensor[part] for name, part in game.observation_slices.items()}
        self.tensor: NDArray[np.float32] | None = None if perfect_recall else tensor
        self.dict = {} if perfect_recall else parts

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = 0 if state._state is None else state._state.observe(player)

    def string_from(self, state: SpielState, player: int) -> str:
        if self.tensor is None:
            return f"seat {player} {state._recalled[player].hex()}"
        return "Not dealt yet" if state._state is None else state._state.describe(player)
