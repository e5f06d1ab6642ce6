"""Many games in progress, as arrays. Everything is checked here, before it reaches a kernel."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meeple_sim.compiled import as_numpy, new_array
from meeple_sim.engine import bulk_saving
from meeple_sim.engine import positions as kernels
from meeple_sim.engine.chance import root_key
from meeple_sim.engine.dispatch import Standing
from meeple_sim.engine.positions import NO_ROW, NO_SEAT, Moves, Positions, flat
from meeple_sim.engine.setup import Setup
from meeple_sim.errors import (
    MAX_THREADS,
    IllegalActionError,
    MeepleError,
    checked_int,
    out_of_range,
    quote,
    require,
)
from meeple_sim.files import user_path, write_atomically
from meeple_sim.state import State, digest_of

MAX_ARRAY_BYTES = 2**33
MAX_ROWS = 2**24
_QUICK_ROWS = 2**16  # so many random games end well within a second
_MOVERS = new_array(int, 0)

Rows = slice | list[int] | list[bool] | NDArray[np.integer[Any] | np.bool_]


class States:
    """Many positions of one game, a row for each. Get them from `Game.new_states` or `States.of`.

    Each call does for every row what `State`'s does for one, without the GIL, and returns arrays
    that are yours to keep. `seats` is one seat for all rows or one for each, and by default each
    row's `current_player`, which -1 also stands for.

    It indexes like an array, except that the result is always a copy: an integer gives a `State`,
    and a slice, a list or a mask gives `States`. Assign to an index to put positions back.

    The rows are shared among `threads` threads, which changes no result. Threads of your own that
    share it take turns.
    """

    def __init__(self, positions: Positions) -> None:
        self.positions = positions
        # Whether `_moves` holds the movers and their masks, which a loop then finds once a step.
        self._masked = False

    @classmethod
    def of(cls, states: "Iterable[State | States] | States", *, threads: int = 1) -> "States":
        """Copies of these positions of one game, in order. Any `States` among them are joined."""
        if not isinstance(states, Iterable):
            raise MeepleError(f"States.of takes a list of states, not {quote(states)}")
        items = [states] if isinstance(states, States) else list(states)
        require(len(items) > 0, "States.of needs a state, or it could not tell the game")
        for number, item in enumerate(items):
            if not isinstance(item, State | States):
                raise MeepleError(f"item {number} must be a State or States, not {quote(item)}")
            if item.game != items[0].game:
                raise MeepleError(f"item {number} is of another game or other rules than item 0")
        sizes = [len(item) if isinstance(item, States) else 1 for item in items]
        joined = _unset(items[0].game, sum(sizes), threads)
        first = 0
        for item, size in zip(items, sizes, strict=True):
            rows = slice(first, first + size)
            joined.memory[rows], joined.chances[rows] = _contents(item)
            first += size
        return cls(joined)

    @property
    def game(self) -> Any:
        """The `Game` that they are of."""
        return self.positions.setup

    @property
    def threads(self) -> int:
        """How many share each call. Whatever is made from these states has as many."""
        return self.positions.threads

    @property
    def to_move(self) -> NDArray[np.bool_]:
        """Rows × seats: who may act now. In a simultaneous turn, several may."""
        sets, _ = self._movers()
        return (sets[:, None] >> np.arange(self.game.players) & 1).astype(np.bool_)

    @property
    def current_player(self) -> NDArray[np.int64]:
        """The lowest seat that is to move in each row, or -1 where the game is over."""
        return self._movers()[1]

    @property
    def is_terminal(self) -> NDArray[np.bool_]:
        """Whether each row's game is over."""
        return np.logical_not(self._movers()[0])

    def legal_mask(self, seats: ArrayLike | None = None) -> NDArray[np.bool_]:
        """Rows × actions: what the seat may play. That is nothing unless it is to move."""
        asked = self._seats(seats)
        with self.positions.lock:
            moves = self._moves
            self._masked = False
            moves.mask_rows.fill(False)
            self.positions.run(kernels.write_masks, asked, moves.masks, moves.actors)
            self._masked = seats is None
            return moves.mask_rows.copy()

    def apply(self, actions: ArrayLike, seats: ArrayLike | None = None) -> None:
        """Play an action id in each row, or one id or name in all. Finished rows ignore theirs.

        An illegal action raises `IllegalActionError`, which names its row, and no row changes.
        """
        if isinstance(actions, str):
            actions = self.game.action_id(actions)
        given = self._by_row("actions", actions, IllegalActionError)
        asked = self._seats(seats)
        run = self.positions.run
        with self.positions.lock:
            moves = self._moves
            moves.action_rows[:] = given
            masked = self._masked and seats is None
            self._masked = False
            if masked:
                refused = run(kernels.check_by_masks, moves.masks, moves.actions, moves.actors)
            else:
                refused = run(kernels.check_moves, asked, moves.actions, moves.actors)
            for row in refused:
                if row != NO_ROW:
                    self._refuse(row, given.item(row), asked[row] if len(asked) else NO_SEAT)
            run(kernels.play_moves, moves.actions, moves.actors)

    def observe(self, seats: ArrayLike | None = None) -> NDArray[np.float32]:
        """Rows × `Game.observation_size`. A finished row is zeros, unless its seat is given."""
        positions = self.positions
        seen = np.empty((len(positions.chances), positions.setup.observation_size), np.float32)
        with positions.lock:
            asked = self._moves.actors if seats is None and self._masked else self._seats(seats)
            positions.run(kernels.write_observations, asked, flat(seen))
        return seen

    def scores(self) -> NDArray[np.int64]:
        """Rows × seats: each score if the game ended now."""
        return self._by_seat("score")

    def ranks(self) -> NDArray[np.int64]:
        """Rows × seats: each place if the game ended now. 1 is first, and level seats share one."""
        return self._by_seat("rank")

    def win_shares(self) -> NDArray[np.float64]:
        """Rows × seats: each share of the win if the game ended now."""
        return self._by_seat("win")

    def copy(self) -> "States":
        """Independent copies, with the same chance to come."""
        return self[:]

    def repeat(self, n: int) -> "States":
        """Copies with each row `n` times running, as `numpy.repeat` would give them."""
        n = checked_int("n", n, 0, MAX_ROWS)
        _checked_size(self.game, len(self) * n)
        return self[np.arange(len(self)).repeat(n)]

    def determinize(self, seats: ArrayLike | None = None, seed: int = 0) -> "States":
        """Copies in which all that the seat cannot know, future chance too, is drawn afresh.

        Row i is ``self[i].determinize(seat, seed, sample=i)``, so equal rows give different
        samples. A finished row is left as it is, unless its seat is given.
        """
        return self.copy()._resampled(self._seats(seats), root_key(seed), numbered=True)

    def keys(self, seats: ArrayLike | None = None) -> list[bytes]:
        """Each row's `State.key`: of the whole position, or with `seats` of what the seat knows."""
        copies = self.copy()
        if seats is None:
            return [digest_of(memory.tobytes()) for memory in copies.positions.memory]
        asked = self._seats(seats)
        viewers = np.where(as_numpy(asked) == NO_SEAT, copies.current_player, as_numpy(asked))
        known = copies._resampled(asked, root_key(0), numbered=False).positions.memory
        return [
            digest_of(memory.tobytes(), None if seat == NO_SEAT else seat)
            for memory, seat in zip(known, viewers.tolist(), strict=True)
        ]

    def rollout(self, agent: Any = "random", seed: int = 0) -> "States":
        """Copies that have been played to their ends, by one agent or by a list with one a seat.

        `seed` gives the agents' luck, which differs by row. Each copy keeps its row's secrets and
        chance to come, so to estimate what a seat can expect, `determinize` first.
        """
        root = root_key(seed)
        if isinstance(agent, str) and agent == "random":
            return self._random_rollout(root)
        from meeple_sim.agent.rollouts import play_out

        ends = self.copy()
        play_out(ends.positions, agent, root)
        return ends

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write them all, with their rules, to one safetensors file for `Game.load_states`."""
        write_atomically(user_path(path), bulk_saving.to_bytes(self.game, self._columns()))

    def __len__(self) -> int:
        return len(self.positions)

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> State: ...
    @overload
    def __getitem__(self, index: Rows) -> "States": ...
    def __getitem__(self, index: Any) -> "State | States":
        source = self.positions
        rows = self._rows(index)
        with source.lock:
            if isinstance(rows, int):
                memory = flat(source.memory[rows])
                return State(self.game, memory, source.chances.item(rows))
            taken = (source.memory.take(rows, axis=0), source.chances.take(rows))
        return States(Positions(self.game, *taken, self.threads))

    def __setitem__(self, index: int | np.integer[Any] | Rows, states: "State | States") -> None:
        """Copy one state into all of these rows, or as many states as there are rows."""
        if not isinstance(states, State | States) or states.game != self.game:
            raise MeepleError(f"only states of {self.game!r} under the same rules can be assigned")
        rows = np.atleast_1d(self._rows(index))
        if isinstance(states, States) and len(states) != len(rows):
            raise MeepleError(f"{len(states)} states cannot be assigned to {len(rows)} rows")
        memory, chances = _contents(states)
        with self.positions.lock:
            self._masked = False
            self.positions.memory[rows] = memory
            self.positions.chances[rows] = chances

    def __iter__(self) -> Iterator[State]:
        return (self[row] for row in range(len(self)))

    def __eq__(self, other: object) -> bool:
        """Whether every row is equal."""
        if not isinstance(other, States):
            return NotImplemented
        return self.game == other.game and all(
            map(np.array_equal, _contents(self), _contents(other))
        )

    __hash__ = object.__hash__  # as for a `State`

    def __copy__(self) -> "States":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "States":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        # By field name, so that a pickle of another layout is refused and never misread.
        return _from_columns, (self.game, self._columns(), False, self.threads)

    def __repr__(self) -> str:
        return f"<{len(self)} States of {self.game.name}>"

    @cached_property
    def _moves(self) -> Moves:
        return Moves(len(self), self.game.num_actions)

    def _movers(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        sets = np.empty(len(self), np.int64)
        lowest = np.empty(len(self), np.int64)
        self.positions.run(kernels.find_movers, flat(sets), flat(lowest))
        return sets, lowest

    def _by_seat(self, field: str) -> NDArray[Any]:
        standings = new_array(Standing, len(self) * self.game.players)
        self.positions.run(kernels.write_standings, standings)
        return as_numpy(standings)[field].reshape(len(self), self.game.players).copy()

    def _resampled(self, seats: kernels.Seats, root: int, numbered: bool) -> "States":
        entry = self.game.kernels["determinize"].address
        self.positions.run(kernels.resample, entry, seats, root, numbered)
        return self

    def _random_rollout(self, root: int) -> "States":
        source = self.positions
        ends = Positions.unset(self.game, len(self), self.threads)
        entry = self.game.kernels["random_playout"].address
        stop = flat(np.zeros(1, np.bool_))

        def play() -> None:
            with source.lock:
                ends.chances[:] = source.chances
                source.run(kernels.play_out_at_random, entry, root, flat(ends.memory), stop)

        if len(self) > _QUICK_ROWS:
            kernels.interruptibly(play, stop)
        else:
            play()
        return States(ends)

    def _columns(self) -> bulk_saving.Columns:
        with self.positions.lock:
            return {
                name: live.copy() for name, live in bulk_saving.columns_of(self.positions).items()
            }

    def _rows(self, index: Any) -> int | NDArray[np.intp]:
        """The row or rows that NumPy would take. An `IndexError` is NumPy's too."""
        if isinstance(index, int | np.integer) and not isinstance(index, bool):
            if not -len(self) <= index < len(self):
                raise IndexError(f"index {index} is out of bounds for {len(self)} states")
            return int(index)
        try:
            rows: NDArray[np.intp] = np.arange(len(self))[index]
        except (ValueError, TypeError, OverflowError) as error:
            raise IndexError(f"{quote(index)} is no index of states: {error}") from None
        if rows.ndim > 1:
            raise IndexError(f"states have one axis, so {quote(index)} is no index of them")
        _checked_size(self.game, rows.size)
        return rows if rows.ndim else int(rows)

    def _by_row(self, what: str, values: Any, error: type[MeepleError]) -> NDArray[Any]:
        try:
            given = np.asarray(values)
        except (ValueError, TypeError, RuntimeError) as cause:  # such as a tensor on a GPU
            found = f"{quote(values)} ({str(cause).partition(chr(10))[0]})"
        else:
            whole = given.dtype.kind in "iu" or given.size == 0
            if whole and given.shape == (len(self),):
                return given
            if whole and given.ndim == 0:
                return np.full(len(self), given)
            found = f"{given.dtype} of shape {given.shape}" if given.ndim else quote(values)
        raise error(f"{what} must be a whole number or {len(self)} of them, not {found}")

    def _seats(self, seats: ArrayLike | None) -> kernels.Seats:
        if seats is None:
            return _MOVERS
        given = self._by_row("seats", seats, MeepleError).copy()
        last = self.game.players - 1
        for row in np.flatnonzero((given < NO_SEAT) | (given > last))[:1]:
            raise MeepleError(f"row {row}: seat {out_of_range(given.item(row), 0, last)}")
        return flat(given.astype(np.int64))

    def _refuse(self, row: int, action: int, seat: int) -> NoReturn:
        try:
            self[row].apply(action, None if seat == NO_SEAT else seat)  # says what is wrong
        except IllegalActionError as error:
            raise IllegalActionError(f"row {row}: {error}") from None
        raise RuntimeError("a legal action was refused")


