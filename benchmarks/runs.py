"""Whole runs: what starting and writing them cost, and how memory grows with their size.

``python -m benchmarks.runs GAME`` measures the first and the last.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from typing import Annotated, NamedTuple

import typer

from experiments import simulate
from experiments.benchmark.harness import Case, Ratio, Suite, Work
from meeple_sim import Game

_GROWTH = 10
_SAMPLE_SHARE = 1000  # self-play keeps so much more of a game that it plays one in this many
_PEAK_UNIT = 1 if sys.platform == "darwin" else 2**10  # of `ru_maxrss`, in bytes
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


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s and {self.megabytes:.0f} MB"


def _cost(cache: str, *arguments: str) -> Cost:
    """Of one ``meeple`` command."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "experiments.cli", *arguments, "--out", folder]
        environment = os.environ | {"MEEPLE_CACHE_DIR": cache}
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise typer.Exit(1)
        return Cost(time.perf_counter() - start, usage.ru_maxrss * _PEAK_UNIT / 10**6)


def main(
    game: str, games: Annotated[int, typer.Option(min=1, help="The smaller size.")] = 10**6
) -> None:
    """Time one game from an empty cache and a full one, then two runs, one ten times the other."""
    with tempfile.TemporaryDirectory() as cache:
        for agent in ("random", "expert"):
            first, later = (
                _cost(cache, "simulate", game, f"--agent={agent}", "--games=1") for _ in range(2)
            )
            print(f"One game of {agent}: {first} at first, then {later}")
        for command, size in (
            ("simulate", games),
            ("balance", games),
            ("selfplay", max(games // _SAMPLE_SHARE, 1)),
        ):
            _, small, large = (  # the first only compiles
                _cost(cache, command, game, "--agent=random", f"--games={count}")
                for count in (1, size, _GROWTH * size)
            )
            print(
                f"meeple {command}: {small} for {size:,} games. {_GROWTH} times as many take "
                f"{large.seconds / small.seconds:.1f} times as long, and "
                f"{large.megabytes / small.megabytes:.2f} times the memory."
            )


if __name__ == "__main__":
    typer.run(main)
