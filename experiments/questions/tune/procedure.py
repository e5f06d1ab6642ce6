"""A `sweep` or a `tune` from end to end, but for which settings it tries."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from experiments.questions.compare.page import AFTER, BEFORE
from experiments.questions.shared.analysis import Analysis, agent_or_usual, games_of, precision_note
from experiments.questions.shared.changes import changed
from experiments.questions.shared.components import out_of_play, usage
from experiments.questions.tune import page as text
from experiments.questions.tune.confirmation import Confirmation, OtherCounts
from experiments.questions.tune.effects import effects
from experiments.questions.tune.goal import Goal, Runs, Setting
from experiments.questions.tune.optimiser import Ranges
from experiments.questions.tune.options import SweepOptions
from experiments.questions.tune.page.found import RULES_FILE, Found
from experiments.questions.tune.rules_file import to_toml
from experiments.questions.tune.search import SettingsSearch, exploring_games
from experiments.report import panels
from experiments.results.report import Report
from experiments.runner.options import listed
from experiments.runner.plan import Plan
from experiments.store.manifest import MAX_GAMES
from meeple_sim.agent.specs import check_names, parse_spec
from meeple_sim.errors import announce, checked_int
from meeple_sim.files import write_atomically
from meeple_sim.rules.schema import distinct

_OWN_PANEL = "A panel that is named by its path plays as it is, so it may misjudge changed rules."
_WATCHED_GAMES = 300  # of each run, for the components that it used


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


class Study:
    def __init__(self, job: Analysis, goal: Goal, options: SweepOptions, count: int) -> None:
        """`count` is how many settings may be tried."""
        self._job = job
        self._goal = goal
        spec = agent_or_usual(options.agent)
        self._games = games = job.games_for(options.games, options.precision, spec, goal.cost)
        others = [parse_spec(each) for each in (listed(options.confirm) if options.confirm else [])]
        distinct("agents", (each.label for each in (spec, *others)))
        check_names([spec, *others])
        agents = [
            (spec, games),
            *((it, job.games_for(options.confirm_games, None, it)) for it in others),
        ]
        self._confirmation = Confirmation(job, goal, agents)
        self._other_counts = OtherCounts(job, goal, spec, games)
        if options.explore_games is not None:
            games = checked_int("explore_games", options.explore_games, 1, MAX_GAMES)
        elif options.games is None and options.precision is None:
            games = exploring_games(spec, games, count * len(goal.starts))
        self.search = SettingsSearch(job, goal, spec, games)
        self._caveats = [panels.EXPLORED] * spec.learns
        if any(it.has_members and not it.learns for it, _ in agents):
            self._caveats.append(_OWN_PANEL)

    @contextlib.contextmanager
    def open(
        self,
        known: Mapping[str, Plan],
        later: Sequence[str],
        vary: Ranges,
        **arguments: object,
    ) -> Iterator[None]:
        """The runs of the settings are `known`, or named in `later`."""
        job = self._job
        games = games_of(known) | dict.fromkeys(later, self.search.games)
        games |= self._confirmation.games() | self._other_counts.games()
        plans = {**known, **self._confirmation.before}
        with job.open(plans, [*games, RULES_FILE], vary=vary, **arguments, **self._goal.arguments):
            for caveat in self._caveats:
                announce(caveat)
            job.announce(games, self._precision())
            yield

    def _precision(self) -> str:
        sizes = {self.search.games: "Each win share"}
        if self._games not in sizes:
            sizes = {self.search.games: "A setting's win shares", self._games: "The winner's"}
        return " ".join(precision_note(what, n, self._goal.cost) for n, what in sizes.items())

    def conclude(self, curved: Sequence[str] = ()) -> Tuning:
        """Confirm the winner, and say what was found. `curved` is as for `effects`."""
        job = self._job
        goal = self._goal
        search = self.search
        with job.doing("Choosing a setting"):
            winner = search.winner()
        changes = winner.changes
        confirmed = self._confirmation.play(changes)
        checked = self._other_counts.play(changes)
        with job.doing("Comparing the settings"):
            sides = [self._confirmation.runs(side) for side in (BEFORE, AFTER)]
            lost, *lost_by_trial = _lost(*sides, *(trial.runs for trial in search.trials))
            tables = search.tables(lost_by_trial) | {
                "effects": effects(goal, search.trials, curved)
            }
        numbers = {id(trial): number for number, trial in enumerate(search.trials)}
        found = Found(
            tables=tables,
            ranking={numbers[id(trial)]: trial.setting for trial in search.ranked()},
            winner=numbers[id(winner)],
            changes=winner.changes,
            start={key: goal.starting_value(key) for key in winner.setting},
            rules=to_toml(changed(job.game, changes)),
            confirmed=confirmed,
            checked=checked,
            broken=self._other_counts.broken,
            out_of_play=lost,
            fresh_seed=job.fresh_seed,
            saved=job.folder is not None,
        )
        if job.folder:
            write_atomically(job.folder / RULES_FILE, found.rules.encode())
        return job.report(lambda: text.contents(found, self._caveats), Tuning)


def _lost(start: Runs, *settings: Runs) -> list[list[str]]:
    """For each setting, the components that it takes out of play at any number of players."""
    before = {players: usage(run, _WATCHED_GAMES) for players, run in start.items()}
    by_setting = (
        [out_of_play(before[players], usage(run, _WATCHED_GAMES)) for players, run in runs.items()]
        for runs in settings
    )
    return [list(dict.fromkeys(name for names in each for name in names)) for each in by_setting]
