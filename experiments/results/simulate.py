"""Plays a batch of games into a `Run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.options import RunOptions
from experiments.results.run import Run, load_run
from experiments.runner.execution import Execution
from experiments.runner.options import Agents, fit_of, game_seating, listed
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
    record: bool | None = None,
    resume: bool = False,
    progress: bool | None = False,
    cluster: Any = None,
    expert_games: int | None = None,
    expert_members: int | None = None,
) -> Run:
    """Play `games` games. The rows follow from `seed`, on any number of `threads`.

    `agents` is one spec for all seats, or one for each. Unlike agents play each deal in every
    rotation of a shuffled line-up, unless `rotate` is false. With `out` the run is written to that
    folder as it goes, and `resume` completes one that was cut short.

    A run in a folder stores its actions, so that it replays after its agents have changed; one of
    plain ``random`` alone needs none. ``record=True`` keeps those of any run, and adds them to
    `Run.results`. ``record=False`` keeps none.

    `cluster` is a ``dask.distributed.Client``, or its scheduler's address, to play the games on.
    Where the expert must learn the rules first, `expert_games` and `expert_members` size that.
    """
    specs = listed(agents)
    options = RunOptions(
        game,
        players=players,
        rules=rules,
        overrides=overrides,
        out=out,
        resume=resume,
        threads=threads,
        cluster=cluster,
        progress=progress,
        expert_games=expert_games,
        expert_members=expert_members,
    )
    loaded = game_seating(options, specs)
    folder = optional_folder(out, resume)
    if folder is None:  # such a run does not outlive its agents, and actions would double its size
        record = bool(record)
    fit = fit_of(options, loaded)
    plan = make_plan(loaded, specs, games, seed, rotate=rotate, record=record, fit=fit)
    with Execution.of(options).connected() as execution:
        run = execute(plan, loaded.title, folder, execution)
    run.speed = execution.speed
    return run


def execute(plan: Plan, title: str, folder: Path | None, execution: Execution) -> Run:
    if folder is None:
        plan, rows = execution.play(plan, title)
        return Run(plan.manifest, rows, weights=plan.weights, game=plan.game)
    execution.write(plan, title, folder)
    return load_run(folder).of(plan.game)
