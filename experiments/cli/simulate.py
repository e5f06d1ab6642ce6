"""The command that plays a batch of games."""

from typing import Annotated

from typer import Option

import experiments
from experiments.cli.options import Count, RunFlags, Spec, with_flags
from experiments.cli.output import print_tallies


@with_flags
def simulate(
    flags: RunFlags,
    agent: Annotated[
        list[str] | None, Spec(help="Once for all seats, or once for each. By default, random.")
    ] = None,
    games: Annotated[int, Count(help="How many to play.")] = 1000,
    rotate: Annotated[bool, Option(help="Move unlike agents through every seat.")] = True,
    record: Annotated[bool, Option("--record", help="Store the actions too.")] = False,
) -> None:
    """Play a batch of games and store a row for each game and seat."""
    from experiments.report.wording import edition, rule_changes
    from meeple_sim import load_game

    arguments = (flags.game, agent or "random", games, flags.seed)
    with flags.job("") as options:
        run = experiments.simulate(*arguments, rotate=rotate, record=record, **options)
    by = "agent" if len(run.manifest.labels) > 1 else "seat"
    print_tallies(by, run.tally(by), f"{run.games:,} games")
    played = load_game(flags.game, run.manifest.players, run.manifest.rules)
    print(*edition(played), *rule_changes(played), f"Run: {options['out']}", sep="\n")
