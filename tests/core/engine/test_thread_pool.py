"""The threads of a batch, when the caller is interrupted."""

import itertools
import sys
import threading
import time

import pytest

from meeple_sim.engine import thread_pool

PARTS = 3
PATIENCE = 30  # seconds, spent only on a hang


def interrupted_at(pool, line, error):
    """Raise as a signal's handler would, at the nth line of the pool's that the caller runs."""
    lines = itertools.count()
    begun = []
    ended = []

    def trace(frame, event, _):
        if frame.f_code.co_filename != thread_pool.__file__:
            return None
        if event == "line" and next(lines) == line:
            raise error
        return trace

    def task(part):
        begun.append(part)
        time.sleep(0.002 * part)
        ended.append(part)

    sys.settrace(trace)
    try:
        pool.do(task)
    except error:
        pass
    else:
        assert next(lines) <= line, "the interrupt was swallowed"
        return False
    finally:
        sys.settrace(None)
    stopped = sorted(ended)
    served = []
    pool.do(served.append)  # any order that was still on its way is done by now
    assert sorted(served) == list(range(PARTS))
    assert sorted(begun) == stopped == sorted(set(stopped))
    return True


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit])
def test_an_interrupt_at_any_line_is_raised_once_every_part_has_stopped(error):
    pool = thread_pool.ThreadPool(PARTS)
    pool.do(lambda part: None)
    tried = []

    def try_each_line():
        lines = itertools.takewhile(lambda n: interrupted_at(pool, n, error), itertools.count())
        tried.extend(list(lines))

    caller = threading.Thread(target=try_each_line, daemon=True)
    caller.start()
    caller.join(PATIENCE)
    assert not caller.is_alive()
    assert len(tried) > 10