def deal_states(game: Setup, size: int, seed: int, threads: int) -> States:
    root = root_key(seed)
    positions = _unset(game, checked_int("n", size, 0, MAX_ROWS), threads)
    positions.run(kernels.deal, root)
    return States(positions)


def load_states(game: Setup, path: str | os.PathLike[str], threads: int) -> States:
    try:
        states = _from_columns(game, *bulk_saving.read_columns(game, path), threads)
        bulk_saving.check_rows(states.positions)
    except MeepleError as error:
        raise MeepleError(f"cannot load states from {path}: {error}") from None
    return states


def _from_columns(game: Setup, columns: bulk_saving.Columns, older: bool, threads: int) -> States:
    positions = _unset(game, len(columns[bulk_saving.CHANCE]), threads)
    bulk_saving.fill_rows(positions, columns, older)
    return States(positions)


def _unset(game: Setup, size: int, threads: int) -> Positions:
    threads = checked_int("threads", threads, 1, MAX_THREADS)
    return Positions.unset(game, _checked_size(game, size), threads)


def _checked_size(game: Setup, size: int) -> int:
    observation_bytes = game.observation_size * np.dtype(np.float32).itemsize
    widest = max(game.state_size, observation_bytes, game.num_actions)
    most = min(MAX_ARRAY_BYTES // widest, MAX_ROWS)
    if size > most:
        raise MeepleError(f"States hold at most {most:,} rows of {game.title}, not {size:,}")
    return size


def _contents(states: State | States) -> tuple[NDArray[np.uint8], Any]:
    """A copy of their memory, and of their chance keys."""
    if isinstance(states, State):
        position = states.copy().position
        return as_numpy(position.memory), position.key
    positions = states.copy().positions
    return positions.memory, positions.chances
