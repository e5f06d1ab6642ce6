"""Plays a batch of games into a `Run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.results.run import Run, load_run
from experiments.runner.execution import Execution
from experiments.runner.options import Agents, Options, game_seating, listed
from experiments.runner.plan import Plan, make_plan
from experiments.store.folders import Folder, optional_folder
from meeple_sim import Game
from meeple_sim.rules.rule_set import RulesSource


def simulate(
    game: str | Game,
    agents: Agents = "random",
    games: int = 1000,
    seed: int = 0,
    *,
    players: int | None = None,
    rules: RulesSource = None,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: Folder | None = None,
    rotate: bool = True,
    record: bool = False,
    resume: bool = False,
    progress: bool = False,
    cluster: Any = None,
) -> Run:
    """Play `games` games. The rows follow from `seed`, on any number of `threads`.

    `agents` is one spec for all seats, or one for each. Unlike agents play each deal in every
    rotation of a shuffled line-up, unless `rotate` is false. With `out` the run is written to that
    folder as it goes, and `resume` completes one that was cut short. `record` keeps the actions.
    `cluster` is a ``dask.distributed.Client``, or its scheduler's address, to play the games on.
    """
    specs = listed(agents)
    options = Options(players=players, rules=rules, overrides=overrides, out=out, resume=resume)
    loaded = game_seating(game, options, specs)
    plan = make_plan(loaded, specs, games, seed, rotate=rotate, record=record)
    folder = optional_folder(out, resume)
    with Execution(threads, resume, progress, cluster).connected() as execution:
        return execute(plan, loaded.title, folder, execution)


def execute(plan: Plan, title: str, folder: Path | None, execution: Execution) -> Run:
    if folder is None:
        return Run(plan.manifest, execution.play(plan, title), panel=plan.panel, game=plan.game)
    execution.write(plan, title, folder)
    return load_run(folder).of(plan.game)
