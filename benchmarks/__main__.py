"""``python -m benchmarks [--game NAME] [--only TEXT] [--json FILE]``."""

import sys
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

import meeple_sim
from benchmarks import batched, environments, games, networks, own_agents, rivals, runs, states
from experiments.benchmark.harness import measure, report_of
from experiments.cli.benchmark import present
from meeple_sim.threads import thread_count


def main(
    game: Annotated[list[str] | None, typer.Option(help="Repeatable. By default, all.")] = None,
    only: Annotated[str, typer.Option(help="Just the ratios with this in their names.")] = "",
    cpu_time: Annotated[bool, typer.Option(help="For one thread on a busy machine.")] = False,
    rounds: Annotated[int, typer.Option(min=1, help="Timings of each case.")] = 5,
    seconds: Annotated[float, typer.Option(min=0.001, help="Length of one timing.")] = 0.5,
    json_file: Annotated[Path | None, typer.Option("--json", help="Also write here.")] = None,
) -> None:
    """Measure throughput. Run it on an otherwise idle machine."""
    threads = thread_count(None)
    try:
        loaded = [meeple_sim.load_game(name) for name in game or meeple_sim.list_games()]
    except meeple_sim.MeepleError as error:
        sys.exit(f"error: {error}")
    suites = [
        suite
        for each in loaded
        for suite in (
            games.suite(each, threads),
            states.suite(each, threads),
            batched.suite(each),
            networks.suite(each),
            runs.suite(each),
            environments.suite(each, threads),
        )
    ]
    suites += [own_agents.suite(each) for each in loaded]
    suites += [rivals.suite(each) for each in loaded if each.name == rivals.NAME]
    cases = list({case.name: case for suite in suites for case in suite.cases}.values())
    ratios = [each for suite in suites for each in suite.ratios if only in each.name]
    if not ratios:
        sys.exit(f"error: no ratio has {only!r} in its name")
    if only:
        compared = {name for ratio in ratios for name in (ratio.case, ratio.baseline)}
        cases = [case for case in cases if case.name in compared]
    missing = {case.needs for case in cases if case.needs and not find_spec(case.needs)}
    if missing:
        print(
            f"Without {' and '.join(sorted(missing))}; get them with: pip install '.[peers,train]'",
            file=sys.stderr,
        )
    clock = time.process_time if cpu_time else time.perf_counter
    rates = measure([case for case in cases if case.needs not in missing], rounds, seconds, clock)
    ratios = [ratio for ratio in ratios if ratio.baseline in rates]
    present(report_of(rates, ratios), json_file)


if __name__ == "__main__":
    typer.run(main)
