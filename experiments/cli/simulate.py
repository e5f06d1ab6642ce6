"""The command that plays a batch of games."""

from typing import Annotated

from typer import Option

from experiments.cli import options
from experiments.cli.output import print_tallies, writing


def simulate(
    game: options.GameName,
    players: options.Players = None,
    agent: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Once for all seats, or once for each. By default, random."),
    ] = None,
    games: Annotated[int, Option(metavar="N", help="How many to play.")] = 1000,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    rules: options.Rules = None,
    settings: options.Settings = None,
    rotate: Annotated[bool, Option(help="Move unlike agents through every seat.")] = True,
    record: Annotated[bool, Option("--record", help="Store the actions too.")] = False,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Play a batch of games and store a row for each game and seat."""
    import experiments
    from experiments.report.wording import rule_changes
    from meeple_sim import load_game

    with writing(out, game, resume) as folder:
        run = experiments.simulate(
            game,
            agent or "random",
            games,
            seed,
            players=players,
            rules=rules,
            overrides=options.overrides(settings),
            threads=threads,
            out=folder,
            rotate=rotate,
            record=record,
            resume=resume,
            progress=True,
            cluster=cluster,
        )
    manifest = run._manifest
    by = "agent" if len(manifest.labels) > 1 else "seat"
    print_tallies(by, run._tally(by), f"{run.games:,} games")
    played = load_game(game, manifest.players, manifest.rules)
    print(*rule_changes(played), f"Run: {folder}", sep="\n")
