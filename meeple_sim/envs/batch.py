"""A batch of games as Python drives it. Everything is checked here, before it reaches a kernel."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from meeple_sim.agent.seats import any_listens
from meeple_sim.compiled import (
    Bool,
    Float32,
    Int8,
    Int64,
    Kernel,
    array_of,
    as_numpy,
    new_array,
)
from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.engine.positions import flat
from meeple_sim.envs import stepping
from meeple_sim.envs.columns import LiveColumns, new_columns
from meeple_sim.envs.loader import Loader
from meeple_sim.envs.options import REWARDS, Settings
from meeple_sim.envs.records import (
    ANY_SEAT,
    NO_AUTORESET,
    NO_SEED,
    SAME_STEP,
    EnvBatch,
    Slot,
)
from meeple_sim.envs.rendering import Frame, render
from meeple_sim.errors import IllegalActionError, MeepleError, checked_int
from meeple_sim.game import Game
from meeple_sim.state import State
from meeple_sim.states import States


class NoGameError(MeepleError, ResetNeeded):
    """An environment was used before `reset`, or stepped after its game had ended."""


def observation_space(settings: Settings) -> spaces.Space[Any]:
    return spaces.Box(0.0, 1.0, (settings.observation_size,), np.float32)


def checked_seed(seed: object) -> int | None:
    return None if seed is None else checked_int("seed", seed, 0, MAX_SEED)


class Batch:
    """Games that one call steps. Its arrays are live: copy whatever is handed on.

    Kernels release the GIL, so an environment holds `lock` through each of its calls.
    """

    def __init__(
        self, settings: Settings, size: int = 1, autoreset: int = NO_AUTORESET, threads: int = 1
    ) -> None:
        self.settings = settings
        self.game = settings.game
        self.size = size
        self.started = False
        self.states = self.game.new_states(size, threads=threads)
        self.lock = self.states.positions.lock
        self._pool = self.states.positions.pool
        self._loaders = [Loader(settings, size) for _ in self._pool.signals]
        self._parts = _new_parts(settings, self.states, autoreset, self._loaders)
        self._records = records = self._parts[0]
        self._chosen = new_array(Bool, size)
        self._seeds = new_array(Int64, size)
        self._slots = slots = as_numpy(records.slots)
        self.rule_set = slots["rule_set"]
        if settings.rule_sets.is_drawn:
            self.rule_set[:] = np.arange(size)
        self.actions = as_numpy(records.actions)
        self.final_observations = as_numpy(records.final_observations).reshape(size, -1)
        self.masks = as_numpy(records.masks).reshape(size, -1)
        self._observation_shape = (size, settings.observation_size)
        self.new_outputs()
        self.seat = slots["seat"]
        self.actor = slots["actor"]
        self.movers = slots["movers"]
        self.reward = slots["reward"]
        self.ended = slots["ended"]
        self.forfeits = slots["forfeits"]
        self.rewards = slots["rewards"][:, : self.game.players]
        self.results = slots["results"][:, : self.game.players]
        self.columns = LiveColumns(records, settings.rule_sets.is_list)

    def new_outputs(self) -> None:
        """Have the next reset or step write to other arrays, so that these need no copy."""
        self.observations = np.empty(self._observation_shape, np.float32)
        self.action_mask = np.empty(self.masks.shape, np.int8)
        self._outputs = (flat(self.observations), flat(self.action_mask))

    def reset(
        self,
        seeds: Sequence[int | None],
        entropy: Callable[[], np.random.Generator],
        chosen: NDArray[np.bool_] | bool = True,
    ) -> None:
        """Begin an episode in the chosen slots: the first of a seed, or else the next one."""
        as_numpy(self._chosen)[:] = chosen
        as_numpy(self._seeds)[:] = [
            seed if seed is not None else NO_SEED if self.started else entropy().integers(MAX_SEED)
            for seed in seeds
        ]
        self._start()

    def step(self) -> None:
        """Play `actions`. If one of them has to be refused, no game changes."""
        if len(self._parts) == 1:
            index = self._run(0, stepping.step, False)
        elif (index := stepping.check(self._records)) == stepping.STEPPED:
            self._pool.do(lambda part: self._run(part, stepping.step, True))
        if index != stepping.STEPPED:
            self._refuse(index, self.seat.item(index), self.actions.item(index))

    def step_together(self, actions: Mapping[int, int]) -> None:
        """In the first slot, play an action id for each of some seats that are to move."""
        state = self.copy_state(0)
        forfeits = 0
        for seat, action in actions.items():
            if action not in state.legal_actions(seat):
                if self.settings.raise_on_illegal:
                    self._refuse(0, seat, action)
                forfeits |= 1 << seat
        by_seat = array_of(Int64, [actions.get(seat, 0) for seat in range(self.game.players)])
        stepping.step_together(self._records, by_seat, sum(1 << seat for seat in actions), forfeits)

    def result(self, index: int, seat: int) -> dict[str, Any]:
        """How a seat finished the episode that last ended in a slot."""
        result = self.results[index, seat]
        return dict(zip(result.dtype.names, result.item(), strict=True))

    def copy_state(self, index: int) -> State:
        index = checked_int("index", index, 0, self.size - 1)
        with self.lock:
            self.require_started()
            position = self.states[index].position
            return State(self._game_of(index), position.memory, position.key)

    def legal_masks(self) -> NDArray[np.bool_]:
        with self.lock:
            self.require_started()
            return self.masks.astype(np.bool_)

    def abandon(self, chosen: NDArray[np.bool_]) -> None:
        """End the episodes in the chosen slots with no result. Their views stay as they are."""
        self.movers[chosen] = 0
        self.ended[chosen] = True

    def render(self, index: int) -> Frame | None:
        """The view of the seat that is shown in a slot."""
        if self.settings.render_mode is None:
            return None
        with self.lock:
            state = self.copy_state(index)
            seat = self.seat.item(index)
        return render(state, seat, self.settings.render_mode)

    def show(self) -> None:
        """After a reset or a step, since the mode "human" does not wait to be asked."""
        if self.settings.render_mode == "human":
            for index in range(self.size):
                self.render(index)

    def require_started(self) -> None:
        if not self.started:
            raise NoGameError("no game has been dealt; call reset() first")

    def require_in_progress(self, index: int) -> None:
        self.require_started()
        if not self.movers[index]:
            raise NoGameError(f"{self._where(index)}the game is over; call reset() first")

    def _start(self) -> None:
        self._pool.do(lambda part: self._run(part, stepping.start, self._chosen, self._seeds))
        self.started = True

    def _run(self, part: int, kernel: Kernel[...], *arguments: Any) -> int:
        """`start` or `step` one thread's slots, to the end of any batched opponent's replies."""
        found = kernel(self._parts[part], *self._outputs, *arguments)
        if self._loaders[part].pauses and found == stepping.STEPPED:
            stepping.resume(self._parts[part], *self._outputs)
        return found

    def _refuse(self, index: int, seat: int, action: int) -> NoReturn:
        self.require_in_progress(index)
        try:
            self.copy_state(index).apply(action, seat)  # for its account of what is wrong
        except IllegalActionError as error:
            raise IllegalActionError(f"{self._where(index)}{error}") from None
        raise RuntimeError("a legal action was refused")

    def _where(self, index: int) -> str:
        return f"environment {index}: " if self.size > 1 else ""

    def _game_of(self, index: int) -> Game:
        if not self.settings.rule_sets.is_drawn:
            return self.settings.rule_sets.games[int(self.rule_set[index])]
        return self._loader_of(index).drawn.get(index, (self.game,))[0]

    def _loader_of(self, index: int) -> Loader:
        pairs = zip(self._loaders, self._parts, strict=True)
        return next(loader for loader, records in pairs if index < records.part.stop)

    def __reduce__(self) -> tuple[Any, ...]:
        # Views hold addresses, so a copy is a new batch into which the games are put back.
        arguments = (self.settings, self.size, self._records.autoreset, len(self._parts))
        if not self.started:
            return Batch, arguments
        with self.lock:
            drawn = {slot: game for each in self._loaders for slot, (game, _) in each.drawn.items()}
            return Batch, arguments, (self._slots.copy(), self.states.copy(), drawn)

    def __setstate__(self, saved: tuple[NDArray[Any], States, dict[int, Game]]) -> None:
        self._slots[:], self.states[:], drawn = saved
        for index, game in drawn.items():
            self._loader_of(index).put(index, game)
        self._start()  # none is chosen, so this only redraws the views


def _new_parts(
    settings: Settings, states: States, autoreset: int, loaders: list[Loader]
) -> list[EnvBatch]:
    """One for each thread. They share the slots, and each has its own opponents."""
    game = settings.game
    size = len(states)
    finals = size * settings.observation_size if autoreset == SAME_STEP else 0
    shared = {
        "reward": REWARDS.index(settings.reward),
        "raise_on_illegal": settings.raise_on_illegal,
        "autoreset": autoreset,
        "self_play": settings.self_play,
        "fixed_seat": ANY_SEAT if settings.seat is None else settings.seat,
        "listening": any_listens(loaders[0].first.opponents),
        "pauses": loaders[0].pauses,
        "slots": new_array(Slot, size),
        "episodes": new_array(Int64, size),
        "actions": new_array(Int64, size),
        "final_observations": new_array(Float32, finals),
        "masks": new_array(Int8, size * game.num_actions),
        "columns": new_columns(size, game.players if settings.self_play else 1),
    }
    return [
        EnvBatch(
            part=part, rules=each.first, rule_sets=each.rule_sets, drawing=each.drawing, **shared
        )
        for part, each in zip(states.positions.parts, loaders, strict=True)
    ]
