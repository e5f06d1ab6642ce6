"""The command that plays a batch of games."""

from typing import Annotated

from typer import Option

import experiments
from experiments.cli.options import Count, Seed, Spec, in_folder, keywords, with_flags
from experiments.cli.output import per_second, print_tallies
from experiments.options import RunOptions


@with_flags
def simulate(
    flags: RunOptions,
    agent: Annotated[
        list[str] | None, Spec(help="Once for all seats, or once for each. By default, random.")
    ] = None,
    games: Annotated[int, Count(help="How many to play.")] = 1000,
    seed: Seed = 0,
    rotate: Annotated[bool, Option(help="Move unlike agents through every seat.")] = True,
    record: Annotated[
        bool | None,
        Option(help="Store the actions. By default they are stored unless all seats play random."),
    ] = None,
) -> None:
    """Play a batch of games and store a row for each game and seat."""
    from experiments.report.wording import edition, rule_changes

    with in_folder(flags, "") as options:
        run = experiments.simulate(
            agents=agent or "random",
            games=games,
            seed=seed,
            rotate=rotate,
            record=record,
            **keywords(options),
        )
    by = "agent" if len(run.manifest.labels) > 1 else "seat"
    print_tallies(by, run.tally(by), f"{run.games:,} games")
    print(*edition(run.game), *rule_changes(run.game), f"Run: {options.out}", sep="\n")
    if (speed := run.speed) and speed.games:
        games_rate, decisions_rate = (
            per_second(count / speed.seconds) for count in (speed.games, speed.decisions)
        )
        print(f"Speed: {games_rate} games and {decisions_rate} decisions a second")
