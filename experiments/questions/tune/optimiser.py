"""Chooses the settings that `tune` tries: Optuna explores, and a local model closes in."""

import contextlib
import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from experiments.questions.tune.ranges import Interval, Ranges, Values
from experiments.questions.tune.result import Setting, Trial, winner
from experiments.stats.estimate import Floats
from meeple_sim.errors import needing_extra

Point = tuple[float, ...]  # for each rule, a real number, or a place among its values
# It gives None for an invalid setting. In a resumed search, it may give the trial of another.
Play = Callable[[Setting], Trial | None]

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


def optimise(study: Any, ranges: Ranges, play: Play, trials: int, seed: int) -> None:
    """Call `play` on up to `trials` different settings."""
    from optuna.trial import TrialState

    def suggest() -> tuple[Any, Point]:
        suggested = study.ask()
        return suggested, tuple(_suggest(suggested, key, it) for key, it in ranges.items())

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
        suggested, point = suggest()
        if point not in tried:
            trial = play(_setting(ranges, point))
            if trial and (stored := _point(ranges, trial.setting)) != point:
                study.tell(suggested, state=TrialState.FAIL)
                study.enqueue_trial(dict(zip(ranges, stored, strict=True)))
                suggested, point = suggest()
            tried[point] = trial
        study.tell(suggested, trial.loss if (trial := tried[point]) else math.inf)


def undo_changes(
    ranges: Ranges, start: Setting, trials: Sequence[Trial], play: Play, most: int, seed: int
) -> None:
    """Try to do without each of the winner's changes: first plainly, then by moving the others.

    `play` adds to `trials`, up to `most`.
    """
    for making_up, (key, value) in itertools.product((False, True), start.items()):
        if len(trials) < most and key in (best := winner(trials)).changes:
            setting = best.setting | {key: value}
            if making_up:
                setting = simpler_setting(ranges, trials, best, {key: value}, seed)
            if all(setting != trial.setting for trial in trials):
                play(setting)


def simpler_setting(
    ranges: Ranges, trials: Sequence[Trial], best: Trial, undone: Setting, seed: int
) -> Setting:
    """`best` with the values `undone`, and its other changes moved to make up for that."""
    played = {_point(ranges, trial.setting): trial for trial in trials}
    free = best.changes.keys() - undone.keys()
    centre = _point(ranges, best.setting | undone)
    rng = np.random.default_rng(seed)
    return _setting(ranges, next(_promising(ranges, played, rng, centre, ranges.keys() - free)))


def _gaps(trial: Trial) -> Floats:
    """Each share less the mean of its case, scaled so that all cases weigh the same."""
    cases = (each.shares.values[0] for each in trial.outcomes)
    return np.concatenate([(it - it.mean()) / math.sqrt(len(it)) for it in cases])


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
    at_best = _gaps(played[best])
    changes = np.array([_gaps(trial) for trial in played.values()]) - at_best
    # Locally weighted ridge regression of the shares on the rules.
    weighted = offsets.T / (1 + np.square(offsets / _STEP).sum(axis=1)) ** 2
    slopes = np.linalg.solve(weighted @ offsets + _RIDGE * np.eye(len(best)), weighted @ changes)
    moving = ordered & [key not in held for key in ranges]
    steps = rng.normal(size=(_NEIGHBOURS, len(best))) * np.maximum(_STEP * widths, whole) * moving
    points = np.clip((centre or best) + np.where(whole, steps.round(), steps), *bounds.T)
    spreads = (at_best + (points - best) / widths @ slopes).var(axis=1)
    for point in points[np.argsort(spreads, kind="stable")]:
        yield tuple(int(at) if exact else float(at) for at, exact in zip(point, whole, strict=True))
