"""Which value is best? `sweep` tries them all, and `tune` lets Optuna choose which to try."""

import itertools
import logging
import math
from collections.abc import Callable
from dataclasses import replace

from experiments.options import taking
from experiments.questions.shared.analysis import Analysis
from experiments.questions.shared.counts import leading_count
from experiments.questions.tune.goal import Goal, Setting, Trial
from experiments.questions.tune.optimiser import (
    Ranges,
    new_study,
    optimise,
    simpler_setting,
    undoable,
)
from experiments.questions.tune.options import SweepOptions, TuneOptions
from experiments.questions.tune.procedure import Study, Tuning
from experiments.questions.tune.ranges import Interval, Values, read_ranges
from experiments.questions.tune.search import SettingsSearch
from experiments.questions.tune.suggestions import Suggestions
from experiments.runner.options import listed
from experiments.store.folders import OtherSettingsError
from meeple_sim import MeepleError, RulesError
from meeple_sim.errors import checked_int, require
from meeple_sim.progress import ProgressBar

MAX_SETTINGS = 1000
_QUICKLY_CHECKED = 20  # settings
_UNDOING = 4  # at most one trial in so many tries to undo a change
_log = logging.getLogger("meeple_sim")


@taking(SweepOptions)
def sweep(options: SweepOptions) -> Tuning:
    """Play every combination of the values in `vary`, and confirm the best on fresh deals.

    The best has the fewest changes, of those that are not clearly worse than the fairest. It is to
    be fair for each number of `players`, and `by` each factor.
    """
    ranges = read_ranges(options.vary)
    grid = {}
    job = _begin(options)
    for key, values in ranges.items():
        if isinstance(values, Interval):
            raise MeepleError(f"{key}: a sweep needs a list, or a range of whole numbers")
        grid[key] = values
    lengths = (len(values[: MAX_SETTINGS + 1]) for values in grid.values())
    require(math.prod(lengths) <= MAX_SETTINGS, f"that is over {MAX_SETTINGS:,} settings; use tune")
    settings = [dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values())]
    goal = Goal.of(job.game, options.players, options.by, options.tolerance)
    study = Study(job, goal, options, len(settings))
    plans = []
    shown = job.execution.progress and len(settings) > _QUICKLY_CHECKED
    with ProgressBar("Checking", 0, len(settings), shown, "settings") as bar:
        for number, setting in enumerate(settings):
            plans.append(study.search.plans(f"setting-{number}", setting))
            bar.advance(1)
    with study.open({name: plan for each in plans for name, plan in each.items()}, [], vary=grid):
        for setting, own in zip(settings, plans, strict=True):
            study.search.play(setting, own)
        return study.conclude()


@taking(TuneOptions)
def tune(options: TuneOptions) -> Tuning:
    """Like `sweep`, but plays at most `trials` settings. Needs the extra ``tune``."""
    ranges = read_ranges(options.vary)
    job = _begin(options)
    trials = checked_int("trials", options.trials, 1, MAX_SETTINGS)
    goal = Goal.of(job.game, options.players, options.by, options.tolerance)
    study = Study(job, goal, options, trials)
    search = study.search
    for key, values in ranges.items():
        for value in _to_check(values):
            search.plans("", {key: value})
    start = undoable(ranges, goal.starting_value)
    kept_back = min(2 * len(start), trials // _UNDOING)

    def play(setting: Setting) -> Trial | None:
        name = f"trial-{len(search.trials)}"
        try:
            plans = search.plans(name, setting)
        except RulesError as error:  # each value is allowed, but not these together
            _log.warning("Skipping a setting: %s", error)
            return None
        try:
            return search.play(setting, plans)
        except OtherSettingsError:  # all else was compared when the folder was opened
            suggested.keep(suggested.points[:-1])
            raise MeepleError(
                f"cannot resume {job.folder}: this Optuna suggests another setting for {name} "
                "than the one that began it; install that version, or start afresh"
            ) from None

    runs = [goal.name(f"trial-{n}", game) for n in range(trials) for game in goal.starts]
    with (
        new_study(job.seed) as optuna,
        study.open({}, runs, vary=ranges, trials=trials),
    ):
        suggested = Suggestions(job.folder)
        optimise(optuna, ranges, play, trials - kept_back, job.seed, suggested)
        require(bool(search.trials), "no setting that was tried makes a valid game")
        _undo_changes(search, ranges, start, play, trials, job.seed)
        return study.conclude(
            [key for key, it in ranges.items() if isinstance(it, Interval | range)]
        )


def _undo_changes(
    search: SettingsSearch,
    ranges: Ranges,
    start: Setting,
    play: Callable[[Setting], object],
    trials: int,
    seed: int,
) -> None:
    """Try to do without each of the winner's changes: first plainly, then by moving the others."""
    for making_up, (key, value) in itertools.product((False, True), start.items()):
        if len(search.trials) < trials and key in (winner := search.winner()).changes:
            setting = winner.setting | {key: value}
            if making_up:
                setting = simpler_setting(ranges, search.trials, winner, {key: value}, seed)
            if all(setting != trial.setting for trial in search.trials):
                play(setting)


def _begin(options: SweepOptions) -> Analysis:
    agents = [options.agent, *(listed(options.confirm) if options.confirm else [])]
    leading = replace(options, players=leading_count(options.game, options.players))
    return Analysis(options.command, leading, options.seed, agents)


def _to_check(values: Values | Interval) -> Values:
    if isinstance(values, Interval):
        return [values.low, _inside(values), values.high]
    return [values[0], values[-1]] if isinstance(values, range) else values


def _inside(values: Interval) -> float:
    """A value that a rule which takes only whole numbers will refuse."""
    return values.low + (values.high - values.low) / math.e
