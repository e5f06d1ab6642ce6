"""Whole runs: what writing them costs, and how memory grows with their size.

``python -m benchmarks.runs GAME`` compares a run of a million games with one of ten million.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from typing import Annotated

import typer

from benchmarks.harness import Case, Ratio, Suite, Work
from experiments import simulate
from meeple_sim import Game

_GROWTH = 10
_SAMPLE_SHARE = 1000  # self-play keeps so much more of a game that it plays one in this many
_BATCH_GAMES = 200_000  # several parts, so that starting and ending a run do not dominate


def _run(game: Game, written: bool) -> Work:
    def work(size: int) -> dict[str, int]:
        with tempfile.TemporaryDirectory() as folder:
            run = simulate(game, "random", size * _BATCH_GAMES, out=folder if written else None)
            return {"games": run.games}

    return work


def suite(game: Game) -> Suite:
    kept = Case(
        f"{game.name}, run in memory, all threads", partial(_run, game, False), all_cores=True
    )
    written = Case(
        f"{game.name}, run to disk, all threads", partial(_run, game, True), all_cores=True
    )
    ratio = Ratio(f"{game.name}, run to disk / in memory", written.name, kept.name, "games")
    return Suite([kept, written], [ratio])


def _cost(*arguments: str) -> tuple[float, int]:
    """The seconds and peak memory of one ``meeple`` command."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "experiments.cli", *arguments, "--out", folder]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise typer.Exit(1)
        return time.perf_counter() - start, usage.ru_maxrss


def main(
    game: str, games: Annotated[int, typer.Option(min=1, help="The smaller size.")] = 10**6
) -> None:
    """Compare the time and peak memory of two runs, one ten times the other."""
    for command in (["simulate"], ["balance", "--agent", "random"]):
        sizes = (1, games, _GROWTH * games)  # the first only compiles
        _, small, large = (_cost(*command, game, "--games", str(size)) for size in sizes)
        print(
            f"meeple {command[0]}: {large[0] / small[0]:.1f} times the time ({large[0]:.0f} s), "
            f"{large[1] / small[1]:.2f} times the peak memory"
        )
    sizes = (1, max(games // _SAMPLE_SHARE, 1), max(_GROWTH * games // _SAMPLE_SHARE, 1))
    _, small, large = (_cost("selfplay", game, "--agent=random", f"--games={n}") for n in sizes)
    print(f"meeple selfplay: {large[1] / small[1]:.2f} times the peak memory")


if __name__ == "__main__":
    typer.run(main)
