"""``python -m benchmarks.errors``: freeze a game's positions once, then measure agents on them."""

import sys
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from agents.expert.panel import shipped_file
from benchmarks.errors import losses, positions
from benchmarks.errors.positions import EXPLORATION, Frozen
from experiments.runner.options import quick_agent
from meeple_sim import Game, MeepleError, load_game
from meeple_sim.engine.setup import find_game
from meeple_sim.errors import printable, quote, require
from meeple_sim.files import write_atomically

SEED = 2030
_FOLDER = Path(__file__).with_name("frozen")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, help=__doc__)

GameName = Annotated[str, typer.Argument(help="An installed game, or module:NAME.")]
File = Annotated[Path | None, typer.Option(help="Of positions. By default, the game's own.")]


def _usual_agents(game: Game) -> list[str]:
    return ["expert", quick_agent(game)] if shipped_file(game).exists() else [quick_agent(game)]


@app.command()
def freeze(
    game: GameName,
    file: File = None,
    players: int | None = None,
    rules: Annotated[str | None, typer.Option(help="A rules file or preset.")] = None,
    played_by: Annotated[list[str] | None, typer.Option(help="Each seat draws one.")] = None,
    rolled_out_by: Annotated[str | None, typer.Option(help="By default, the heuristic.")] = None,
    count: Annotated[int, typer.Option("--positions")] = 1000,
    rollouts: Annotated[int, typer.Option(help="Of each choice.")] = 128,
    exploration: Annotated[float, typer.Option(help="Random moves in a rollout.")] = EXPLORATION,
    seed: int = SEED,
    threads: int | None = None,
) -> None:
    """Play some games, draw positions from them, and roll out every choice."""
    loaded = load_game(game, players, rules)
    file = file or _FOLDER / f"{loaded.name}.json"
    require(not file.exists(), f"{file} is frozen already; name another --file")
    file.parent.mkdir(parents=True, exist_ok=True)
    agents = played_by or _usual_agents(loaded)
    policy = rolled_out_by or quick_agent(loaded)
    frozen = positions.freeze(
        loaded, agents, policy, count, rollouts, seed, exploration, threads, progress=True
    )
    write_atomically(file, frozen.to_json())
    print(printable(f"Wrote {file}"))


@app.command()
def measure(
    game: GameName,
    file: File = None,
    agent: Annotated[list[str] | None, typer.Option(help="The last is the baseline.")] = None,
) -> None:
    """Each agent's mean loss for a decision, in points, and its ratio to the last agent's."""
    name = find_game(game).name
    file = file or _FOLDER / f"{name}.json"
    require(file.exists(), f"{file} does not exist; make it with the command freeze")
    frozen = Frozen.read(file)
    require(frozen.game == name, f"{file} holds positions of {quote(frozen.game)}, not {name}")
    loaded = load_game(game, frozen.players, frozen.rules)
    graded = {spec: losses.grade(frozen, loaded, spec) for spec in agent or _usual_agents(loaded)}
    print(
        printable(
            f"{loaded.title}, edition {loaded.edition}, {loaded.players} players. Each choice had "
            f"{frozen.rollouts} rollouts by {frozen.rolled_out_by.get('spec')}. Intervals are 95%."
        )
    )
    for spec, rows in graded.items():
        _show(spec, losses.summarise(rows))
    *others, baseline = graded
    for spec in others:
        _show(f"{spec} against {baseline}", losses.contrast(graded[spec], graded[baseline]))


def _show(title: str, table: pd.DataFrame) -> None:
    print(printable(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format, na_rep='?')}"))


if __name__ == "__main__":
    try:
        app()
    except (MeepleError, OSError) as error:
        sys.exit(printable(str(error)))
