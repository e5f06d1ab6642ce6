"""The threads that step the parts of one batch."""

import os
import queue
import threading
import weakref
from collections.abc import Callable

Task = Callable[[int], object]


class Crew:
    """Does a task once for each part: the first on the caller's thread, the others on their own.

    A step may take a fifth of a millisecond, much of which an executor's futures would use up.
    """

    def __init__(self, parts: int) -> None:
        self._parts = parts
        self._process: int | None = None

    def do(self, task: Task) -> None:
        """Whatever goes wrong, every part has stopped by the time that this returns or raises."""
        if self._parts == 1:
            task(0)
            return
        if self._process != os.getpid():  # a fork has none of the threads
            self._start()
        done: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
        for inbox in self._inboxes:
            inbox.put((task, done))
        errors = [_attempt(task, 0)]
        waiting = len(self._inboxes)
        while waiting:
            try:
                errors.append(done.get())
                waiting -= 1
            except KeyboardInterrupt as interrupt:
                errors.insert(0, interrupt)
        for error in filter(None, errors):
            raise error

    def _start(self) -> None:
        self._process = os.getpid()
        self._inboxes: list[Inbox] = [queue.SimpleQueue() for _ in range(1, self._parts)]
        for part, inbox in enumerate(self._inboxes, 1):
            threading.Thread(target=_serve, args=(inbox, part), name="meeple", daemon=True).start()
            weakref.finalize(self, inbox.put, None)


Inbox = queue.SimpleQueue[tuple[Task, queue.SimpleQueue[BaseException | None]] | None]


def _serve(inbox: Inbox, part: int) -> None:
    while order := inbox.get():
        order[1].put(_attempt(order[0], part))
        del order  # or it would keep the batch alive, and so this thread


def _attempt(task: Task, part: int) -> BaseException | None:
    try:
        task(part)
    except BaseException as error:
        return error
    return None
