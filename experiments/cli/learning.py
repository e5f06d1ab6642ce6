"""Commands that make training data, or train."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

import experiments
from experiments.cli import options
from experiments.cli.options import Count, Spec
from experiments.cli.output import print_report, writing
from experiments.cli.shared import Shared, with_shared


@with_shared
def selfplay(
    shared: Shared,
    agent: Annotated[
        list[str] | None, Spec(help="Once for all seats, or once for each. By default, mcts.")
    ] = None,
    games: Annotated[int, Count(help="How many to play.")] = 100,
) -> None:
    """Write training data: a row for each decision."""
    arguments = (shared.game, agent or "mcts", games, shared.seed)
    with writing(shared.out, f"{shared.game}-selfplay", shared.resume) as out:
        data = experiments.selfplay(*arguments, out=out, players=shared.players, **shared.common())
    print(f"{data.decisions:,} decisions from {data.games:,} games: {out}")


def train(
    game: options.GameName,
    out: options.Out = None,
    steps: Annotated[
        int | None, Count(help="Decisions to learn from. By default, about ten minutes' worth.")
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
