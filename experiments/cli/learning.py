"""Commands that make training data, or train."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

import experiments
from experiments.cli.options import Count, File, JobFlags, RunFlags, Spec, read_counts, with_flags
from experiments.cli.output import print_report


@with_flags
def selfplay(
    flags: RunFlags,
    agent: Annotated[
        list[str] | None, Spec(help="Once for all seats, or once for each. By default, mcts.")
    ] = None,
    games: Annotated[int, Count(help="How many to play.")] = 100,
) -> None:
    """Write training data: a row for each decision."""
    arguments = (flags.game, agent or "mcts", games, flags.seed)
    with flags.folder("-selfplay") as out:
        data = experiments.selfplay(*arguments, out=out, players=flags.players, **flags.common())
    print(f"{data.decisions:,} decisions from {data.games:,} games: {out}")


@with_flags
def train(
    flags: JobFlags,
    agent: Annotated[
        str, Option(metavar="NAME", help="'policy', which needs the extra 'train', or 'expert'.")
    ] = "policy",
    players: Annotated[
        str | None, Count(help="How many seats; or for the expert several, as 3,4 or 'all'.")
    ] = None,
    steps: Annotated[
        int | None,
        Count(
            help="A policy's decisions, or each member's games. By default, some minutes' worth."
        ),
    ] = None,
    config: Annotated[Path | None, File(help="The training's settings, as TOML.")] = None,
    start: Annotated[
        str | None,
        Option("--from", metavar="PANEL", help="Go on from this folder or file, or 'shipped'."),
    ] = None,
    members: Annotated[int | None, Count(help="Of the expert's panel.")] = None,
    threads: Annotated[
        int | None, Count(help="By default, 1 for a policy, and every core for the expert.")
    ] = None,
) -> None:
    """Train by self-play: a policy by PPO, or a panel for the expert."""
    counts = read_counts(players)
    with flags.folder("-train", "checkpoints") as folder:
        result = experiments.train(
            flags.game,
            folder,
            steps,
            flags.seed,
            agent=agent,
            config=config,
            players="all" if players is not None and counts is None else counts,
            rules=flags.rules,
            overrides=flags.overrides,
            start=start,
            members=members,
            threads=threads,
            resume=flags.resume,
            progress=True,
        )
    print_report(result)
    print(f"To play it: --agent {shlex.quote(result.agent)}")
