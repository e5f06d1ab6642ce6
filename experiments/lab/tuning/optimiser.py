"""Chooses the settings that `tune` tries: Optuna explores, and a local model closes in."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from experiments.lab.tuning.ranges import Interval, Values
from experiments.lab.tuning.search import Setting, Trial
from meeple_sim.errors import needing_extra

Ranges = Mapping[str, Values | Interval]
Point = tuple[float, ...]  # for each rule, a real number, or a place among its values

_OPTUNA_SEEDS = 2**32
_ASKS_PER_TRIAL = 10  # a repeated or invalid setting is not played, and does not count
_EXPLORED = 1 / 3  # of the trials, before the model has a say
_NEIGHBOURS = 2000
_STEP = 0.15  # of a range: how far from the best a neighbour typically lies, and a trial counts
_RIDGE = 1e-4


@contextlib.contextmanager
def new_study(seed: int) -> Iterator[Any]:
    with needing_extra("tune", "optuna"):
        import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % _OPTUNA_SEEDS))
    finally:
        optuna.logging.set_verbosity(verbosity)


def optimise(
    study: Any, ranges: Ranges, play: Callable[[Setting], Trial | None], trials: int, seed: int
) -> None:
    """Call `play` on up to `trials` different settings. It returns None for an invalid one."""
    tried: dict[Point, Trial | None] = {}
    dice = np.random.default_rng(seed)
    for ask in range(trials * _ASKS_PER_TRIAL):
        played = {point: trial for point, trial in tried.items() if trial}
        if len(played) == trials:
            return
        if len(played) > trials * _EXPLORED and ask % 2:
            guesses = (each for each in _promising(ranges, played, dice) if each not in tried)
            if guess := next(guesses, None):
                study.enqueue_trial(dict(zip(ranges, guess, strict=True)))
        asked = study.ask()
        point = tuple(_suggest(asked, key, values) for key, values in ranges.items())
        if point not in tried:
            places = zip(ranges.items(), point, strict=True)
            tried[point] = play(
                {
                    key: at if isinstance(values, Interval) else values[at]
                    for (key, values), at in places
                }
            )
        study.tell(asked, trial.loss if (trial := tried[point]) else math.inf)


def _suggest(trial: Any, key: str, values: Values | Interval) -> Any:
    if isinstance(values, Interval):
        return trial.suggest_float(key, values.low, values.high)
    if isinstance(values, range):
        return trial.suggest_int(key, 0, len(values) - 1)
    return trial.suggest_categorical(key, range(len(values)))


def _promising(
    ranges: Ranges, played: Mapping[Point, Trial], dice: np.random.Generator
) -> Iterator[Point]:
    """Points near the best, the most level first, if each share is linear in the rules there.

    Optuna sees only the spread. The shares also say who is ahead, and so which way to go.
    """
    bounds: NDArray[np.float64] = np.array(
        [
            (each.low, each.high) if isinstance(each, Interval) else (0, len(each) - 1)
            for each in ranges.values()
        ]
    )
    ordered = np.array([isinstance(each, Interval | range) for each in ranges.values()])
    whole = np.array([not isinstance(each, Interval) for each in ranges.values()])
    widths = np.where(bounds[:, 1] > bounds[:, 0], bounds[:, 1] - bounds[:, 0], 1)
    best = min(played, key=lambda point: played[point].loss)
    offsets = (np.array(list(played)) - best) / widths
    gains = (
        np.array([trial.shares.values[0] for trial in played.values()])
        - played[best].shares.values[0]
    )
    weighted = offsets.T / (1 + np.square(offsets / _STEP).sum(axis=1)) ** 2
    slopes = np.linalg.solve(weighted @ offsets + _RIDGE * np.eye(len(best)), weighted @ gains)
    steps = dice.normal(size=(_NEIGHBOURS, len(best))) * np.maximum(_STEP * widths, whole) * ordered
    points = np.clip(best + np.where(whole, steps.round(), steps), *bounds.T)
    spreads = (played[best].shares.values[0] + (points - best) / widths @ slopes).var(axis=1)
    for point in points[np.argsort(spreads, kind="stable")]:
        yield tuple(
            int(at) if is_whole else float(at) for at, is_whole in zip(point, whole, strict=True)
        )
