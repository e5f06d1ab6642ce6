"""The commands of the balance lab. Each calls the analysis of its name."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict

from typer import Option

import experiments
from experiments.cli.options import (
    Change,
    Count,
    File,
    RunFlags,
    Spec,
    read_counts,
    read_overrides,
    with_flags,
)
from experiments.cli.output import print_report
from experiments.questions.shared import defaults

if TYPE_CHECKING:
    from experiments.questions.shared.analysis import LabOptions, OptionsButPlayers
    from experiments.questions.shared.counts import Players

Per100 = functools.partial(Option, metavar="N")
Precision = Annotated[float | None, Per100(help="Play enough for intervals of ±N games in 100.")]
Games = Annotated[int | None, Count(help="Games in each run. By default, by the agent's speed.")]
Agent = Annotated[str | None, Spec(help="Who plays every seat. By default, the expert.")]
Factor = functools.partial(Option, metavar="FACTOR")
Counts = Annotated[str | None, Count(help="How many seats; or several, as 3,4 or 'all'.")]
Vary = Annotated[
    list[str], Option(metavar="KEY=VALUES", help="A rule, and 2,3,5 or 0..6. Repeatable.")
]
Confirm = Annotated[list[str] | None, Spec(help="Confirm with this agent too. Repeatable.")]


@dataclass(frozen=True)
class LabFlags(RunFlags):
    expert_games: Annotated[
        int | None, Count(help="Games for each member, where the expert must be trained first.")
    ] = None
    expert_members: Annotated[
        int | None, Count(help="How many members that training has. By default, 6.")
    ] = None

    @contextlib.contextmanager
    def job(self, suffix: str) -> Iterator["LabOptions"]:
        with self.job_but_players(suffix) as options:
            yield {**options, "players": self.players}

    @contextlib.contextmanager
    def job_but_players(self, suffix: str) -> Iterator["OptionsButPlayers"]:
        with self.folder(suffix) as folder:
            yield {
                **self.common(),
                "out": folder,
                "expert_games": self.expert_games,
                "expert_members": self.expert_members,
            }


class _Sizes(TypedDict):
    games: int | None
    seed: int
    precision: float | None
    tolerance: float


@dataclass(frozen=True)
class VerdictFlags(LabFlags):
    games: Games = None
    precision: Precision = None
    tolerance: Annotated[float, Per100(help="Within N games in 100 of even is still fair.")] = 2.0

    @property
    def sizes(self) -> _Sizes:
        return _Sizes(
            games=self.games, seed=self.seed, precision=self.precision, tolerance=self.tolerance
        )


@dataclass(frozen=True, kw_only=True)
class SearchFlags(VerdictFlags):
    vary: Vary
    by: Annotated[list[str], Factor(help="'seat', or something that is dealt. Repeatable.")] = (
        "seat",
    )  # type: ignore[assignment]
    agent: Agent = None
    explore_games: Annotated[
        int | None,
        Count(help="Games for each setting. By default --games, or fewer for the expert."),
    ] = None
    confirm: Confirm = None
    confirm_games: Annotated[int | None, Count(help="Games for each --confirm agent.")] = None


@with_flags
def balance(
    flags: VerdictFlags,
    players: Counts = None,
    agent: Annotated[
        list[str] | None,
        Spec(help="A level of skill. Repeatable. By default, the heuristic and the expert."),
    ] = None,
) -> None:
    """Is it fair, what wins, and is it tense?"""
    counts = read_counts(players)
    arguments = (flags.game, agent or None)
    with flags.job("-balance") as options:
        if isinstance(counts, int):
            options["players"] = counts
        elif players is not None:
            overview = experiments.balance_by_players(
                *arguments,
                players=counts,
                out=options["out"],
                expert_games=flags.expert_games,
                expert_members=flags.expert_members,
                **flags.sizes,
                **flags.common(),
            )
            return print_report(overview)
        report = experiments.balance(*arguments, **flags.sizes, **options)
    return print_report(report)


@with_flags
def tournament(
    flags: LabFlags,
    agent: Annotated[list[str], Spec(help="A contestant. Give two or more.")],
    games: Annotated[
        int | None, Count(help=f"In all. By default, {defaults.TOURNAMENT_GAMES:,}.")
    ] = None,
    precision: Precision = None,
) -> None:
    """Who is stronger? Win shares and ratings for any number of agents."""
    arguments = (flags.game, agent, games, flags.seed)
    with flags.job("-tournament") as options:
        print_report(experiments.tournament(*arguments, precision=precision, **options))


@with_flags
def ladder(
    flags: LabFlags,
    agent: Annotated[
        str | None, Spec(help=f"The lowest rung. By default, {defaults.LADDER_AGENT}.")
    ] = None,
    rungs: Annotated[
        int | None, Count(help=f"Doublings. By default, {defaults.LADDER_RUNGS}.")
    ] = None,
    games: Annotated[
        int | None, Count(help=f"On each rung. By default, {defaults.LADDER_GAMES}.")
    ] = None,
    precision: Precision = None,
) -> None:
    """Luck or skill? What doubling the search buys, and how much the deal decides."""
    arguments = (flags.game, defaults.LADDER_AGENT if agent is None else agent, games, flags.seed)
    rungs = defaults.LADDER_RUNGS if rungs is None else rungs
    with flags.job("-ladder") as options:
        print_report(experiments.ladder(*arguments, rungs=rungs, precision=precision, **options))


@with_flags
def ablate(
    flags: VerdictFlags,
    ban: Annotated[
        list[str], Option(metavar="PATTERN", help="Such as 'build *'. Repeatable, each on its own.")
    ],
    agent: Agent = None,
) -> None:
    """Does X matter? One player may not use the matching actions."""
    with flags.job("-ablate") as options:
        print_report(experiments.ablate(flags.game, ban, agent, **flags.sizes, **options))


@with_flags
def compare(
    flags: VerdictFlags,
    players: Counts = None,
    base_rules: Annotated[
        str | None, File(help="What to compare with. By default, the shipped rules.")
    ] = None,
    base_set: Annotated[
        list[str] | None, Change(help="Change one rule of that. Repeatable.")
    ] = None,
    by: Annotated[str, Factor(help="'seat', or something that the game deals.")] = "seat",
    agent: Agent = None,
) -> None:
    """What does a rule change do? Both rule sets play the same deals."""
    arguments = (flags.game, agent)
    base = read_overrides(base_set)
    with flags.job_but_players("-compare") as options:
        report = experiments.compare(
            *arguments,
            players=_counts(players),
            by=by,
            base_rules=base_rules,
            base_overrides=base,
            **flags.sizes,
            **options,
        )
    print_report(report)


@with_flags
def sweep(flags: SearchFlags, players: Counts = None) -> None:
    """Which value is fairest? Try them all, and confirm the best on fresh deals."""
    with flags.job_but_players("-sweep") as options:
        _print_tuning(experiments.sweep(flags.game, **_search(flags, players), **options))


@with_flags
def tune(
    flags: SearchFlags,
    players: Counts = None,
    trials: Annotated[
        int | None, Count(help=f"Settings to try. By default, {defaults.TUNE_TRIALS}.")
    ] = None,
) -> None:
    """Search ranges of rules for the fairest setting, and confirm it on fresh deals."""
    trials = defaults.TUNE_TRIALS if trials is None else trials
    with flags.job_but_players("-tune") as options:
        search = _search(flags, players)
        _print_tuning(experiments.tune(flags.game, trials=trials, **search, **options))


def _print_tuning(report: "experiments.Tuning") -> None:
    from experiments.questions.tune.page.found import RULES_FILE

    print_report(report)
    print(f"Rules: {Path(report.path or '', RULES_FILE)}")


def _counts(players: str | None) -> "Players":
    counts = read_counts(players)
    return "all" if counts is None and players is not None else counts


class _Search(_Sizes):
    vary: dict[str, str]
    players: "Players"
    by: list[str]
    explore_games: int | None
    agent: str | None
    confirm: list[str]
    confirm_games: int | None


def _search(flags: SearchFlags, players: str | None) -> _Search:
    from meeple_sim.rules.reading import split_assignments

    vary = split_assignments(flags.vary)
    confirm = flags.confirm or []
    return {
        "vary": vary,
        "players": _counts(players),
        "by": flags.by,
        "explore_games": flags.explore_games,
        "agent": flags.agent,
        "confirm": confirm,
        "confirm_games": flags.confirm_games,
        **flags.sizes,
    }
