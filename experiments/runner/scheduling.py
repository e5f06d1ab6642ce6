"""Shares a run's games among threads, in chunks sized to the agents' speed."""

import math
import queue
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Protocol

import pyarrow as pa

from experiments.runner.batch import Simulator, chunk_limit
from experiments.runner.plan import Plan
from experiments.runner.signals import deferring_interrupt
from experiments.store.columns import games_in
from meeple_sim.compiled import Bool, new_array
from meeple_sim.threads import thread_count

_CHUNK_GROWTH = 8
_CHUNKS_AHEAD = 3  # for each thread, so that one slow chunk leaves none of them idle
_BACKLOG_BYTES = 2**27  # of rows, beyond those chunks
_POLL_SECONDS = 0.1

Chunk = tuple[pa.Table, float]  # rows, and the seconds that they took


class Pool(Protocol):
    """Somewhere to play chunks."""

    chunk_seconds: float
    backlog_seconds: float  # of work for each slot that it would like to be given ahead

    @property
    def slots(self) -> int: ...
    def submit(self, games: range) -> Future[Chunk]: ...
    def tend(self) -> None:
        """Called while the earliest chunk is awaited."""

    def stop(self) -> None:
        """Make every chunk finish or be cancelled soon."""

    def close(self) -> None: ...


def timed(simulator: Simulator, games: range) -> Chunk:
    start = time.perf_counter()
    return simulator.play(games), time.perf_counter() - start


class Threads:
    chunk_seconds = 0.2
    backlog_seconds = 0.0

    def __init__(self, plan: Plan, threads: int | None) -> None:
        self.slots = min(thread_count(threads), plan.manifest.games)
        self._stop = new_array(Bool, 1)
        self._idle: queue.SimpleQueue[Simulator] = queue.SimpleQueue()
        for _ in range(self.slots):
            self._idle.put(Simulator(plan, self._stop))
        self._executor = ThreadPoolExecutor(self.slots, "meeple")

    def submit(self, games: range) -> Future[Chunk]:
        return self._executor.submit(self._play, games)

    def tend(self) -> None:
        pass

    def stop(self) -> None:
        self._stop[0] = True

    def close(self) -> None:
        self.stop()
        self._executor.shutdown(cancel_futures=True)

    def _play(self, games: range) -> Chunk:
        simulator = self._idle.get()
        try:
            return timed(simulator, games)
        finally:
            self._idle.put(simulator)


def play(plan: Plan, wanted: Sequence[range], pool: Pool, keep: Callable[[pa.Table], None]) -> None:
    """Hand the rows of the `wanted` games to `keep`, in order.

    On Ctrl-C or SIGTERM it first hands over every finished game, and then raises KeyboardInterrupt.
    """
    waiting = deque(wanted)
    running = deque[Future[Chunk]]()
    left = total = sum(map(len, wanted))
    size = 1
    limit = chunk_limit(plan)
    backlog = 0
    with deferring_interrupt() as interrupted:
        while running or (waiting and not interrupted):
            ahead = max(_CHUNKS_AHEAD * pool.slots, backlog)
            while waiting and not interrupted and len(running) < ahead:
                # Chunks shrink towards the end, so that the threads finish together.
                count = min(size, left // (2 * pool.slots))
                # But a batched agent needs a full batch, as far as that leaves no thread idle.
                least = min(plan.batch_size, limit, math.ceil(total / pool.slots))
                games = _take(waiting, max(count, least))
                left -= len(games)
                running.append(pool.submit(games))
            if interrupted:
                pool.stop()
                running = deque(chunk for chunk in running if not chunk.cancelled())
            if not running or not (running[0].done() or wait([running[0]], _POLL_SECONDS).done):
                pool.tend()
                continue
            rows, seconds = running.popleft().result()
            if played := len(games_in(rows)):
                keep(rows)
                pace = max(seconds, 1e-9) / played
                fitting = max(min(int(pool.chunk_seconds / pace), limit), 1)
                size = min(fitting, size * _CHUNK_GROWTH)
                backlog = min(
                    int(pool.slots * pool.backlog_seconds / (fitting * pace)),
                    _BACKLOG_BYTES * played // (fitting * rows.nbytes),
                )


def _take(waiting: deque[range], count: int) -> range:
    games = waiting.popleft()
    if len(games) > count:
        waiting.appendleft(games[count:])
    return games[:count]
