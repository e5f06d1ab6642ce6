"""Many games in progress as kernels see them, a row for each. Nothing here checks its arguments."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meeple_sim.compiled import (
    CACHE_LINE,
    Array,
    Bool,
    Bytes,
    Float32,
    Kernel,
    Record,
    array_over,
    call,
    copy_into,
    jit,
    kernel,
    lowest_bit,
    prefetch,
)
from meeple_sim.compiled.records import array_at
from meeple_sim.compiled.shapes import Scalar
from meeple_sim.engine import dispatch
from meeple_sim.engine.arrays import Actions, contains, fill, has_bit
from meeple_sim.engine.chance import deal_key, future_key, playout_key, secrets_key
from meeple_sim.engine.dispatch import Engine, Standing, Standings
from meeple_sim.engine.setup import Setup
from meeple_sim.engine.thread_pool import Signals, ThreadPool, signal_begun

NO_SEAT = -1  # as a seat that is asked for, it stands for the row's mover
NO_ROW = -1

Seats = Array[int]  # one for each row; or empty, for each row's mover

_scalar = cache(Scalar)


class Part(Record):
    """All the rows, and what one thread needs to work on those from `first` to `stop`."""

    engine: Engine
    memory: Bytes  # the state records, end to end
    state_size: int
    chances: Array[int]
    signals: Signals
    first: int
    stop: int
    buffer: Actions
    standings: Standings


class Positions:
    """State records, and for each the key of the chance that is still to come.

    Kernels release the GIL, so a caller holds `lock` for as long as the rows must stay as they are.
    """

    def __init__(
        self, setup: Setup, memory: NDArray[np.uint8], chances: NDArray[np.int64], threads: int
    ) -> None:
        self.setup = setup
        self.memory = memory
        self.chances = chances
        self.threads = threads
        self.lock = threading.RLock()

    @classmethod
    def unset(cls, setup: Setup, size: int, threads: int) -> "Positions":
        """Every row must be written before any is read."""
        memory = np.empty((size, setup.state_size), np.uint8)
        return cls(setup, memory, np.empty(size, np.int64), threads)

    def __len__(self) -> int:
        return len(self.chances)

    @cached_property
    def pool(self) -> ThreadPool:
        return ThreadPool(max(min(self.threads, len(self)), 1))

    @cached_property
    def parts(self) -> list[Part]:
        """One for each of the pool's threads."""
        setup = self.setup
        count = len(self.pool.signals)
        return [
            Part(
                engine=setup.plain_engine,
                memory=flat(self.memory),
                state_size=setup.state_size,
                chances=flat(self.chances),
                signals=self.pool.signals,
                first=len(self) * number // count,
                stop=len(self) * (number + 1) // count,
                buffer=setup.new_action_buffer(),
                standings=setup.new_standings(),
            )
            for number in range(count)
        ]

    def run(self, work: Kernel[...], *arguments: Any) -> list[int]:
        """What ``work(part, *arguments)`` returns for each part."""
        with self.lock:
            parts = self.parts
            if len(parts) == 1:
                return [work(parts[0], *arguments)]
            results = [0] * len(parts)

            def task(number: int) -> None:
                results[number] = work(parts[number], *arguments)

            self.pool.do(task)
        return results


class Moves:
    """Room for a move in each row, as NumPy and as kernels see it."""

    def __init__(self, size: int, action_count: int) -> None:
        self.mask_rows = np.empty((size, action_count), np.bool_)
        self.action_rows = np.empty(size, np.int64)
        self.masks = flat(self.mask_rows)
        self.actions = flat(self.action_rows)
        self.actors = flat(np.empty(size, np.int64))


def flat(items: NDArray[Any]) -> Array[Any]:
    """`array_over` for an array that may be written, in a third of the time."""
    if not items.size:
        return array_over(items)
    address = ctypes.addressof(ctypes.c_char.from_buffer(items))  # type: ignore[arg-type]
    return array_at(address, _scalar(items.dtype), items.size, {0: items})


def interruptibly(work: Callable[[], object], stop: Array[Bool]) -> None:
    """Python cannot see Ctrl-C while its main thread is in a kernel, so that thread only waits."""
    with ThreadPoolExecutor(1) as worker:
        try:
            worker.submit(work).result()
        finally:
            stop[0] = True


@jit
def begin(part: Part) -> range:
    """The part's rows. Every kernel that the pool runs calls this once."""
    if part.first == 0:
        signal_begun(part.signals)
    return range(part.first, part.stop)


@jit
def row_of(items: Array[Any], row: int, width: int) -> Array[Any]:
    return items[row * width : (row + 1) * width]


@jit
def state_of(part: Part, row: int) -> Bytes:
    return row_of(part.memory, row, part.state_size)


@jit
def fetch_next(part: Part, row: int) -> None:
    """Many games do not fit in the cache, so the next is fetched while this one is played."""
    state = state_of(part, min(row + 1, part.stop - 1))
    for start in range(0, len(state), CACHE_LINE):
        prefetch(state[start:])


