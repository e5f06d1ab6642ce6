"""The commands of the balance lab. Each hands its options by name to one analysis."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import experiments
from experiments.cli import options
from experiments.cli.output import print_report, print_tallies, writing

Games = Annotated[
    int | None, Option(metavar="N", help="Games in each run. By default, by the agent's speed.")
]
Precision = Annotated[
    float | None, Option(metavar="POINTS", help="Play enough for intervals of this half-width.")
]
Tolerance = Annotated[
    float, Option(metavar="POINTS", help="How far from an even win share is still fair.")
]
Agent = Annotated[
    str | None, Option(metavar="SPEC", help="Who plays every seat. By default, heuristic.")
]
By = Annotated[str, Option(metavar="FACTOR", help="'seat', or something that the game deals.")]
Vary = Annotated[
    list[str], Option(metavar="KEY=VALUES", help="A rule, and 2,3,5 or 0..6. Repeatable.")
]
Confirm = Annotated[
    list[str] | None, Option(metavar="SPEC", help="Confirm with this agent too. Repeatable.")
]
ConfirmGames = Annotated[int | None, Option(metavar="N", help="Games for each --confirm agent.")]


def _analyse(
    name: str, game: str, out: Path | None, settings: list[str] | None, **given: Any
) -> Any:
    """Call the analysis of that name. An option that is None keeps the function's default."""
    arguments = {key: value for key, value in given.items() if value is not None}
    with writing(out, f"{game}-{name.partition('_')[0]}", given["resume"]) as folder:
        analysis = getattr(experiments, name)
        return analysis(
            game, overrides=options.overrides(settings), out=folder, progress=True, **arguments
        )


def balance(
    game: options.GameName,
    players: Annotated[
        str | None, Option(metavar="N", help="How many seats; or several, as 3,4 or 'all'.")
    ] = None,
    agent: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="A level of skill. Repeatable, from weak to strong."),
    ] = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
    rules: options.Rules = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Is it fair, what wins, and is it tense?"""
    given = dict(locals())
    given["agents"], given["players"] = given.pop("agent") or None, _counts(players)
    if players is not None and not isinstance(given["players"], int):
        print_report(_analyse("balance_by_players", **given))
        return
    report = _analyse("balance", **given)
    for level in report._study.levels:
        print_tallies("seat", level.seats.tallies, f"{level.agent}, {level.run.games:,} games")
    print_report(report, tables=False)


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


def tournament(
    game: options.GameName,
    agent: Annotated[list[str], Option(metavar="SPEC", help="A contestant. Give two or more.")],
    players: options.Players = None,
    games: Annotated[int | None, Option(metavar="N", help="In all. By default, 1,000.")] = None,
    precision: Precision = None,
    rules: options.Rules = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Who is stronger? Win shares and ratings for any number of agents."""
    given = dict(locals())
    given["agents"] = given.pop("agent")
    print_report(_analyse("tournament", **given))


def ladder(
    game: options.GameName,
    agent: Annotated[
        str | None, Option(metavar="SPEC", help="The lowest rung. By default, mcts:sims=8.")
    ] = None,
    rungs: Annotated[int | None, Option(metavar="N", help="Doublings. By default, 3.")] = None,
    players: options.Players = None,
    games: Annotated[int | None, Option(metavar="N", help="On each rung. By default, 200.")] = None,
    precision: Precision = None,
    rules: options.Rules = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Luck or skill? What doubling the search buys, and how much the deal decides."""
    print_report(_analyse("ladder", **locals()))


def ablate(
    game: options.GameName,
    ban: Annotated[
        list[str], Option(metavar="PATTERN", help="Such as 'build *'. Repeatable, each on its own.")
    ],
    agent: Annotated[
        str | None, Option(metavar="SPEC", help="Who plays every seat. By default, mcts:sims=32.")
    ] = None,
    players: options.Players = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
    rules: options.Rules = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Does X matter? One player may not use the matching actions."""
    given = dict(locals())
    given["bans"] = given.pop("ban")
    print_report(_analyse("ablate", **given))


def compare(
    game: options.GameName,
    rules: options.Rules = None,
    settings: options.Settings = None,
    base_rules: Annotated[
        str | None,
        Option(metavar="FILE", help="What to compare with. By default, the shipped rules."),
    ] = None,
    base_set: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Change one rule of that. Repeatable.")
    ] = None,
    by: By = "seat",
    agent: Agent = None,
    players: options.Players = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """What does a rule change do? Both rule sets play the same deals."""
    given = dict(locals())
    given["base_overrides"] = options.overrides(given.pop("base_set"))
    print_report(_analyse("compare", **given))


def sweep(
    game: options.GameName,
    vary: Vary,
    by: By = "seat",
    agent: Agent = None,
    confirm: Confirm = None,
    confirm_games: ConfirmGames = None,
    players: options.Players = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
    rules: options.Rules = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Which value is fairest? Try them all, and confirm the best on fresh deals."""
    given = dict(locals())
    given["vary"] = options.assignments(vary)
    print_report(_analyse("sweep", **given))


def tune(
    game: options.GameName,
    vary: Vary,
    trials: Annotated[
        int | None, Option(metavar="N", help="Settings to try. By default, 60.")
    ] = None,
    by: By = "seat",
    agent: Agent = None,
    confirm: Confirm = None,
    confirm_games: ConfirmGames = None,
    players: options.Players = None,
    games: Games = None,
    precision: Precision = None,
    tolerance: Tolerance = 2.0,
    rules: options.Rules = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Search ranges of rules for the fairest setting, and confirm it on fresh deals."""
    given = dict(locals())
    given["vary"] = options.assignments(vary)
    print_report(_analyse("tune", **given))
