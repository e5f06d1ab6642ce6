"""Arguments and options that several commands take."""

import functools
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Count = functools.partial(Option, metavar="N")
Spec = functools.partial(Option, metavar="SPEC")

GameName = Annotated[str, Argument(metavar="GAME", help="A name from 'meeple list'.")]
Players = Annotated[int | None, Count(help="How many seats.")]
Rules = Annotated[
    str | None, Option(metavar="FILE", help="A rules file or a preset; see 'meeple rules'.")
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one rule. Repeatable.")
]
Seed = Annotated[int, Count(help="Every random result follows from it.")]
Threads = Annotated[int | None, Count(help="By default, one for each core.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where to write. By default, a new folder in runs/.")
]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler.")]
Resume = Annotated[bool, Option("--resume", help="Complete what was cut short in --out.")]


def assignments(given: list[str]) -> dict[str, str]:
    from meeple_sim.rules.reading import split_assignments

    return split_assignments(given)


def overrides(settings: list[str] | None) -> dict[str, Any]:
    from meeple_sim.rules.reading import parse_assignments

    return parse_assignments(settings or [])
