"""Chooses the settings that `tune` tries: Optuna explores, and a local model closes in."""

import contextlib
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from experiments.questions.tune.goal import Setting, Trial
from experiments.questions.tune.ranges import Interval, Values
from experiments.questions.tune.suggestions import Point, Suggestions
from experiments.stats.estimate import Floats
from meeple_sim.errors import needing_extra

Ranges = Mapping[str, Values | Interval]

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
    study: Any,
    ranges: Ranges,
    play: Callable[[Setting], Trial | None],
    trials: int,
    seed: int,
    before: Suggestions | None = None,
) -> None:
    """Call `play` on up to `trials` different settings. It returns None for an invalid one."""
    from optuna.trial import TrialState

    before = before or Suggestions(None)
    tried: dict[Point, Trial | None] = {}
    rng = np.random.default_rng(seed)
    for ask in range(trials * _ASKS_PER_TRIAL):
        played = {point: trial for point, trial in tried.items() if trial}
        if len(played) == trials:
            return
        if len(played) > trials * _EXPLORED and ask % 2:
            guesses = (each for each in _promising(ranges, played, rng) if each not in tried)
            if guess := next(guesses, None):
                study.enqueue_trial(dict(zip(ranges, guess, strict=True)))
        suggested = study.ask()
        point = tuple(_suggest(suggested, key, values) for key, values in ranges.items())
        if ask < len(before.points) and point != before.points[ask]:  # another Optuna began it
            study.tell(suggested, state=TrialState.FAIL)
            study.enqueue_trial(dict(zip(ranges, before.points[ask], strict=False)))
            suggested = study.ask()
            point = tuple(_suggest(suggested, key, values) for key, values in ranges.items())
        if ask == len(before.points):
            before.keep([*before.points, point])
        if point not in tried:
            tried[point] = play(_setting(ranges, point))
        study.tell(suggested, trial.loss if (trial := tried[point]) else math.inf)


def undoable(ranges: Ranges, starting_value: Callable[[str], Any]) -> Setting:
    """The starting value of each rule whose range holds it."""
    start = {key: starting_value(key) for key in ranges}
    return {key: value for key, value in start.items() if _holds(ranges[key], value)}


def simpler_setting(
    ranges: Ranges, trials: Sequence[Trial], winner: Trial, undone: Setting, seed: int
) -> Setting:
    """`winner` with the values `undone`, and its other changes moved to make up for that."""
    played = {_point(ranges, trial.setting): trial for trial in trials}
    free = winner.changes.keys() - undone.keys()
    centre = _point(ranges, winner.setting | undone)
    rng = np.random.default_rng(seed)
    return _setting(ranges, next(_promising(ranges, played, rng, centre, ranges.keys() - free)))


def _holds(values: Values | Interval, value: Any) -> bool:
    if isinstance(values, Interval):
        return isinstance(value, int | float) and values.low <= value <= values.high
    return (isinstance(value, int) or not isinstance(values, range)) and value in values


def _setting(ranges: Ranges, point: Sequence[Any]) -> Setting:
    places = zip(ranges.items(), point, strict=True)
    return {key: at if isinstance(values, Interval) else values[at] for (key, values), at in places}


def _point(ranges: Ranges, setting: Setting) -> Point:
    return tuple(
        setting[key] if isinstance(values, Interval) else values.index(setting[key])
        for key, values in ranges.items()
    )


def _bounds(values: Values | Interval) -> tuple[float, float]:
    return (values.low, values.high) if isinstance(values, Interval) else (0, len(values) - 1)


def _suggest(trial: Any, key: str, values: Values | Interval) -> Any:
    if isinstance(values, Interval):
        return trial.suggest_float(key, values.low, values.high)
    if isinstance(values, range):
        return trial.suggest_int(key, 0, len(values) - 1)
    return trial.suggest_categorical(key, range(len(values)))


def _promising(
    ranges: Ranges,
    played: Mapping[Point, Trial],
    rng: np.random.Generator,
    centre: Point | None = None,
    held: Collection[str] = (),
) -> Iterator[Point]:
    """Points near the best, the most level first, if each share is linear in the rules there.

    Optuna sees only the spread. The shares also say who is ahead, and so which way to go. With a
    `centre` the points lie near that, and have its values for the rules that are `held`.
    """
    bounds: Floats = np.array([_bounds(each) for each in ranges.values()])
    ordered = np.array([isinstance(each, Interval | range) for each in ranges.values()])
    whole = np.array([not isinstance(each, Interval) for each in ranges.values()])
    widths = np.where(bounds[:, 1] > bounds[:, 0], bounds[:, 1] - bounds[:, 0], 1)
    best = min(played, key=lambda point: played[point].loss)
    offsets = (np.array(list(played)) - best) / widths
    at_best = played[best].shares.values[0]
    changes = np.array([trial.shares.values[0] for trial in played.values()]) - at_best
    # Locally weighted ridge regression of the shares on the rules.
    weighted = offsets.T / (1 + np.square(offsets / _STEP).sum(axis=1)) ** 2
    slopes = np.linalg.solve(weighted @ offsets + _RIDGE * np.eye(len(best)), weighted @ changes)
    moving = ordered & [key not in held for key in ranges]
    steps = rng.normal(size=(_NEIGHBOURS, len(best))) * np.maximum(_STEP * widths, whole) * moving
    points = np.clip((centre or best) + np.where(whole, steps.round(), steps), *bounds.T)
    spreads = (at_best + (points - best) / widths @ slopes).var(axis=1)
    for point in points[np.argsort(spreads, kind="stable")]:
        yield tuple(int(at) if exact else float(at) for at, exact in zip(point, whole, strict=True))
