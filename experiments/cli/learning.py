"""Commands that make training data, or train."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import experiments
from experiments.cli.options import Count, File, Seed, Spec, in_folder, keywords, with_flags
from experiments.cli.output import print_report
from experiments.options import JobOptions, RunOptions, read_numbers


@with_flags
def selfplay(
    flags: RunOptions,
    agent: Annotated[
        list[str] | None, Spec(help="Once for all seats, or once for each. By default, mcts.")
    ] = None,
    games: Annotated[int, Count(help="How many to play.")] = 100,
    seed: Seed = 0,
) -> None:
    """Write training data: a row for each decision."""
    with in_folder(flags, "-selfplay") as options:
        agents = agent or "mcts"
        data = experiments.selfplay(agents=agents, games=games, seed=seed, **keywords(options))
    print(f"{data.decisions:,} decisions from {data.games:,} games: {options.out}")


@with_flags
def train(
    flags: JobOptions,
    agent: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Choose 'expert' for a strong player: it learns in minutes, with no extra. "
            "'policy' is a plain PPO network, which is far weaker and needs the extra 'train'.",
        ),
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
    seed: Seed = 0,
    config: Annotated[Path | None, File(help="The training's settings, as TOML.")] = None,
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="PATH",
            help="Go on from this training's folder or weights; or for the expert, 'shipped'.",
        ),
    ] = None,
    members: Annotated[int | None, Count(help="Of the expert's panel.")] = None,
    threads: Annotated[
        int | None, Count(help="By default, 1 for a policy, and every core for the expert.")
    ] = None,
    device: Annotated[
        str, Option(metavar="NAME", help="Where PyTorch updates a policy, such as cuda or mps.")
    ] = "cpu",
    tensorboard: Annotated[
        bool, Option("--tensorboard", help="Also write logs for TensorBoard in the folder.")
    ] = False,
) -> None:
    """Train by self-play: a policy by PPO, or a panel for the expert."""
    counts: Any = None if players is None else read_numbers("--players", players)
    with in_folder(flags, "-train", "checkpoints") as options:
        result = experiments.train(
            steps=steps,
            seed=seed,
            agent=agent,
            config=config,
            start=start,
            members=members,
            threads=threads,
            device=device,
            tensorboard=tensorboard,
            **keywords(options) | {"players": counts},
        )
    print_report(result)
    print(f"To play it: --agent {shlex.quote(result.agent)}")
