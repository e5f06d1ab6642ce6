"""Which value is best? `sweep` tries them all, and `tune` lets Optuna choose which to try."""

import itertools
import logging
import math
from collections.abc import Mapping
from typing import Unpack

from experiments.lab.analysis import Analysis, LabOptions
from experiments.lab.changes import precedent_among
from experiments.lab.defaults import TUNE_TRIALS
from experiments.lab.tuning.asked import Asked
from experiments.lab.tuning.optimiser import Ranges, new_study, optimise
from experiments.lab.tuning.ranges import Interval, Values, read_ranges
from experiments.lab.tuning.search import Setting, SettingsSearch, Trial
from experiments.results.report import Report
from experiments.runner.options import Agents, listed
from experiments.store.folders import OtherSettingsError
from meeple_sim import Game, MeepleError, RulesError
from meeple_sim.agent.specs import Spec
from meeple_sim.errors import checked_int, require

MAX_SETTINGS = 1000
_log = logging.getLogger("meeple_sim")


class Tuning(Report):
    """The outcome of `sweep` or `tune`.

    Tables: ``settings``, ``shares``, ``confirmation`` and ``confirmed_shares``.
    """

    @property
    def best(self) -> Setting:
        """The fairest setting, as `overrides` to lay over the starting rules."""
        return dict(self.contents.summary["best"])

    @property
    def verdict(self) -> str:
        """On that setting, from fresh deals."""
        return str(self.contents.verdict)


def sweep(
    game: str | Game,
    vary: Mapping[str, Values],
    agent: Spec | None = None,
    games: int | None = None,
    seed: int = 0,
    *,
    by: str = "seat",
    confirm: Agents = (),
    confirm_games: int | None = None,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Unpack[LabOptions],
) -> Tuning:
    """Play every combination of the values in `vary`, and confirm the fairest on fresh deals.

    `confirm` names further agents for that, who play `confirm_games` games under each rule set.
    `options` are `simulate`'s: players, rules, overrides, threads, out, resume, progress, cluster.
    `expert_games` and `expert_members` size any training that the expert needs first.
    """
    ranges, grid = read_ranges(vary), {}
    job = _begin("sweep", game, seed, options, ranges, agent, confirm)
    for key, values in ranges.items():
        if isinstance(values, Interval):
            raise MeepleError(f"{key}: a sweep needs a list, or a range of whole numbers")
        grid[key] = values
    sizes = (len(values[: MAX_SETTINGS + 1]) for values in grid.values())
    require(math.prod(sizes) <= MAX_SETTINGS, f"that is over {MAX_SETTINGS:,} settings; use tune")
    search = SettingsSearch(job, agent, games, precision, by, tolerance, confirm, confirm_games)
    settings = [dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values())]
    plans = {f"setting-{number}": search.plan(each) for number, each in enumerate(settings)}
    with job.open(plans | search.before, search.after, vary=grid, by=by):
        search.announce(plans)
        for setting, (name, plan) in zip(settings, plans.items(), strict=True):
            search.play(name, setting, plan)
        contents = search.conclude()
        return job.report(lambda: contents, Tuning)


def tune(
    game: str | Game,
    vary: Mapping[str, Values],
    agent: Spec | None = None,
    games: int | None = None,
    seed: int = 0,
    *,
    trials: int = TUNE_TRIALS,
    by: str = "seat",
    confirm: Agents = (),
    confirm_games: int | None = None,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Unpack[LabOptions],
) -> Tuning:
    """Like `sweep`, but plays at most `trials` settings. Needs the extra ``tune``."""
    ranges = read_ranges(vary)
    job = _begin("tune", game, seed, options, ranges, agent, confirm)
    trials = checked_int("trials", trials, 1, MAX_SETTINGS)
    search = SettingsSearch(job, agent, games, precision, by, tolerance, confirm, confirm_games)
    for key, values in ranges.items():
        for value in _to_check(values):
            search.plan({key: value})
    names = [f"trial-{number}" for number in range(trials)]

    def play(setting: Setting) -> Trial | None:
        try:
            plan = search.plan(setting)
        except RulesError as error:  # each value is allowed, but not these together
            _log.warning("Skipping a setting: %s", error)
            return None
        name = names[len(search.trials)]
        try:
            return search.play(name, setting, plan)
        except OtherSettingsError:  # all else was compared when the folder was opened
            asked.keep(asked.points[:-1])
            raise MeepleError(
                f"cannot resume {job.folder}: this Optuna suggests another setting for {name} "
                "than the one that began it; install that version, or start afresh"
            ) from None

    with (
        new_study(job.seed) as study,
        job.open(search.before, [*names, *search.after], vary=ranges, by=by, trials=trials),
    ):
        search.announce(dict.fromkeys(names, search.plan({})))
        asked = Asked(job.folder)
        optimise(study, ranges, play, trials, job.seed, asked)
        require(bool(search.trials), "no setting that was tried makes a valid game")
        contents = search.conclude()
        return job.report(lambda: contents, Tuning)


def _begin(
    name: str,
    game: str | Game,
    seed: int,
    options: LabOptions,
    ranges: Ranges,
    agent: Spec | None,
    confirm: Agents,
) -> Analysis:
    changes = [{key: value} for key, values in ranges.items() for value in _to_check(values)]
    agents = [agent, *(listed(confirm) if confirm else [])]
    return Analysis(name, game, seed, options, agents, precedent_among(game, changes))


def _to_check(values: Values | Interval) -> Values:
    if isinstance(values, Interval):
        return [values.low, _inside(values), values.high]
    return [values[0], values[-1]] if isinstance(values, range) else values


def _inside(values: Interval) -> float:
    """A value that a rule which takes only whole numbers will refuse."""
    return values.low + (values.high - values.low) / math.e
