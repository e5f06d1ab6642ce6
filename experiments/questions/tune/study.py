"""Which value is best? `sweep` tries them all, and `tune` lets Optuna choose which to try."""

import contextlib
import itertools
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from experiments.options import taking
from experiments.questions.compare.page import unlearnt
from experiments.questions.compare.result import AFTER, BEFORE
from experiments.questions.shared.analysis import Analysis, agent_or_usual, games_of, precision_note
from experiments.questions.shared.changes import changed
from experiments.questions.shared.components import out_of_play, usage
from experiments.questions.shared.counts import leading_count
from experiments.questions.tune import page
from experiments.questions.tune.confirmation import Confirmation, OtherCounts
from experiments.questions.tune.optimiser import new_study, optimise, undo_changes
from experiments.questions.tune.options import SweepOptions, TuneOptions
from experiments.questions.tune.ranges import (
    Interval,
    Ranges,
    combinations,
    holds,
    read_ranges,
    telling_values,
)
from experiments.questions.tune.result import RULES_FILE, Found, Setting, Trial, winner
from experiments.questions.tune.rules_file import to_toml
from experiments.questions.tune.search import Goal, Runs, Search, exploring_games
from experiments.results.report import Report
from experiments.runner.options import listed
from experiments.runner.plan import Plan
from experiments.store.folders import OtherSettingsError
from experiments.store.manifest import MAX_GAMES
from meeple_sim import MeepleError, RulesError
from meeple_sim.agent.specs import check_names, parse_spec
from meeple_sim.errors import announce, checked_int, require
from meeple_sim.files import write_atomically
from meeple_sim.progress import ProgressBar
from meeple_sim.rules.schema import distinct

MAX_SETTINGS = 1000
_QUICKLY_CHECKED = 20  # settings
_UNDOING = 4  # at most one trial in so many tries to undo a change
_WATCHED_GAMES = 300  # of each run, for the components that it used
_LEARNS = "learns_range"  # in the recipe, unless an earlier release began the folder
_log = logging.getLogger("meeple_sim")


class Tuning(Report):
    """The outcome of `sweep` or `tune`.

    Tables: ``settings``, ``shares``, ``effects``, ``confirmation``, ``confirmed_shares``,
    ``members`` and ``other_counts``.
    """

    FILES: ClassVar = {"Rules": RULES_FILE}

    @property
    def best(self) -> Setting:
        """The setting that was chosen, as `overrides` to lay over the starting rules."""
        return dict(self.contents.summary["best"])

    @property
    def verdict(self) -> str:
        """On that setting, from fresh deals: the worst for any number of players and factor."""
        return str(self.contents.verdict)

    def to_toml(self) -> str:
        """The rules that were confirmed, as a file that holds only their changes."""
        return str(self.contents.summary["best_rules"])


@taking(SweepOptions)
def sweep(options: SweepOptions) -> Tuning:
    """Play every combination of the values in `vary`, and confirm the best on fresh deals.

    The best has the fewest changes of those shown to be fair, for each number of `players` and
    `by` each factor. If none is, it is the one that measured fairest.
    """
    ranges = read_ranges(options.vary)
    grid = {}
    for key, values in ranges.items():
        if isinstance(values, Interval):
            raise MeepleError(f"{key}: a sweep needs a list, or a range of whole numbers")
        grid[key] = values
    count = combinations(ranges, MAX_SETTINGS + 1)
    require(count <= MAX_SETTINGS, f"that is over {MAX_SETTINGS:,} settings; use tune")
    settings = [dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values())]
    study = _Study(options, ranges, count)
    plans = []
    shown = study.job.execution.progress and count > _QUICKLY_CHECKED
    with ProgressBar("Checking", 0, count, shown, "settings") as bar:
        for number, setting in enumerate(settings):
            plans.append(study.search.plans(f"setting-{number}", setting))
            bar.advance(1)
    with study.open({name: plan for each in plans for name, plan in each.items()}):
        for setting, own in zip(settings, plans, strict=True):
            study.search.try_setting(setting, own)
        return study.conclude()


