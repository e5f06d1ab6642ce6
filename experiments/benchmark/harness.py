"""Times workloads in interleaved rounds, so that a busy moment hits all of them alike."""

import contextlib
import os
import platform
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from importlib import metadata
from typing import Any

import meeple_sim
from experiments.commit import running_commit
from meeple_sim.threads import thread_count

# Does about `size` units of work and counts what it did, such as {"decisions": 140, "games": 1}.
Work = Callable[[int], Mapping[str, float]]
Clock = Callable[[], float]

_CALIBRATION_SECONDS = 0.05


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[[], Work]  # called once for each thread, before any timing
    threads: int = 1
    needs: str = ""  # an optional module
    all_cores: bool = False  # it starts threads of its own


@dataclass(frozen=True)
class Ratio:
    """The rate of one case over that of another, round by round."""

    name: str
    case: str
    baseline: str
    unit: str


@dataclass(frozen=True)
class Spread:
    median: float
    low: float
    high: float

    @staticmethod
    def of(values: Sequence[float]) -> "Spread":
        return Spread(statistics.median(values), min(values), max(values))


@dataclass(frozen=True)
class Suite:
    cases: Sequence[Case]
    ratios: Sequence[Ratio]


# For each case and unit, the rate a second in each round.
Rates = dict[str, dict[str, list[float]]]


def measure(cases: Sequence[Case], rounds: int, seconds: float, clock: Clock) -> Rates:
    works = {}
    for case in cases:
        # JAX starts its pool of threads now, and so does an environment. Each keeps these cores.
        with contextlib.nullcontext() if case.all_cores else _one_core():
            works[case.name] = [case.make() for _ in range(case.threads)]
    sizes = {name: _calibrate(threads[0], seconds, clock) for name, threads in works.items()}
    alone = {case.name for case in cases if case.threads == 1 and not case.all_cores}
    rates: Rates = {name: defaultdict(list) for name in works}
    for _ in range(rounds):
        for name, threads in works.items():
            with _one_core() if name in alone else contextlib.nullcontext():
                found = _time(threads, sizes[name], clock)
            for unit, rate in found.items():
                rates[name][unit].append(rate)
    return rates


@contextlib.contextmanager
def _one_core() -> Iterator[None]:
    """Holds this thread, and those that it starts, to one core, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def ratio_of(ratio: Ratio, rates: Rates) -> Spread:
    pairs = zip(rates[ratio.case][ratio.unit], rates[ratio.baseline][ratio.unit], strict=True)
    return Spread.of([ours / theirs for ours, theirs in pairs])


def report_of(rates: Rates, ratios: Sequence[Ratio]) -> dict[str, Any]:
    """As JSON-ready data, with what it was measured on."""
    versions = f"Python {platform.python_version()}, Numba {metadata.version('numba')}"
    return {
        "format": 1,
        "package_version": meeple_sim.__version__,
        "commit": running_commit(),
        "machine": f"{platform.platform()}, {thread_count(None)} cores, {versions}",
        "rates": {
            name: {unit: asdict(Spread.of(values)) for unit, values in units.items()}
            for name, units in rates.items()
        },
        "ratios": {ratio.name: asdict(ratio_of(ratio, rates)) for ratio in ratios},
    }


def _calibrate(work: Work, seconds: float, clock: Clock) -> int:
    work(1)  # compiles
    size = 1
    while True:
        start = clock()
        work(size)
        if (elapsed := clock() - start) >= min(_CALIBRATION_SECONDS, seconds):
            return max(round(size * seconds / elapsed), 1)
        size *= 2


def _time(threads: Sequence[Work], size: int, clock: Clock) -> dict[str, float]:
    with ThreadPoolExecutor(len(threads)) as executor:
        start = clock()
        counts = list(executor.map(lambda work: work(size), threads))
        elapsed = clock() - start
    return {unit: sum(count[unit] for count in counts) / elapsed for unit in counts[0]}
