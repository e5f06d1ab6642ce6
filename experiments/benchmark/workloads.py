"""What is timed, for any game: playouts, runs, search and the vector environment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.search.mcts import Search
from experiments.benchmark.harness import Work
from experiments.runner.batch import Simulator, chunk_limit
from experiments.runner.plan import make_plan
from experiments.store.columns import decisions_in
from experiments.store.manifest import MAX_GAMES
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, kernel, view_as
from meeple_sim.engine import Engine, Standings
from meeple_sim.envs import vector_env
from meeple_sim.kit import Actions, derive

SIMS = 1000
SEARCH = f"mcts:sims={SIMS},rollout=random"
GAMES_AT_ONCE = 1024
VECTOR_STEPS = 400  # several episodes of each game, so that every phase is met
CHANCE, AGENT_STREAM = range(2)


@kernel
def _play_out(game: Engine, state: Bytes, buffer: Actions, standings: Standings, games: int) -> int:
    decisions = 0
    for number in range(games):
        chance = derive(derive(games, CHANCE), number)
        engine.reset(game, state, chance)
        rng_key = derive(derive(games, AGENT_STREAM), number)
        decisions += engine.random_playout(game, state, buffer, chance, rng_key)
        engine.standings(game, state, standings)
    return decisions


def playouts(game: Game) -> Work:
    """Whole games: set-up, random play and scoring."""
    buffers = (game.new_state_memory(), game.new_action_buffer(), game.new_standings())
    return lambda size: {"decisions": _play_out(game.engine, *buffers, size), "games": size}


def run(game: Game, spec: str) -> Work:
    """What `simulate` does on each thread, up to the rows of results."""
    plan = make_plan(game, [spec], MAX_GAMES, seed=0)
    simulator = Simulator(plan)
    limit = chunk_limit(plan)

    def work(size: int) -> dict[str, int]:
        chunks = (range(first, min(first + limit, size)) for first in range(0, size, limit))
        decisions = sum(decisions_in(simulator.play(games)) for games in chunks)
        return {"decisions": decisions, "games": size}

    return work


def search(game: Game) -> Work:
    """Self-play with a search at every choice, counting the decisions that it simulates."""
    simulator = Simulator(make_plan(game, [SEARCH], MAX_GAMES, seed=0))
    counts = view_as(simulator.batch.choosers[0].memory, Search).simulation

    def work(size: int) -> dict[str, int]:
        counts.steps = counts.simulations = 0
        for number in range(size):
            simulator.play(range(number, number + 1))
        return {"decisions": counts.steps, "simulations": counts.simulations}

    return work


def pick(rng: np.random.Generator, masks: NDArray[np.bool_]) -> Any:
    """A uniformly random legal action for a mask, or for each row of masks."""
    turn = rng.integers(masks.sum(axis=-1, keepdims=True))
    return (masks.cumsum(axis=-1, dtype=np.int16) > turn).argmax(axis=-1)


def replayed(
    env: Any, step: Callable[[Any], object], choose: Callable[[], Any], steps: int
) -> Work:
    """Record `steps` actions. The work plays them again and again, going on where it left off."""
    env.reset(seed=0)
    actions = []
    for _ in range(steps):
        actions.append(choose())
        step(actions[-1])
    done = 0

    def work(size: int) -> dict[str, int]:
        nonlocal done
        for number in range(done, done + size):
            if number % steps == 0:
                env.reset(seed=0)
            step(actions[number % steps])
        done += size
        return {"steps": size * getattr(env, "num_envs", 1)}

    return work


def vector_steps(game: Game, self_play: bool, threads: int = 1) -> Work:
    """With observations and masks. The actions are chosen beforehand, so no policy is timed."""
    env = vector_env(game, GAMES_AT_ONCE, self_play=self_play, illegal="raise", threads=threads)
    rng = np.random.default_rng(0)
    resets = 0

    def step(actions: Any) -> None:
        nonlocal resets
        resets += int(np.count_nonzero(env.step(actions)[2]))

    replay = replayed(env, step, lambda: pick(rng, env.action_masks()), VECTOR_STEPS)

    def work(size: int) -> dict[str, float]:
        # The step after a game's end only deals the next one, so it is no player's.
        nonlocal resets
        resets = 0
        return {"steps": replay(size)["steps"] - resets, "games": resets}

    return work