@taking(TuneOptions)
def tune(options: TuneOptions) -> Tuning:
    """Like `sweep`, but tries at most `trials` settings. Needs the extra ``tune``."""
    ranges = read_ranges(options.vary)
    trials = checked_int("trials", options.trials, 1, MAX_SETTINGS)
    study = _Study(options, ranges, trials)
    search = study.search
    seed = study.job.seed
    for key, values in ranges.items():
        for value in telling_values(values):
            search.plans("", {key: value})

    def next_name() -> str:
        return f"trial-{len(search.trials)}"

    def play(setting: Setting) -> Trial | None:
        try:
            plans = search.plans(next_name(), setting)
        except RulesError as error:  # each value is allowed, but not these together
            _log.warning("Skipping a setting: %s", error)
            return None
        try:
            return search.try_setting(setting, plans)
        except OtherSettingsError:  # another release, or another Optuna, chose otherwise here
            stored = search.stored_setting(next_name(), ranges) or setting
            return search.try_setting(stored, search.plans(next_name(), stored))

    later = [f"trial-{number}" for number in range(trials)]
    later += [f"step-{number}" for number in range(len(ranges) + 1)]
    kept_back = min(2 * len(study.undoable), trials // _UNDOING)
    with new_study(seed) as optuna, study.open({}, later, trials=trials):
        optimise(optuna, ranges, play, trials - kept_back, seed)
        require(bool(search.trials), "no setting that was tried makes a valid game")
        undo_changes(ranges, study.undoable, search.trials, play, trials, seed)
        while stored := search.stored_setting(next_name(), ranges):
            search.try_setting(stored, search.plans(next_name(), stored))
        return study.conclude()


class _Study:
    """A `sweep` or a `tune` from end to end, but for which of `most` settings it tries."""

    def __init__(self, options: SweepOptions, ranges: Ranges, most: int) -> None:
        confirming = listed(options.confirm) if options.confirm else []
        leading = replace(options, players=leading_count(options.game, options.players))
        job = Analysis(options.command, leading, options.seed, [options.agent, *confirming])
        goal = Goal.of(job.game, options.players, options.by, options.tolerance)
        agent = agent_or_usual(options.agent)
        games = job.games_for(options.games, options.precision, agent, goal.cost)
        others = [parse_spec(each) for each in confirming]
        distinct("agents", (each.label for each in (agent, *others)))
        check_names([agent, *others])
        sizes = [(it, job.games_for(options.confirm_games, None, it)) for it in others]
        explored = games
        if options.explore_games is not None:
            explored = checked_int("explore_games", options.explore_games, 1, MAX_GAMES)
        elif options.games is None and options.precision is None:
            explored = exploring_games(agent, games, most * len(goal.starts))
        self._options = options
        self._ranges = ranges
        self._goal = goal
        self._agent = agent
        self._games = games
        self._confirmation = Confirmation(job, goal, [(agent, games), *sizes])
        self._other_counts = OtherCounts(job, goal, agent, games)
        begun = job.begun_with("setting-*", "trial-*")
        self._learns_range = begun is None or _LEARNS in begun
        self._caveats = unlearnt([agent, *others])
        if agent.learns and not self._learns_range:
            self._caveats.append(page.say("begun_unlearnt"))
        self._start = {key: goal.starting_value(key) for key in ranges}
        self.job = job
        learnt = ranges if self._learns_range else {}
        self.search = Search(job, goal, agent, explored, combinations(ranges, most), learnt)
        self.undoable = {key: it for key, it in self._start.items() if holds(ranges[key], it)}

    @contextlib.contextmanager
    def open(
        self, known: Mapping[str, Plan], later: Sequence[str] = (), **arguments: object
    ) -> Iterator[None]:
        """The runs of the settings are `known`, or their stems are in `later`."""
        goal = self._goal
        games = games_of(known) | self._confirmation.games() | self._other_counts.games()
        games |= {goal.name(stem, it): self.search.games for stem in later for it in goal.starts}
        plans = {**known, **self._confirmation.before}
        arguments = {"vary": self._ranges, **arguments, **goal.arguments}
        if self._learns_range:
            arguments[_LEARNS] = True
        with self.job.open(plans, [*games, RULES_FILE], **arguments):
            for caveat in self._caveats:
                announce(caveat)
            self.job.announce(games, self._precision())
            yield

    def _precision(self) -> str:
        sizes = {self.search.games: "Each win share"}
        if self._games not in sizes:
            sizes = {self.search.games: "A setting's win shares", self._games: "The winner's"}
        return " ".join(precision_note(what, n, self._goal.cost) for n, what in sizes.items())

    def conclude(self) -> Tuning:
        """Confirm the winner, and say what was found."""
        job = self.job
        search = self.search
        changes = winner(search.trials).changes
        confirmed = self._confirmation.play(changes)
        checked = self._other_counts.play(changes)
        reference = {key: telling_values(it)[0] for key, it in self._ranges.items()} | self.undoable
        effects = search.effects(reference)
        with job.doing("Comparing the settings"):
            runs = self._confirmation.runs
            lost, *lost_by_trial = _lost(runs[BEFORE], runs[AFTER], *search.runs)
        trials = zip(search.trials, lost_by_trial, strict=True)
        found = Found(
            agent=self._agent,
            seed=job.seed,
            fresh_seed=job.fresh_seed,
            game=job.game,
            start=self._start,
            trials=[replace(trial, out_of_play=own) for trial, own in trials],
            reference=reference,
            effects=effects,
            confirmed=confirmed,
            checked=checked,
            broken=self._other_counts.broken,
            out_of_play=lost,
            rules=to_toml(changed(job.game, changes)),
        )
        if job.folder:
            write_atomically(job.folder / RULES_FILE, found.rules.encode())
        caveats = [*self._caveats]
        if self._agent.learns and self._learns_range:
            played = [*search.runs, *search.steps]
            caveats += page.training([[run.manifest for run in it.values()] for it in played])
        return job.report(lambda: page.contents(found, self._options, caveats), Tuning)


def _lost(start: Runs, *settings: Runs) -> list[list[str]]:
    """For each setting, the components that it takes out of play at any number of players."""
    before = {players: usage(run, _WATCHED_GAMES) for players, run in start.items()}
    by_setting = (
        [out_of_play(before[players], usage(run, _WATCHED_GAMES)) for players, run in runs.items()]
        for runs in settings
    )
    return [list(dict.fromkeys(name for names in each for name in names)) for each in by_setting]
