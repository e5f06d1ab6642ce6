"""Commands that make training data, or train."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

import experiments
from experiments.cli import options
from experiments.cli.output import print_report, writing


def selfplay(
    game: options.GameName,
    agent: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Once for all seats, or once for each. By default, mcts."),
    ] = None,
    games: Annotated[int, Option(metavar="N", help="How many to play.")] = 100,
    players: options.Players = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    rules: options.Rules = None,
    settings: options.Settings = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Write training data: a row for each decision."""
    with writing(out, f"{game}-selfplay", resume) as folder:
        data = experiments.selfplay(
            game,
            agent or "mcts",
            games,
            seed,
            out=folder,
            players=players,
            rules=rules,
            overrides=options.overrides(settings),
            threads=threads,
            resume=resume,
            progress=True,
            cluster=cluster,
        )
    print(f"{data.decisions:,} decisions from {data.games:,} games: {folder}")


def train(
    game: options.GameName,
    out: options.Out = None,
    steps: Annotated[
        int | None,
        Option(metavar="N", help="Decisions to learn from. By default, about ten minutes' worth."),
    ] = None,
    seed: options.Seed = 0,
    players: options.Players = None,
    rules: options.Rules = None,
    settings: options.Settings = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="PPO's settings, as TOML.")] = None,
    resume: options.Resume = False,
) -> None:
    """Train a policy by PPO self-play. Needs the extra 'train'."""
    with writing(out, f"{game}-train", resume, "checkpoints") as folder:
        result = experiments.train(
            game,
            folder,
            steps,
            seed,
            config=config,
            players=players,
            rules=rules,
            overrides=options.overrides(settings),
            resume=resume,
            progress=True,
        )
    print_report(result)
    print(f"To play it: --agent {shlex.quote(result.agent)}")
