"""The cases of ``meeple benchmark``."""

from functools import partial

from experiments.benchmark import workloads
from experiments.benchmark.harness import Case, Ratio, Suite
from meeple_sim import Game


def suite(game: Game, threads: int) -> Suite:
    """Each on one thread, and then on `threads` if that is more."""
    playouts = Case(f"{game.name}, playouts", partial(workloads.playouts, game))
    search = Case(f"{game.name}, MCTS", partial(workloads.search, game))
    vector = Case(f"{game.name}, vector self-play", partial(workloads.vector_steps, game, True))
    if threads == 1:
        return Suite([playouts, search, vector], [])
    named = f", {threads} threads"
    shared = partial(workloads.vector_steps, game, True, threads)
    pairs = [
        (playouts, Case(playouts.name + named, playouts.make, threads), "decisions"),
        (search, Case(search.name + named, search.make, threads), "decisions"),
        (vector, Case(vector.name + named, shared, all_cores=True), "steps"),
    ]
    cases = [case for one, several, _ in pairs for case in (one, several)]
    ratios = [Ratio(f"{many.name} / 1", many.name, one.name, unit) for one, many, unit in pairs]
    return Suite(cases, ratios)
