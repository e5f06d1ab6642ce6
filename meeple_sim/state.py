"""A game in progress. Everything is checked here, before it reaches a kernel."""

import ctypes
import hashlib
import threading
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from meeple_sim.compiled import Bytes, Int32, as_numpy, new_array
from meeple_sim.engine import Standings
from meeple_sim.engine.chance import MAX_SEED, future_key, root_key, secrets_key
from meeple_sim.engine.features import is_missing
from meeple_sim.engine.plain_text import plain_text
from meeple_sim.engine.position import Position, new_position
from meeple_sim.engine.quick import MOVER, REFUSED
from meeple_sim.engine.saving import dump_state, read_position, to_plain
from meeple_sim.engine.sets import members_of
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import IllegalActionError, checked_int, suggest

_KEY_BYTES = 16
_new_object = object.__new__
_new_lock = type(threading.RLock())


class State:
    """A position and the chance that is still to come. Get one from `Game.new_state`.

    It holds every seat's secrets. A seat's own view is `observe`, `legal_actions`, `describe`,
    `to_svg` and `determinize`, each given that seat. Threads that share it take turns.

    States are equal if their games, positions and chance to come are. In a set, or as a dict's key,
    a state stands for itself alone, since it changes as it is played; use `key` there.
    """

    # The members that a loop calls at every move are written for speed: each call of a function
    # or of a `with` statement would add a tenth to their time.
    __slots__ = ("__weakref__", "_game", "position")

    def __init__(self, game: Setup, memory: Bytes | None, key: int) -> None:
        self._game = game
        self.position = new_position(game, memory, key)

    @property
    def game(self) -> Any:
        """The `Game` that made it."""
        return self._game

    @property
    def record(self) -> Any:
        """The game's own state record, live. Writing to it bypasses every check of the rules."""
        return self.position.record

    @property
    def to_move(self) -> tuple[int, ...]:
        """The seats that may act now: several in a simultaneous turn, none at the end."""
        return tuple(members_of(self.position.movers()))

    @property
    def current_player(self) -> int | None:
        """The lowest seat in `to_move`, or None at the end."""
        movers = self.position.movers()
        return (movers & -movers).bit_length() - 1 if movers else None

    @property
    def is_terminal(self) -> bool:
        """Whether the game is over."""
        legal = self.position.legal
        return not (self.position.movers() if legal is None else legal)

    def legal_actions(self, seat: int | None = None) -> list[int]:
        """The ids that `seat` may play, in rising order; none if it is not to move.

        Here and below, `seat` is by default `current_player`.
        """
        position = self.position
        if seat is None and (legal := position.legal) is not None:
            return legal.copy()
        asked = MOVER if seat is None else self._game.checked_seat(seat)
        calls = position.calls
        with position.lock:
            return position.block[: calls.list_legal(calls.game, position.address, asked)].tolist()

    def apply(self, action: int | str, seat: int | None = None) -> None:
        """Play an action, by name or by any integer. An illegal one raises and changes nothing."""
        if type(action) is not int or not 0 <= action < self._game.num_actions:
            action = self._game.action_id(action)
        position = self.position
        calls = position.calls
        try:
            position.lock.acquire()  # inside the `try`, or Ctrl-C could leave it held
            asked = MOVER if seat is None else position.mover(seat)
            position.legal = None
            count = calls.try_move(calls.game, position.address, asked, action, position.key)
            if count == REFUSED:
                self._refuse(action, position.mover(seat))
            if not position.lent:
                position.legal = position.block[:count].tolist()
        finally:
            position.lock.release()

    def action_label(self, action: int | str, seat: int | None = None) -> str:
        """What a legal action means here: ``bid`` on a jester is ``bid jester``."""
        with self.position.lock:
            action = self._game.action_id(action)
            seat = self.position.mover(seat)
            if not self._game.layout.labels or action not in self.position.choices(seat):
                return self._game.action_names[action]
            return self._game.layout.labels[self.position.call("label", seat, action)]

    def scores(self) -> NDArray[np.int64]:
        """Each seat's score if the game ended now."""
        return self._by_seat("score")

    def score_parts(self) -> dict[str, NDArray[np.int64]]:
        """The parts that add up to `scores`, each by seat."""
        parts = as_numpy(self._standings().parts).reshape(self._game.players, -1).astype(np.int64)
        return dict(zip(self._game.score_part_names, parts.T, strict=True))

    def ranks(self) -> NDArray[np.int64]:
        """Each seat's place if the game ended now: 1 is first, and level seats share one."""
        return self._by_seat("rank")

    def win_shares(self) -> NDArray[np.float64]:
        """Each seat's share of the win if the game ended now."""
        return self._by_seat("win")

    def statistics(self, seat: int) -> dict[str, int | str | None]:
        """The game's own figures for a seat, secrets included, as a run's results hold them."""
        columns = self._game.statistic_columns
        values = new_array(Int32, len(columns))
        self.position.call("measure", self._game.checked_seat(seat), values)
        return {
            name: None if is_missing(value, levels) else levels[value] if levels else value
            for (name, levels), value in zip(columns.items(), values, strict=True)
        }

    def observe(self, seat: int) -> NDArray[np.float32]:
        """What `seat` knows, as numbers in [0, 1] laid out by `Game.observation_slices`."""
        seat = self._game.checked_seat(seat)
        seen = np.empty(self._game.observation_size, np.float32)
        out = ctypes.addressof(ctypes.c_char.from_buffer(seen.data))  # `seen.ctypes` is slower
        position = self.position
        calls = position.calls
        with position.lock:
            calls.observe(calls.game, position.address, seat, out)
        return seen

    def describe(self, seat: int | None = None) -> str:
        """The position as text, as `seat` knows it, or with everything shown."""
        game = self._game
        seat = None if seat is None else self._game.checked_seat(seat)
        if game.definition.pictures.describe is None:
            return plain_text(game, self.copy().record, seat)
        return game.definition.pictures.describe(
            game.config, game.rules_record, self.copy().record, seat
        )

    def to_svg(self, seat: int | None = None) -> str:
        """The position as a picture, as `seat` knows it, or with everything shown."""
        seat = None if seat is None else self._game.checked_seat(seat)
        return self.position.draw(seat).to_svg(f"A position in {self._game.title}")

    def determinize(self, seat: int, seed: int = 0, sample: int = 0) -> "State":
        """A copy in which all that `seat` cannot know, future chance too, is drawn afresh.

        It is that seed's sample number `sample`, which `States.determinize` gives in that row.
        """
        root = root_key(seed)
        sample = checked_int("sample", sample, 0, MAX_SEED)
        world = self.copy()
        world.position.call("determinize", self._game.checked_seat(seat), secrets_key(root, sample))
        world.position.key = future_key(root, sample)
        return world

    def copy(self) -> "State":
        """An independent copy, with the same chance to come."""
        mine = self.position
        position = Position()
        try:
            mine.lock.acquire()
            position.block = block = mine.block[:]
            position.key = mine.key
            position.legal = mine.legal
        finally:
            mine.lock.release()
        position.address = block.buffer_info()[0]
        position.calls = mine.calls
        position.lock = _new_lock()
        position.lent = False
        twin = _new_object(State)
        twin._game = position.setup = mine.setup
        twin.position = position
        return twin

    def key(self, seat: int | None = None) -> bytes:
        """A hashable digest of the position, or of all that `seat` knows of it, within one game.

        The chance to come is left out, so it serves a transposition table.
        """
        if seat is None:
            return digest_of(self.position.snapshot())
        # A determinization keeps no trace of the secrets, so one seed gives one sample.
        return digest_of(self.determinize(seat).position.snapshot(), int(seat))

    def to_dict(self) -> dict[str, Any]:
        """The state as JSON-ready data, for `Game.state_from_dict`."""
        return dump_state(self._game, self.copy().record, self.position.key)

    def _refuse(self, action: int, seat: int) -> NoReturn:
        names = self._game.action_names
        hint = suggest(names[action], [names[choice] for choice in self.legal_actions(seat)])
        raise IllegalActionError(f"seat {seat} may not play {names[action]!r} now; {hint}")

    def _standings(self) -> Standings:
        standings = self._game.new_standings()
        self.position.call("standings", standings)
        return standings

    def _by_seat(self, field: str) -> NDArray[Any]:
        return as_numpy(self._standings().seats)[field][: self._game.players].copy()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State):
            return NotImplemented
        alike = self.position.key == other.position.key and self._game == other._game
        return alike and self.position.snapshot() == other.position.snapshot()

    # A hash of its value would lose it in a dict as soon as it is played on.
    __hash__ = object.__hash__

    def __copy__(self) -> "State":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        # By field name, so that a pickle of another layout is refused and never misread.
        return _unpickle, (self._game, to_plain(self.copy().record), self.position.key)

    def _repr_svg_(self) -> str | None:
        """For Jupyter, which falls back on text when given None."""
        return self.to_svg() if self._game.definition.pictures.draw else None

    def __str__(self) -> str:
        return self.describe() if self._game.definition.pictures.describe else repr(self)

    def __repr__(self) -> str:
        return f"<State of {self._game.name}, to move: {list(self.to_move)}>"


def digest_of(memory: bytes, seat: int | None = None) -> bytes:
    """The key of a state record, or of a seat's first sample of one."""
    viewer = b"" if seat is None else f"seat {seat}".encode()
    return hashlib.blake2b(memory, digest_size=_KEY_BYTES, person=viewer).digest()


def _unpickle(game: Setup, position: dict[str, Any], key: int) -> State:
    return State(game, read_position(game, position, older=False), key)
