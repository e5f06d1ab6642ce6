"""What an agent in Python is, and what it is shown of a game."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from meeple_sim.engine.chance import MAX_SEED
from meeple_sim.state import State


@dataclass(frozen=True)
class SeenMove:
    """A move, as one seat saw it."""

    seat: int  #: that made it
    action: int | None  #: None if that is a secret
    name: str  #: of the action; or what others are told of a secret one, such as "keep a card"
    label: str  #: what it meant there


class View:
    """What one seat sees. It is built on a determinized copy, so it holds no secret at all.

    Attributes:
        game: The `Game` that is played.
        seat: Whose view it is.
        legal_actions: The ids of its choices in rising order, after any ban or leaning.
    """

    def __init__(self, sample: State, seat: int, legal_actions: list[int], key: int) -> None:
        self.game = sample.game
        self.seat = seat
        self.legal_actions = legal_actions  # ids in rising order, less any that are banned
        self.key = key  # all its randomness in this decision
        self._sample = sample

    @cached_property
    def rng(self) -> np.random.Generator:
        """A generator for this decision, which follows from the run's seed."""
        return np.random.default_rng(self.key & MAX_SEED)

    @cached_property
    def observation(self) -> NDArray[np.float32]:
        """What the seat knows, as `State.observe` gives it."""
        return self._sample.observe(self.seat)

    @cached_property
    def action_mask(self) -> NDArray[np.bool_]:
        """`legal_actions`, as a flag for each action."""
        mask = np.zeros(self.game.num_actions, np.bool_)
        mask[self.legal_actions] = True
        return mask

    @cached_property
    def information_key(self) -> bytes:
        """Hashable, and equal wherever this seat knows the same: `State.key` for the seat."""
        return self._sample.key(self.seat)

    def action_label(self, action: int | str) -> str:
        """What a legal action means here, as `State.action_label` gives it."""
        return self._sample.action_label(action, self.seat)

    def describe(self) -> str:
        """The position as text, as the seat knows it."""
        return self._sample.describe(self.seat)

    def sample(self) -> State:
        """A state that this seat finds possible, to play on. Each call draws another."""
        return self._sample.determinize(self.seat, int(self.rng.integers(MAX_SEED)))

    def __repr__(self) -> str:
        return f"<View of {self.game.name} from seat {self.seat}>"


class PythonAgent(Protocol):
    """Plays one seat. It may also have the hooks ``begin_game`` and ``observe_move``."""

    def act(self, view: View, /) -> Any:
        """The id or the name of one of the view's legal actions."""


class BatchedAgent(Protocol):
    """Decides for many games at once. It may also have an attribute ``batch_size``."""

    def act_batch(
        self, observations: NDArray[np.float32], masks: NDArray[np.bool_], /, *_: Any, **more: Any
    ) -> Any:
        """For each row, the id of an action that its mask allows.

        It is also given ``keys`` and ``views``, by row, if it has parameters of those names.
        """
