"""The command that rates an agent."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

import experiments
from experiments.cli.options import RunFlags, Spec, with_flags
from experiments.cli.output import print_report

# The protocol fixes these. They are taken, and not shown, so that the refusal can say why.
_Number = Annotated[int | None, Option(hidden=True)]


@dataclass(frozen=True)
class RateFlags(RunFlags):
    players: _Number = None
    rules: Annotated[str | None, Option(hidden=True)] = None
    settings: Annotated[list[str] | None, Option("--set", hidden=True)] = None
    seed: _Number = None  # type: ignore[assignment]
    games: _Number = None


@with_flags
def rate(flags: RateFlags, agent: Annotated[str, Spec(help="Who is rated.")]) -> None:
    """How strong is an agent? Fixed deals and opponents, so that any two ratings compare."""
    with flags.folder("-rate") as folder:
        report = experiments.rate(
            flags.game,
            agent,
            threads=flags.threads,
            out=folder,
            resume=flags.resume,
            progress=True,
            cluster=flags.cluster,
            players=flags.players,
            rules=flags.rules or flags.settings or None,
            seed=flags.seed,
            games=flags.games,
        )
    print_report(report)
