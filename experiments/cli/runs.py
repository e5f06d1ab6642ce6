"""Commands that play batches of games."""

import contextlib
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from experiments.cli import options

if TYPE_CHECKING:
    from experiments.tally import Tally

_TEXT_WIDTH = 100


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
    from experiments.findings import rule_changes
    from meeple_sim import load_game

    with _writing(out, game, resume) as folder:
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
    _print_tallies(by, run._tally(by), f"{run.games:,} games")
    played = load_game(game, manifest.players, manifest.rules)
    print(*rule_changes(played), f"Run: {folder}", sep="\n")


def balance(
    game: options.GameName,
    players: options.Players = None,
    agent: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="A level of skill. Repeatable, from weak to strong."),
    ] = None,
    games: Annotated[int | None, Option(metavar="N", help="Games at each level.")] = None,
    precision: Annotated[
        float | None, Option(metavar="POINTS", help="Play enough for intervals of this half-width.")
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="POINTS", help="How far from an even win share is still fair.")
    ] = 2.0,
    rules: options.Rules = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Out = None,
    resume: options.Resume = False,
    cluster: options.Cluster = None,
) -> None:
    """Find out whether any seat has an advantage, and write a report."""
    from experiments import fairness

    with _writing(out, f"{game}-balance", resume) as folder:
        result = fairness.balance(
            game,
            agent or None,
            games,
            seed,
            precision=precision,
            tolerance=tolerance,
            players=players,
            rules=rules,
            overrides=options.overrides(settings),
            threads=threads,
            out=folder,
            resume=resume,
            progress=True,
            cluster=cluster,
        )
    for level in result._study.levels:
        _print_tallies(
            "seat", dict(enumerate(level.seats)), f"{level.agent}, {level.run.games:,} games"
        )
    width = min(shutil.get_terminal_size().columns, _TEXT_WIDTH)
    for finding in result.findings:
        print(textwrap.fill(finding, width), end="\n\n")
    print(f"Report: {Path(folder or '', fairness.REPORT)}")


@contextlib.contextmanager
def _writing(out: Path | None, name: str, resume: bool) -> Iterator[Path | None]:
    """The folder to write, and after Ctrl-C a line on how to go on."""
    from experiments.store import unused_folder

    if out is None and not resume:
        out = unused_folder(Path("runs", name.strip().lower()))
    if resume and out and not out.exists():
        print(f"There is nothing to resume in {out}, so this starts afresh.", file=sys.stderr)
    try:
        yield out
    except KeyboardInterrupt:
        if out and out.exists():
            again = shlex.join(["--resume", "--out", str(out)])
            print(
                f"Stopped. Finished games are kept; repeat the command with {again}",
                file=sys.stderr,
            )
        raise


def _print_tallies(by: str, tallies: Mapping[int | str, "Tally"], title: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from experiments.findings import score_text, share_text

    shown = {"Win share (95%)": share_text} if len(tallies) > 1 else {}  # one player always wins
    shown["Mean score (95%)"] = score_text
    table = Table(Column(by.title(), overflow="fold"), *shown, box=box.SIMPLE_HEAD)
    for group, tally in tallies.items():
        table.add_row(str(group), *(text(tally) for text in shown.values()))
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"\n{title}", style="bold", end="")
    console.print(table)
