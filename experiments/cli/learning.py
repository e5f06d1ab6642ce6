"""Commands that make training data, or train."""

import shlex
from pathlib import Path
from typing import Annotated

import experiments
from experiments.cli.options import Count, File, JobFlags, RunFlags, Spec, with_flags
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
    steps: Annotated[
        int | None, Count(help="Decisions to learn from. By default, about ten minutes' worth.")
    ] = None,
    config: Annotated[Path | None, File(help="PPO's settings, as TOML.")] = None,
) -> None:
    """Train a policy by PPO self-play. Needs the extra 'train'."""
    with flags.folder("-train", "checkpoints") as folder:
        result = experiments.train(
            flags.game,
            folder,
            steps,
            flags.seed,
            config=config,
            players=flags.players,
            rules=flags.rules,
            overrides=flags.overrides,
            resume=flags.resume,
            progress=True,
        )
    print_report(result)
    print(f"To play it: --agent {shlex.quote(result.agent)}")
