"""``python -m benchmarks.corners GAME``: what a sweep loses by training one panel for its range.

At each corner of the two ranges in corners.toml, that panel has one seat. The others have the panel
that `expert` trains for that corner alone. The shipped panel, with no training, is the control.
"""

import itertools
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from agents.expert.fitting import fitting_for, shipped_panel
from experiments import simulate
from experiments.questions.shared.changes import changed
from experiments.questions.tune.ranges import Ranges, sample
from experiments.report import wording
from meeple_sim import Game, load_game
from meeple_sim.agent.fitting import Fit, spooled

SEED = 2031
RULES = Path(__file__).with_suffix(".toml")
_SHARES = ["win", "win_low", "win_high"]


def _weights(game: Game, fit: Fit, threads: int | None) -> bytes:
    fitting = fitting_for(game, replace(fit, train=True))
    assert fitting
    return fitting.trained(threads, False)


def _spec(weights: bytes, name: str) -> str:
    return f"expert:path={spooled(weights)},name={name}"


def measure(
    start: Game, ranges: Ranges, games: int, fit: Fit, threads: int | None = None
) -> Iterator[dict[str, Any]]:
    """A row for each corner and panel."""
    settings = sample(ranges)
    across = [changed(start, each) for each in settings]
    panels = {"range": _weights(start, replace(fit, across=across), threads)}
    if shipped := shipped_panel([start]):
        panels["shipped"] = shipped.first(fit.members or shipped.header.members).to_bytes()
    values = {key: [each[key] for each in settings] for key in ranges}
    for ends in itertools.product(*((min(each), max(each)) for each in values.values())):
        corner = dict(zip(ranges, ends, strict=True))
        game = changed(start, corner)
        rivals = [_spec(_weights(game, fit, threads), "corner")] * (game.players - 1)
        for name, weights in panels.items():
            run = simulate(game, [_spec(weights, name), *rivals], games, SEED, threads=threads)
            shares = run.summary().loc[name, _SHARES]
            yield {"corner": wording.settings(corner), "panel": name, **shares}


def main(
    game: str,
    players: int = 4,
    games: Annotated[int, typer.Option(min=1, help="For each corner and panel.")] = 2000,
    members: Annotated[int | None, typer.Option(help="Of each panel. By default, 6.")] = None,
    threads: int | None = None,
) -> None:
    """Measure a sweep's panel at the corners of its range."""
    known = tomllib.loads(RULES.read_text(encoding="utf-8"))
    if game not in known:
        raise typer.BadParameter(f"{RULES.name} has only {wording.joined(known)}")
    ranges = {key: range(low, high + 1) for key, (low, high) in known[game].items()}
    rows = measure(load_game(game, players), ranges, games, Fit(members=members), threads)
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.1%}".format))


if __name__ == "__main__":
    typer.run(main)
