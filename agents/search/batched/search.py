"""The public face of the batched search. Everything is checked here, before it reaches a kernel."""

import copy
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.search.batched.evaluation import Batches, Evaluate
from agents.search.batched.forest import (
    SELECTIONS,
    Forest,
    Settings,
    lay_out,
    plant,
)
from agents.search.batched.selfplay import Rows, play_games
from agents.search.evaluators import MAX_SIMS
from meeple_sim import Game, MeepleError, State, View, engine
from meeple_sim.compiled import Bytes, kernel
from meeple_sim.engine.chance import MAX_SEED, agent_key, root_key
from meeple_sim.errors import checked_int, checked_number, quote, require, unknown
from meeple_sim.kit import copy_into, derive, has_bit, lowest_bit

_LOWEST_SEAT = -1
_NO_GAME = -1  # `run` draws its randomness beside self-play's games, which count from 0
_MAX_BATCH = 2**20
_AGENT_BATCH = 256
_SELFPLAY_NOISE = 0.25
_MAX_MEMORY_GB = 128  # more would hold more edges than an int32 can number


@dataclass(frozen=True, eq=False)
class SearchResult:
    """What `BatchSearch.run` found, with a row for each state."""

    action: NDArray[np.int64]  #: the id of the chosen action
    policy: NDArray[np.float32]  #: by action: the target for a network's priors
    value: NDArray[np.float32]  #: by seat, clockwise from the one that searched
    action_values: NDArray[np.float32]  #: by action, for that seat; NaN if it was not tried


@kernel
def _plant_state(forest: Forest, index: int, state: Bytes, seat: int, key: int) -> int:
    """Whether the seat is to move."""
    movers = engine.to_move(forest.engine, state)
    seat = lowest_bit(movers) if seat == _LOWEST_SEAT else seat
    if movers == 0 or not has_bit(movers, seat):
        return False
    tree = lay_out(forest, index)
    copy_into(tree.state, state)
    plant(tree, seat, key)
    return True


