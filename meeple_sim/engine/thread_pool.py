"""The threads that step the parts of one batch.

Queues carry every order, and wake the caller. Before it sleeps on one, a thread spins for a moment
on the `signals`, since a sleeper is often woken on its waker's core, where the two then take turns.
"""

import os
import queue
import sys
import threading
import weakref
from collections.abc import Callable

from meeple_sim.compiled import Array, as_numpy, jit, kernel, new_array, yield_core

Task = Callable[[int], object]
Outcomes = dict[int, BaseException | None]  # of the other parts that have finished
Order = tuple[Task, int, Outcomes, queue.SimpleQueue[None]]  # with its number, and a way to wake
Inbox = queue.SimpleQueue[Order | None]

# A task's number for each part: the last that the caller has begun, or that another has finished.
Signals = Array[int]
CALLER = 0
_SPINS = 1000  # up to about a millisecond


class ThreadPool:
    """Does a task once for each part: the first on the caller's thread, the others on their own.

    A step may take a fifth of a millisecond, much of which an executor's futures would use up.
    """

    def __init__(self, parts: int) -> None:
        self.signals: Signals = new_array(int, parts)
        self._numbers = as_numpy(self.signals)  # far quicker to read from Python
        self._parts = parts
        self._process: int | None = None

    def do(self, task: Task) -> None:
        """Whatever goes wrong, every part has stopped by the time that this returns or raises."""
        if self._parts == 1:
            task(CALLER)
            return
        if self._process != os.getpid():  # a fork has none of the threads
            self._start()
        number = self._numbers.item(CALLER) + 1
        outcomes: Outcomes = {}
        order: Order = (task, number, outcomes, queue.SimpleQueue())
        try:
            self._send(order)
            task(CALLER)
            _await_parts(self.signals, number)
            self._wait(order)
        except BaseException:
            self._see_through(order)
            raise
        for error in filter(None, outcomes.values()):
            raise error

    # A signal's handler may raise between any two steps, so the caller keeps no count of its own,
    # and both of these can be done again.

    def _send(self, order: Order) -> None:
        for inbox in self._inboxes:
            inbox.put(order)

    def _wait(self, order: Order) -> None:
        _, _, outcomes, wake = order
        while len(outcomes) < len(self._inboxes):
            wake.get()

    def _see_through(self, order: Order) -> None:
        """The others write to the batch until they finish, so an interrupt must wait for that."""
        interrupt = None
        while True:
            try:
                self._send(order)
                self._wait(order)
                break
            except (KeyboardInterrupt, SystemExit) as error:
                interrupt = error
        if interrupt:
            raise interrupt

    def _start(self) -> None:
        for spin in _await_parts, _await_task:
            _ = spin.address  # compiles it here, where an error can reach the user
        self._inboxes: list[Inbox] = [queue.SimpleQueue() for _ in range(1, self._parts)]
        weakref.finalize(self, _dismiss, self._inboxes, self.signals)
        for part, inbox in enumerate(self._inboxes, 1):
            arguments = (inbox, self.signals, part)
            threading.Thread(target=_serve, args=arguments, name="meeple", daemon=True).start()
        self._process = os.getpid()


@jit
def signal_begun(signals: Signals) -> None:
    """For the caller's part to call in its kernel, so that the others find the GIL free."""
    signals[CALLER] += 1


@kernel
def _await_parts(signals: Signals, number: int) -> int:
    for part in range(CALLER + 1, len(signals)):
        _spin_until(signals, part, number)
    return 0


@kernel
def _await_task(signals: Signals, part: int, finished: int) -> int:
    signals[part] = finished
    _spin_until(signals, CALLER, finished + 1)
    return 0


@jit
def _spin_until(signals: Signals, part: int, number: int) -> None:
    for _ in range(_SPINS):
        if signals[part] >= number:
            return
        yield_core()


def _serve(inbox: Inbox, signals: Signals, part: int) -> None:
    while order := inbox.get():
        task, number, outcomes, wake = order
        if part not in outcomes:
            outcomes[part] = _attempt(task, part)
            wake.put(None)
        del order, task, outcomes  # or they would keep the batch alive, and so this thread
        _await_task(signals, part, number)


def _dismiss(inboxes: list[Inbox], signals: Signals) -> None:
    signals[CALLER] = sys.maxsize
    for inbox in inboxes:
        inbox.put(None)


def _attempt(task: Task, part: int) -> BaseException | None:
    try:
        task(part)
    except BaseException as error:
        return error
    return None
