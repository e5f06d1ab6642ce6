"""How many threads a job uses."""

from meeple_sim.errors import MAX_THREADS, checked_int


def thread_count(threads: int | None) -> int:
    """`threads`, checked; by default, every core that this process and its container may use."""
    if threads is None:
        import joblib

        return min(int(joblib.cpu_count()), MAX_THREADS)
    return checked_int("threads", threads, 1, MAX_THREADS)
