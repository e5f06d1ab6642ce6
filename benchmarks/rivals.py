"""One game that we and our peers all have: Connect Four, from examples/connect_four.

``python -m benchmarks.rivals`` plays our search against OpenSpiel's.
"""

from functools import partial
from typing import Annotated

import numpy as np
import typer

from agents import make_agent
from agents.search.batched.forest import SELECTIONS
from benchmarks import batched, peers
from experiments.benchmark import workloads
from experiments.benchmark.harness import Case, Ratio, Suite, Work
from experiments.report import wording
from experiments.stats.means import mean_of
from meeple_sim import Game, load_game

NAME = "connect_four"  # here, in OpenSpiel and in Pgx


def suite(game: Game) -> Suite:
    steps = partial(peers.pgx_steps, NAME, workloads.GAMES_AT_ONCE, workloads.VECTOR_STEPS)
    cases = {
        "playouts": Case(
            "OpenSpiel Connect Four, playouts", partial(peers.spiel_playouts, NAME), needs="pyspiel"
        ),
        "MCTS": Case(
            "OpenSpiel Connect Four, MCTS",
            partial(peers.spiel_search, NAME, workloads.SIMS),
            needs="pyspiel",
        ),
        "vector self-play": Case("Pgx Connect Four, vector steps", steps, needs="pgx"),
    }
    ratios = [
        Ratio(
            f"{game.name}, {ours} / {case.name.split()[0]}", f"{game.name}, {ours}", case.name, unit
        )
        for (ours, case), unit in zip(cases.items(), ("games", "simulations", "steps"), strict=True)
    ]
    for selection in SELECTIONS:
        peer = f"mctx Connect Four, {selection}"
        ours = batched.name_of(game, selection)
        cases[selection] = Case(peer, partial(_mctx, game, selection), needs="mctx")
        ratios.append(Ratio(f"{ours} / mctx", ours, peer, "simulations"))
    return Suite(list(cases.values()), ratios)


def _mctx(game: Game, selection: str) -> Work:
    lines = [line for line, _ in batched.positions(game)]
    return peers.mctx_search(NAME, lines, batched.SIMS, selection)


def match(sims: int, count: int, seed: int) -> list[float]:
    """Our share of each game, at equal simulations and with random rollouts. Seats alternate."""
    import pyspiel

    ours = load_game(NAME)
    theirs = pyspiel.load_game(NAME)
    agent = make_agent(f"mcts:sims={sims},rollout=random", ours, seed)
    bot = peers.spiel_bot(theirs, sims, seed)
    shares = []
    for number in range(count):
        state = ours.new_state()
        twin = theirs.new_initial_state()
        seat = number % ours.players
        while not twin.is_terminal():
            action = agent.act(state) if state.current_player == seat else bot.step(twin)
            state.apply(action)
            twin.apply_action(action)
        shares.append((1 + twin.returns()[seat]) / 2)
    return shares


def main(
    sims: Annotated[int, typer.Option(min=2)] = 1000,
    count: Annotated[int, typer.Option("--games", min=2)] = 1000,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
) -> None:
    """Play our MCTS against OpenSpiel's MCTSBot. A draw counts half."""
    share = mean_of(np.array(match(sims, count, seed))).share()
    print(f"We score {wording.share(share)} of {count:,} games.")


if __name__ == "__main__":
    typer.run(main)
