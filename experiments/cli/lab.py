"""The commands of the balance lab. Each calls the analysis of its name."""

from typing import Annotated

from typer import Option

import experiments
from experiments.cli.options import Count, Spec, assignments, overrides
from experiments.cli.output import print_report, print_tallies
from experiments.cli.shared import Shared, with_shared
from experiments.lab.defaults import (
    ABLATE_AGENT,
    LADDER_AGENT,
    LADDER_GAMES,
    LADDER_RUNGS,
    TOURNAMENT_GAMES,
    TUNE_TRIALS,
)

Games = Annotated[int | None, Count(help="Games in each run. By default, by the agent's speed.")]
Precision = Annotated[
    float | None, Option(metavar="POINTS", help="Play enough for intervals of this half-width.")
]
Tolerance = Annotated[
    float, Option(metavar="POINTS", help="How far from an even win share is still fair.")
]
Agent = Annotated[str | None, Spec(help="Who plays every seat. By default, heuristic.")]
By = Annotated[str, Option(metavar="FACTOR", help="'seat', or something that the game deals.")]
Vary = Annotated[
    list[str], Option(metavar="KEY=VALUES", help="A rule, and 2,3,5 or 0..6. Repeatable.")
]
Confirm = Annotated[list[str] | None, Spec(help="Confirm with this agent too. Repeatable.")]
ConfirmGames = Annotated[int | None, Count(help="Games for each --confirm agent.")]


@with_shared
def balance(
    shared: Shared,
    players: Annotated[
        str | None, Count(help="How many seats; or several, as 3,4 or 'all'.")
    ] = None,
    agent: Annotated[
        list[str] | None, Spec(help="A level of skill. Repeatable, from weak to strong.")
    ] = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
) -> None:
    """Is it fair, what wins, and is it tense?"""
    counts, arguments = _counts(players), (shared.game, agent or None, games, shared.seed)
    with shared.job("-balance") as options:
        if isinstance(counts, int):
            options["players"] = counts
        elif players is not None:
            overview = experiments.balance_by_players(
                *arguments,
                players=counts,
                precision=precision,
                tolerance=tolerance,
                out=options["out"],
                **shared.common(),
            )
            return print_report(overview)
        report = experiments.balance(
            *arguments, precision=precision, tolerance=tolerance, **options
        )
    for level in report.study.levels:
        print_tallies("seat", level.seats.tallies, f"{level.agent}, {level.games:,} games")
    return print_report(report, tables=False)


def _counts(text: str | None) -> int | list[int] | None:
    from meeple_sim import MeepleError

    if text is None or text.strip().lower() == "all":
        return None
    try:
        counts = [int(count) for count in text.split(",")]
    except ValueError:
        raise MeepleError(
            f"--players takes a number, a list such as 3,4 or 'all', not {text!r}"
        ) from None
    return counts if len(counts) > 1 else counts[0]


@with_shared
def tournament(
    shared: Shared,
    agent: Annotated[list[str], Spec(help="A contestant. Give two or more.")],
    games: Annotated[int | None, Count(help=f"In all. By default, {TOURNAMENT_GAMES:,}.")] = None,
    precision: Precision = None,
) -> None:
    """Who is stronger? Win shares and ratings for any number of agents."""
    arguments = (shared.game, agent, games, shared.seed)
    with shared.job("-tournament") as options:
        print_report(experiments.tournament(*arguments, precision=precision, **options))


@with_shared
def ladder(
    shared: Shared,
    agent: Annotated[str | None, Spec(help=f"The lowest rung. By default, {LADDER_AGENT}.")] = None,
    rungs: Annotated[int | None, Count(help=f"Doublings. By default, {LADDER_RUNGS}.")] = None,
    games: Annotated[int | None, Count(help=f"On each rung. By default, {LADDER_GAMES}.")] = None,
    precision: Precision = None,
) -> None:
    """Luck or skill? What doubling the search buys, and how much the deal decides."""
    arguments = (shared.game, LADDER_AGENT if agent is None else agent, games, shared.seed)
    rungs = LADDER_RUNGS if rungs is None else rungs
    with shared.job("-ladder") as options:
        print_report(experiments.ladder(*arguments, rungs=rungs, precision=precision, **options))


@with_shared
def ablate(
    shared: Shared,
    ban: Annotated[
        list[str], Option(metavar="PATTERN", help="Such as 'build *'. Repeatable, each on its own.")
    ],
    agent: Annotated[
        str | None, Spec(help=f"Who plays every seat. By default, {ABLATE_AGENT}.")
    ] = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
) -> None:
    """Does X matter? One player may not use the matching actions."""
    arguments = (shared.game, ban, ABLATE_AGENT if agent is None else agent, games, shared.seed)
    with shared.job("-ablate") as options:
        report = experiments.ablate(*arguments, precision=precision, tolerance=tolerance, **options)
    print_report(report)


@with_shared
def compare(
    shared: Shared,
    base_rules: Annotated[
        str | None,
        Option(metavar="FILE", help="What to compare with. By default, the shipped rules."),
    ] = None,
    base_set: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Change one rule of that. Repeatable.")
    ] = None,
    by: By = "seat",
    agent: Agent = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
) -> None:
    """What does a rule change do? Both rule sets play the same deals."""
    arguments = (shared.game, agent, games, shared.seed)
    with shared.job("-compare") as options:
        report = experiments.compare(
            *arguments,
            by=by,
            base_rules=base_rules,
            base_overrides=overrides(base_set),
            precision=precision,
            tolerance=tolerance,
            **options,
        )
    print_report(report)


@with_shared
def sweep(
    shared: Shared,
    vary: Vary,
    by: By = "seat",
    agent: Agent = None,
    confirm: Confirm = None,
    confirm_games: ConfirmGames = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
) -> None:
    """Which value is fairest? Try them all, and confirm the best on fresh deals."""
    arguments = (shared.game, assignments(vary), agent, games, shared.seed)
    with shared.job("-sweep") as options:
        report = experiments.sweep(
            *arguments,
            by=by,
            confirm=confirm or (),
            confirm_games=confirm_games,
            precision=precision,
            tolerance=tolerance,
            **options,
        )
    print_report(report)


@with_shared
def tune(
    shared: Shared,
    vary: Vary,
    trials: Annotated[
        int | None, Count(help=f"Settings to try. By default, {TUNE_TRIALS}.")
    ] = None,
    by: By = "seat",
    agent: Agent = None,
    confirm: Confirm = None,
    confirm_games: ConfirmGames = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
) -> None:
    """Search ranges of rules for the fairest setting, and confirm it on fresh deals."""
    arguments = (shared.game, assignments(vary), agent, games, shared.seed)
    with shared.job("-tune") as options:
        report = experiments.tune(
            *arguments,
            trials=TUNE_TRIALS if trials is None else trials,
            by=by,
            confirm=confirm or (),
            confirm_games=confirm_games,
            precision=precision,
            tolerance=tolerance,
            **options,
        )
    print_report(report)