class BatchSearch:
    """Information-set tree search of many states at once, guided by any model.

    ``evaluate(observations, masks)`` returns ``(priors, values)``: probabilities by action, and
    what each seat can expect of `final_values`, clockwise from the mover. By default that is its
    share of the win, from 0 to 1. Values on another scale are refused, and so is a call that
    needs more than `memory_gb` gigabytes. docs/own-agents.md has the options.
    """

    def __init__(
        self,
        game: Game,
        sims: int = 64,
        seed: int = 0,
        *,
        selection: str = "puct",
        score_weight: float | None = None,
        c: float = 1.25,
        alpha: float = 0.3,
        considered: int = 16,
        value_scale: float = 1.0,
        memory_gb: float = 4.0,
    ) -> None:
        require(isinstance(game, Game), f"a search needs a game from load_game, not {quote(game)}")
        if selection not in SELECTIONS:
            raise MeepleError(unknown("selection", selection, SELECTIONS))
        if score_weight is None:
            score_weight = float(game.players == 1)  # who always wins
        score_weight = checked_number("score_weight", score_weight, 0, 1)
        self.game = game
        self._root = root_key(seed)
        self._settings: dict[str, Any] = {
            "sims": checked_int("sims", sims, 1, MAX_SIMS),
            "selection": SELECTIONS.index(selection),
            "c": checked_number("c", c, 0, 100),
            "alpha": checked_number("alpha", alpha, 0.001, 1000),
            "considered": checked_int("considered", considered, 1, MAX_SIMS),
            "value_scale": checked_number("value_scale", value_scale, 0, 1000),
            "per_win": 1 - score_weight,
            "per_point": score_weight / game.point_scale,
        }
        self._memory_gb = checked_number("memory_gb", memory_gb, 0, _MAX_MEMORY_GB)
        self._by_puct = selection == "puct"
        self._runs = self._games = 0  # that were finished, so that no randomness is used twice
        self._lock = threading.RLock()

    def run(
        self,
        states: Iterable[State | View],
        evaluate: Evaluate,
        *,
        seats: Iterable[int | None] | None = None,
        temperature: float = 0.0,
        noise: float = 0.0,
    ) -> SearchResult:
        """Search each state for its seat in `seats`, by default the lowest that is to move.

        An agent's `View` stands for a state and a seat. The states are left as they are.
        """
        settings = self._exploring(evaluate, temperature, noise)
        given = _listed("states", states)
        movers = None if seats is None else _listed("seats", seats)
        movers = [None] * len(given) if movers is None else movers
        require(len(movers) == len(given), f"there are {len(movers)} seats for {len(given)} states")
        batches = Batches(self.game, settings, max(len(given), 1), self._memory_gb)
        with self._lock:
            rng_key = agent_key(self._root, _NO_GAME, self._runs)
            for index, (state, seat) in enumerate(zip(given, movers, strict=True)):
                try:
                    self._plant(batches, index, state, seat, derive(rng_key, index))
                except MeepleError as error:
                    raise type(error)(f"states[{index}]: {error}") from None
            batches.search(evaluate)
            self._runs += 1
        trees = batches.trees[: len(given)]
        return SearchResult(
            action=trees["action"].copy(),
            policy=batches.policies[: len(given)].copy(),
            action_values=batches.action_values[: len(given)].copy(),
            value=trees["value"][:, : self.game.players].copy(),
        )

    def selfplay(
        self,
        evaluate: Evaluate,
        games: int,
        *,
        batch_size: int = 256,
        temperature: float = 1.0,
        noise: float | None = None,
    ) -> Iterator[Rows]:
        """Play fresh deals, `batch_size` at once, and yield each lot as `load_selfplay`'s arrays.

        `noise` is by default 0.25 with PUCT. The model may be trained between lots.
        """
        noise = _SELFPLAY_NOISE * self._by_puct if noise is None else noise
        settings = self._exploring(evaluate, temperature, noise)
        games = checked_int("games", games, 1, MAX_SEED)
        batch_size = checked_int("batch_size", batch_size, 1, _MAX_BATCH)
        sizes = (min(batch_size, left) for left in range(games, 0, -batch_size))
        return (self._play(evaluate, settings, size) for size in sizes)

    def agent(
        self, evaluate: Evaluate, *, temperature: float = 0.0, batch_size: int = _AGENT_BATCH
    ) -> "SearchAgent":
        """A batched agent that searches for every move, in `batch_size` games side by side."""
        self._exploring(evaluate, temperature, 0.0)  # to refuse now
        fresh = copy.copy(self)
        fresh._runs = fresh._games = 0  # which a run would take for a part of the agent
        return SearchAgent(fresh, evaluate, temperature, batch_size)

    def final_values(self, wins: ArrayLike, scores: ArrayLike) -> NDArray[np.float32]:
        """What finished games are worth to the search. The last axis of each is the seats."""
        shares = np.asarray(wins)
        points = np.asarray(scores)
        players = self.game.players
        require(
            shares.shape == points.shape and points.shape[-1:] == (players,),
            f"wins and scores must have one shape that ends in {players}, "
            f"not {shares.shape} and {points.shape}",
        )
        leads = points - (points.sum(-1, keepdims=True) - points) / max(players - 1, 1)
        values = self._settings["per_win"] * shares + self._settings["per_point"] * leads
        return np.asarray(values, np.float32)

    def _exploring(self, evaluate: object, temperature: float, noise: float) -> Settings:
        require(callable(evaluate), f"evaluate must be a function, not {quote(evaluate)}")
        temperature = checked_number("temperature", temperature, 0, 100)
        noise = checked_number("noise", noise, 0, 1)
        require(self._by_puct or not noise, "noise is for puct; gumbel explores by its temperature")
        return Settings(**self._settings, temperature=temperature, noise=noise)

    def _plant(self, batches: Batches, index: int, state: object, seat: Any, rng_key: int) -> None:
        if not isinstance(state, State | View):
            raise MeepleError(f"must be a State or a View, not {quote(state)}")
        if state.game != self.game:
            raise MeepleError(f"this search is of {self.game!r} under the rules it was made for")
        if isinstance(state, View):
            require(seat in (None, state.seat), f"it is seat {state.seat}'s view")
            batches.bans[index] = ~state.action_mask
            # Its own key, so that a choice does not depend on its row, or on earlier calls.
            seat = state.seat
            rng_key = derive(derive(self._root, state.key), 0)
            state = state.sample()
        position = state.position
        mover = _LOWEST_SEAT
        if seat is not None:
            mover = self.game.checked_seat(seat)
        with position.lock:
            if not _plant_state(batches.forest, index, position.memory, mover, rng_key):
                position.mover(seat)  # says why

    def _play(self, evaluate: Evaluate, settings: Settings, games: int) -> Rows:
        batches = Batches(self.game, settings, games, self._memory_gb)
        with self._lock:
            rows = play_games(batches, evaluate, self._root, self._games)
            self._games += games
        return rows

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def __repr__(self) -> str:
        return f"<BatchSearch of {self.game.name}, {self._settings['sims']} simulations>"


@dataclass(frozen=True, eq=False)
class SearchAgent:
    """Get one from `BatchSearch.agent`."""

    search: BatchSearch
    evaluate: Evaluate
    temperature: float
    batch_size: int

    def act_batch(self, observations: object, masks: object, views: list[View]) -> SearchResult:
        return self.search.run(views, self.evaluate, temperature=self.temperature)


def _listed(name: str, items: Iterable[Any]) -> list[Any]:
    if not isinstance(items, Iterable):
        raise MeepleError(f"{name} must be a list, not {quote(items)}; put a single one in [ ]")
    return list(items)
