"""How many threads a job uses."""

import contextlib
import math
import os
from pathlib import Path

from meeple_sim.errors import MAX_THREADS, checked_int

_CGROUP = Path("/sys/fs/cgroup")
# Where Linux gives a container's quota of CPU time, and then its period: cgroup v2, and v1.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def thread_count(threads: int | None) -> int:
    """`threads`, checked; by default, every core that this process and its container may use."""
    if threads is None:
        return min(_allotted_cores(), _quota_in_cores() or MAX_THREADS, MAX_THREADS)
    return checked_int("threads", threads, 1, MAX_THREADS)


def _allotted_cores() -> int:
    """SLURM and ``taskset`` pin a process to some of the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _quota_in_cores() -> int | None:
    for names in _QUOTA_FILES:
        with contextlib.suppress(OSError, ValueError):  # with no quota, v2 says "max" and v1 -1
            text = " ".join((_CGROUP / name).read_text(encoding="ascii") for name in names)
            quota, period = map(int, text.split())
            if quota > 0:
                return math.ceil(quota / period)
    return None
