"""`BatchSearch` with an evaluator that costs nothing, so that only the search is timed."""

import random
from functools import cache, partial

import numpy as np

from agents import BatchSearch
from agents.search.batched.forest import SELECTIONS
from experiments.benchmark.harness import Case, Ratio, Suite, Work
from meeple_sim import Game, State

STATES = 256
SIMS = 64


@cache
def positions(game: Game) -> list[tuple[list[int], State]]:
    """A position with a choice from anywhere in each of STATES random games, and the way there."""
    rng = random.Random(0)
    found = []
    for deal in range(STATES):
        line: list[int] = []
        state = game.new_state(0, deal)
        choices = []
        while legal := state.legal_actions():
            choices += [len(line)] * (len(legal) > 1)
            line.append(rng.choice(legal))
            state.apply(line[-1])
        state = game.new_state(0, deal)
        line = line[: rng.choice(choices)]
        for action in line:
            state.apply(action)
        found.append((line, state))
    return found


def _search(game: Game, selection: str) -> Work:
    search = BatchSearch(game, SIMS, selection=selection)
    states = [at for _, at in positions(game)]
    priors = np.ones((STATES, game.num_actions), np.float32)
    values = np.full((STATES, game.players), 1 / game.players, np.float32)

    def work(size: int) -> dict[str, int]:
        for _ in range(size):
            search.run(states, lambda seen, masks: (priors[: len(seen)], values[: len(seen)]))
        return {"simulations": size * STATES * SIMS}

    return work


def name_of(game: Game, selection: str) -> str:
    return f"{game.name}, BatchSearch {selection}"


def suite(game: Game) -> Suite:
    cases = [Case(name_of(game, each), partial(_search, game, each)) for each in SELECTIONS]
    baseline = f"{game.name}, MCTS"
    ratios = [Ratio(f"{case.name} / MCTS", case.name, baseline, "simulations") for case in cases]
    return Suite(cases, ratios)
