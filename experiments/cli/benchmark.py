"""The command that measures this machine's speed."""

import json
import sys
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from experiments.cli.options import Count, File
from experiments.cli.output import per_second, print_table

_MAX_ROUNDS = 1000
_SECONDS = (0.001, 60)


def benchmark(
    game: Annotated[
        str | None,
        Argument(
            metavar="[GAME]",
            help="A name from 'meeple list', or my_module:MY_GAME. By default, all installed.",
        ),
    ] = None,
    players: Annotated[int | None, Count(help="By default, the game's usual number.")] = None,
    threads: Annotated[
        int | None, Count(help="To compare with one. By default, every core.")
    ] = None,
    rounds: Annotated[int, Count(help="Timings of each case.")] = 3,
    seconds: Annotated[float, Option(metavar="S", help="The length of one timing.")] = 0.3,
    json_file: Annotated[Path | None, File("--json", help="Also write the figures here.")] = None,
) -> None:
    """Measure playouts, search, vector steps and threads on this machine, which should be idle."""
    import meeple_sim
    from experiments.benchmark.harness import Rates, Ratio, measure, report_of
    from experiments.benchmark.suite import suite
    from meeple_sim.errors import checked_int, checked_number
    from meeple_sim.threads import thread_count

    rounds = checked_int("--rounds", rounds, 1, _MAX_ROUNDS)
    seconds = checked_number("--seconds", seconds, *_SECONDS)
    threads = thread_count(threads)
    names = meeple_sim.list_games() if game is None else [game]
    rates: Rates = {}
    ratios: list[Ratio] = []
    for loaded in [meeple_sim.load_game(name, players) for name in names]:
        print(f"Measuring {loaded.title}, with {loaded.players} seats.", file=sys.stderr)
        found = suite(loaded, threads)
        rates |= measure(found.cases, rounds, seconds, time.perf_counter)
        ratios += found.ratios
    present(report_of(rates, ratios), json_file)


def present(report: dict[str, Any], json_file: Path | None) -> None:
    """Print a report from `report_of`, and then write it."""
    from meeple_sim.files import user_path, write_atomically

    print(report["machine"])
    told = [
        ", ".join(f"{per_second(spread['median'])} {unit}" for unit, spread in units.items())
        for units in report["rates"].values()
    ]
    print_table("Rates", {"Case": list(report["rates"]), "A second (median)": told})
    if spreads := report["ratios"].values():
        columns = {
            "Ratio": list(report["ratios"]),
            "Median": [f"{each['median']:.2f}" for each in spreads],
            "Range": [f"{each['low']:.2f} to {each['high']:.2f}" for each in spreads],
        }
        print_table("Ratios", columns)
    if json_file:
        write_atomically(user_path(json_file), (json.dumps(report, indent=2) + "\n").encode())
