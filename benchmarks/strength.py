"""``python -m benchmarks.strength``: each agent's win share against its cost, as a table and chart.

One seat plays three `heuristic`. Its cost is the processor time of a game, less the rivals' part.
"""

import time
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from agents.expert.panel import shipped_file
from experiments import simulate
from meeple_sim import Game, list_games, load_game

RIVAL = "heuristic"
SEED = 2029
# The agent, and its games. A line joins the sizes of one kind.
KINDS = {
    "random": {"random": 20_000},
    "heuristic": {"heuristic": 20_000},
    "flat": {"flat:sims=32": 200},
    "mcts": {"mcts:sims=8": 400, "mcts:sims=32": 200, "mcts:sims=250": 100},
    "expert": {"expert": 2000, "expert:sims=50": 100},
}
_POLICY_GAMES = 2000
_SHARES = ["win", "win_low", "win_high"]


def _play(game: Game, spec: str, games: int) -> tuple[pd.Series, float]:
    """The agent's row of the summary, and the seconds that a whole game takes."""
    line_up = [f"{spec}{',' if ':' in spec else ':'}name=tried", *[RIVAL] * (game.players - 1)]
    simulate(game, line_up, 1, threads=1)  # compiles
    start = time.process_time()
    run = simulate(game, line_up, games, SEED, threads=1)
    seconds = (time.process_time() - start) / run.games
    return run.summary().loc["tried"], seconds


def measure(game: Game, size: float, policy: Path | None) -> pd.DataFrame:
    kinds = KINDS | ({"policy": {f"policy:path={policy}": _POLICY_GAMES}} if policy else {})
    rows = []
    for kind, agents in kinds.items():
        for spec, games in agents.items():
            games = max(round(games * size), game.players)
            found, seconds = _play(game, spec, games)
            label = kind if kind == "policy" else spec
            rows.append([game.title, kind, label, games, *found[_SHARES], seconds])
    table = pd.DataFrame(rows, columns=["game", "kind", "agent", "games", *_SHARES, "seconds"])
    a_rival = table.seconds[table.kind == RIVAL].item() / game.players
    # `random` costs too little to tell from the rivals' noise, so it is timed against itself.
    start = time.process_time()
    alone = simulate(game, "random", max(round(KINDS["random"]["random"] * size), 1), threads=1)
    least = (time.process_time() - start) / alone.games / game.players
    seconds = (table.pop("seconds") - (game.players - 1) * a_rival).clip(lower=least)
    return table.assign(ms=1000 * seconds.where(table.kind != "random", least))


def chart(table: pd.DataFrame) -> Figure:
    titles = list(dict.fromkeys(table.game))
    figure = Figure((3.6 * len(titles), 3.6), layout="constrained")
    panels = figure.subplots(1, len(titles), sharex=True, sharey=True, squeeze=False)[0]
    colours = {kind: f"C{number}" for number, kind in enumerate([*KINDS, "policy"])}
    for axes, title in zip(panels, titles, strict=True):
        for kind, rows in table[table.game == title].groupby("kind", sort=False):
            errors = [(rows.win - rows.win_low).abs(), (rows.win_high - rows.win).abs()]
            axes.errorbar(rows.ms, rows.win, errors, fmt="o-", color=colours[kind], label=kind)
            for row in rows[rows.agent.str.contains("sims=")].itertuples():
                sims = row.agent.partition("sims=")[2]
                offset = (-15, 5) if kind == "expert" else (5, -9)  # its line meets that of `mcts`
                axes.annotate(sims, (row.ms, row.win), offset, textcoords="offset points", size=8)
        axes.set(title=title, xscale="log", xlabel="Milliseconds of thought in a game")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    panels[0].set_ylabel(f"Wins against {RIVAL}")
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    return figure


def main(
    game: Annotated[list[str] | None, typer.Option(help="By default, all with an expert.")] = None,
    size: Annotated[float, typer.Option(min=0, help="Scales the numbers of games.")] = 1.0,
    policies: Annotated[Path | None, typer.Option(help="Holds GAME/policy.safetensors.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to save the chart.")] = None,
) -> None:
    """Measure the strength and cost of our agents."""
    tables = []
    for each in map(load_game, game or list_games()):
        if shipped_file(each).exists():
            policy = policies / each.name / "policy.safetensors" if policies else None
            tables.append(measure(each, size, policy if policy and policy.exists() else None))
            print(tables[-1].to_string(index=False, float_format="{:.3g}".format), flush=True)
    if not tables:
        raise typer.BadParameter("none of those games ships an expert")
    if out:
        chart(pd.concat(tables)).savefig(out, dpi=130)


if __name__ == "__main__":
    typer.run(main)