@jit
def is_legal(part: Part, row: int, seat: int, action: int) -> bool:
    state = state_of(part, row)
    if not has_bit(dispatch.to_move(part.engine, state), seat):
        return False
    return contains(dispatch.legal_actions(part.engine, state, seat, part.buffer), action)


@jit
def mark_legal(part: Part, row: int, seat: int, mask: Array[Any]) -> None:
    """Set the flags of the legal actions of a seat that is to move."""
    for action in dispatch.legal_actions(part.engine, state_of(part, row), seat, part.buffer):
        mask[action] = 1


@jit
def _seat(seats: Seats, row: int, movers: int) -> int:
    if len(seats) > 0 and seats[row] != NO_SEAT:
        return seats[row]
    return lowest_bit(movers) if movers else NO_SEAT


@jit
def _viewer(part: Part, seats: Seats, row: int) -> int:
    if len(seats) > 0 and seats[row] != NO_SEAT:
        return seats[row]
    return _seat(seats, row, _movers(part, row))


@jit
def _movers(part: Part, row: int) -> int:
    return dispatch.to_move(part.engine, state_of(part, row))


@kernel
def deal(part: Part, root: int) -> int:
    for row in begin(part):
        part.chances[row] = deal_key(root, row)
        dispatch.reset(part.engine, state_of(part, row), part.chances[row])
    return 0


@kernel
def find_movers(part: Part, sets: Array[int], lowest: Array[int]) -> int:
    for row in begin(part):
        movers = _movers(part, row)
        sets[row] = movers
        lowest[row] = lowest_bit(movers) if movers else NO_SEAT
    return 0


@kernel
def write_masks(part: Part, seats: Seats, masks: Array[Bool], whose: Array[int]) -> int:
    """`masks` arrives zeroed. `whose` gets each row's seat."""
    for row in begin(part):
        movers = _movers(part, row)
        seat = _seat(seats, row, movers)
        whose[row] = seat
        if movers and has_bit(movers, seat):
            mark_legal(part, row, seat, row_of(masks, row, part.engine.action_count))
    return 0


@kernel
def check_moves(part: Part, seats: Seats, actions: Array[int], actors: Array[int]) -> int:
    """Return the first row whose move is illegal, or else NO_ROW, with `actors` filled in."""
    for row in begin(part):
        movers = _movers(part, row)
        actors[row] = NO_SEAT
        if movers:
            seat = _seat(seats, row, movers)
            if not has_bit(movers, seat):
                return row
            legal = dispatch.legal_actions(part.engine, state_of(part, row), seat, part.buffer)
            if not contains(legal, actions[row]):
                return row
            actors[row] = seat
    return NO_ROW


@kernel
def check_by_masks(part: Part, masks: Array[Bool], actions: Array[int], actors: Array[int]) -> int:
    """Likewise, from what `write_masks` gave for the movers."""
    count = part.engine.action_count
    for row in begin(part):
        action = actions[row]
        if actors[row] != NO_SEAT and not (0 <= action < count and masks[row * count + action]):
            return row
    return NO_ROW


@kernel
def play_moves(part: Part, actions: Array[int], actors: Array[int]) -> int:
    for row in begin(part):
        if actors[row] != NO_SEAT:
            state = state_of(part, row)
            dispatch.apply(part.engine, state, actors[row], actions[row], part.chances[row])
    return 0


@kernel
def write_observations(part: Part, seats: Seats, out: Array[Float32]) -> int:
    for row in begin(part):
        seat = _viewer(part, seats, row)
        seen = row_of(out, row, part.engine.observation_size)
        if seat == NO_SEAT:
            fill(seen, 0)
        else:
            dispatch.observe(part.engine, state_of(part, row), seat, seen)
    return 0


@kernel
def write_standings(part: Part, out: Array[Standing]) -> int:
    players = part.engine.players
    for row in begin(part):
        dispatch.standings(part.engine, state_of(part, row), part.standings)
        copy_into(row_of(out, row, players), part.standings.seats[:players])
    return 0


@kernel
def resample(part: Part, entry: int, seats: Seats, root: int, numbered: bool) -> int:
    """`entry` is the game's ``determinize``. Unless `numbered`, every row is sample 0."""
    for row in begin(part):
        seat = _viewer(part, seats, row)
        if seat != NO_SEAT:
            sample = row if numbered else 0
            call(entry, part.engine, state_of(part, row), seat, secrets_key(root, sample))
            part.chances[row] = future_key(root, sample)
    return 0


@kernel
def play_out_at_random(part: Part, entry: int, root: int, ends: Bytes, stop: Array[Bool]) -> int:
    """Play copies, in `ends`. `entry` is the game's ``random_playout``."""
    large = part.state_size > CACHE_LINE
    for row in begin(part):
        if stop[0]:
            break
        state = row_of(ends, row, part.state_size)
        copy_into(state, state_of(part, row))
        if large:
            fetch_next(part, row)
        call(entry, part.engine, state, part.buffer, part.chances[row], playout_key(root, row))
    return 0
