"""Which value is best? `sweep` tries them all, and `tune` lets Optuna choose which to try."""

import contextlib
import itertools
import logging
import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Unpack

from agents.expert.agent import knowingly_untrained
from experiments.questions.shared.analysis import Analysis, OptionsButPlayers
from experiments.questions.shared.counts import Players, leading_count
from experiments.questions.shared.defaults import TUNE_TRIALS
from experiments.questions.tune.goal import Goal, Setting, Trial
from experiments.questions.tune.optimiser import (
    Ranges,
    new_study,
    optimise,
    simpler_setting,
    undoable,
)
from experiments.questions.tune.options import TuneOptions
from experiments.questions.tune.procedure import Sizes, Study, Tuning
from experiments.questions.tune.ranges import Interval, Values, read_ranges
from experiments.questions.tune.search import SettingsSearch
from experiments.runner.options import Agents, listed
from experiments.runner.plan import Plan
from experiments.store.folders import OtherSettingsError
from meeple_sim import Game, MeepleError, RulesError
from meeple_sim.agent.specs import Spec
from meeple_sim.errors import checked_int, require

MAX_SETTINGS = 1000
_SAMPLES = 8  # of random settings, by which a tuning is forecast
_UNDOING = 4  # at most one trial in so many tries to undo a change
_log = logging.getLogger("meeple_sim")


@knowingly_untrained()
def sweep(
    game: str | Game,
    vary: Mapping[str, Values],
    agent: Spec | None = None,
    games: int | None = None,
    seed: int = 0,
    *,
    players: Players = None,
    by: str | Sequence[str] = "seat",
    confirm: Agents = (),
    confirm_games: int | None = None,
    explore_games: int | None = None,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Unpack[OptionsButPlayers],
) -> Tuning:
    """Play every combination of the values in `vary`, and confirm the best on fresh deals.

    The best has the fewest changes, of those that are not clearly worse than the fairest. It is to
    be fair for each number of `players` (one, a list or ``"all"``), and `by` each factor.
    `explore_games` are for each setting; by default `games`, or fewer of the expert's.
    `confirm` names further agents, who play `confirm_games` games under each rule set.
    `options` are `simulate`'s: rules, overrides, threads, out, resume, progress, cluster.
    `expert_games` and `expert_members` size any training that the expert needs first.
    """
    ranges = read_ranges(vary)
    grid = {}
    job = _begin("sweep", game, seed, options, players, agent, confirm)
    for key, values in ranges.items():
        if isinstance(values, Interval):
            raise MeepleError(f"{key}: a sweep needs a list, or a range of whole numbers")
        grid[key] = values
    lengths = (len(values[: MAX_SETTINGS + 1]) for values in grid.values())
    require(math.prod(lengths) <= MAX_SETTINGS, f"that is over {MAX_SETTINGS:,} settings; use tune")
    settings = [dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values())]
    goal = Goal.of(job.game, players, by, tolerance)
    sizes = Sizes(games, precision, explore_games, confirm_games)
    study = Study(job, goal, agent, confirm, sizes, len(settings))
    plans = [study.search.plans(f"setting-{number}", it) for number, it in enumerate(settings)]
    with study.open({name: plan for each in plans for name, plan in each.items()}, {}, vary=grid):
        for setting, own in zip(settings, plans, strict=True):
            study.search.play(setting, own)
        return study.conclude()


@knowingly_untrained()
def tune(
    game: str | Game,
    vary: Mapping[str, Values],
    agent: Spec | None = None,
    games: int | None = None,
    seed: int = 0,
    *,
    trials: int = TUNE_TRIALS,
    players: Players = None,
    by: str | Sequence[str] = "seat",
    confirm: Agents = (),
    confirm_games: int | None = None,
    explore_games: int | None = None,
    precision: float | None = None,
    tolerance: float = 2.0,
    **options: Unpack[OptionsButPlayers],
) -> Tuning:
    """Like `sweep`, but plays at most `trials` settings. Needs the extra ``tune``."""
    ranges = read_ranges(vary)
    job = _begin("tune", game, seed, options, players, agent, confirm)
    trials = checked_int("trials", trials, 1, MAX_SETTINGS)
    goal = Goal.of(job.game, players, by, tolerance)
    sizes = Sizes(games, precision, explore_games, confirm_games)
    study = Study(job, goal, agent, confirm, sizes, trials)
    search = study.search
    for key, values in ranges.items():
        for value in _to_check(values):
            search.plans("", {key: value})
    start = {} if job.predates_expert else undoable(ranges, goal.starting_value)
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
            asked.keep(asked.points[:-1])
            raise MeepleError(
                f"cannot resume {job.folder}: this Optuna suggests another setting for {name} "
                "than the one that began it; install that version, or start afresh"
            ) from None

    with (
        new_study(job.seed) as optuna,
        study.open({}, _guesses(search, goal, ranges, trials), vary=ranges, trials=trials),
    ):
        asked = TuneOptions(job.folder)
        optimise(optuna, ranges, play, trials - kept_back, job.seed, asked)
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


def _guesses(search: SettingsSearch, goal: Goal, ranges: Ranges, trials: int) -> dict[str, Plan]:
    """For the runs of each trial, the plans of a random setting."""
    rng = random.Random(0)
    samples = []
    for _ in range(min(trials, _SAMPLES)):
        setting = {
            key: rng.uniform(it.low, it.high) if isinstance(it, Interval) else rng.choice(it)
            for key, it in ranges.items()
        }
        with contextlib.suppress(RulesError):
            samples.append(search.plans("", setting))
    like = itertools.cycle(samples or [search.plans("", {})])
    return {
        goal.name(f"trial-{number}", plan.game): plan
        for number in range(trials)
        for plan in next(like).values()
    }


def _begin(
    name: str,
    game: str | Game,
    seed: int,
    options: OptionsButPlayers,
    players: Players,
    agent: Spec | None,
    confirm: Agents,
) -> Analysis:
    agents = [agent, *(listed(confirm) if confirm else [])]
    count = leading_count(game, players)
    return Analysis(name, game, seed, {**options, "players": count}, agents)


def _to_check(values: Values | Interval) -> Values:
    if isinstance(values, Interval):
        return [values.low, _inside(values), values.high]
    return [values[0], values[-1]] if isinstance(values, range) else values


def _inside(values: Interval) -> float:
    """A value that a rule which takes only whole numbers will refuse."""
    return values.low + (values.high - values.low) / math.e
