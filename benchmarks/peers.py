"""OpenSpiel's C++ games, timed inside its own native loops, and Pgx and mctx under JAX."""

import itertools
import random
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from experiments.benchmark.harness import Work

_ROLLOUT_SIMULATIONS = 2  # the fewest from which its search returns
_MEMORY_MB = 1000
_LENGTH_SAMPLES = 2000


def spiel_playouts(name: str) -> Work:
    import pyspiel

    game = pyspiel.load_game(name)
    rng = random.Random(0)
    # Playouts start after any deal, because its search cannot start at a chance node. Hearts
    # gets one deal for each way of passing cards.
    start = game.new_initial_state()
    firsts = [action for action, _ in start.chance_outcomes()] if start.is_chance_node() else []
    starts = [_dealt(start.child(action), rng) for action in firsts] or [start]
    samples = _LENGTH_SAMPLES // len(starts)
    lengths = [np.mean([_length(each.clone(), rng) for _ in range(samples)]) for each in starts]

    def work(size: int) -> dict[str, float]:
        evaluator = pyspiel.RandomRolloutEvaluator(size, 0)
        bot = pyspiel.MCTSBot(
            game, evaluator, 1.0, _ROLLOUT_SIMULATIONS, _MEMORY_MB, False, 0, False
        )
        for each in starts:
            bot.mcts_search(each)
        # The first simulation rolls out from the root, and the second from one step below it.
        decisions = sum(size * (2 * float(length) - 1) for length in lengths)
        return {"decisions": decisions, "games": size * _ROLLOUT_SIMULATIONS * len(starts)}

    return work


def _dealt(state: Any, rng: random.Random) -> Any:
    while state.is_chance_node():
        state.apply_action(rng.choice(state.chance_outcomes())[0])
    return state


def _length(state: Any, rng: random.Random) -> int:
    """Players' steps to the end of a random game."""
    steps = 0
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))
        steps += 1
    return steps


def spiel_bot(game: Any, sims: int, seed: int) -> Any:
    """Its C++ UCT, with one random rollout a simulation, its usual constant, and no solver."""
    import pyspiel

    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, evaluator, 2.0, sims, _MEMORY_MB, False, seed, False)


def spiel_search(name: str, sims: int) -> Work:
    """Self-play with a search at every choice."""
    import pyspiel

    game = pyspiel.load_game(name)

    def work(size: int) -> dict[str, float]:
        bot = spiel_bot(game, sims, 0)
        searches = 0
        for _ in range(size):
            state = game.new_initial_state()
            while not state.is_terminal():
                legal = state.legal_actions()
                searches += len(legal) > 1
                state.apply_action(bot.step(state) if len(legal) > 1 else legal[0])
        return {"simulations": searches * sims}

    return work


def pgx_steps(name: str, games: int, steps: int) -> Work:
    """One jitted call a step, with observations, masks and resets, on actions chosen before."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(name)
    rng = np.random.default_rng(0)
    keys = jax.random.split(jax.random.PRNGKey(0), games)
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    start = state = jax.jit(jax.vmap(env.init))(keys)
    actions = []
    for _ in range(steps):
        masks = np.asarray(state.legal_action_mask)
        actions.append(jax.numpy.asarray((rng.random(masks.shape) * masks).argmax(axis=1)))
        state = step(state, actions[-1], keys)
    numbers = itertools.cycle(range(steps))

    def work(size: int) -> dict[str, float]:
        nonlocal state
        for number in itertools.islice(numbers, size):
            state = step(state if number else start, actions[number], keys)
        jax.block_until_ready(state)
        return {"steps": size * games}

    return work


def pgx_lines(name: str, lines: NDArray[np.int64]) -> Work:
    """One jitted call a step, with observations and masks, along a row of moves for each game."""
    import jax
    import pgx

    env = pgx.make(name)
    step = jax.jit(jax.vmap(env.step))
    start = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), len(lines)))
    moves = [jax.numpy.asarray(actions) for actions in lines.T]

    def work(size: int) -> dict[str, float]:
        for _ in range(size):
            state = start
            for actions in moves:
                state = step(state, actions)
            jax.block_until_ready(state)
        return {"steps": size * lines.size}

    return work


def mctx_search(name: str, lines: Sequence[Sequence[int]], sims: int, selection: str) -> Work:
    """One jitted search of the positions after `lines`, with level priors and values."""
    import jax
    import jax.numpy as jnp
    import mctx
    import pgx

    env = pgx.make(name)
    rows = np.arange(len(lines))
    key = jax.random.PRNGKey(0)
    step = jax.vmap(env.step)
    policy = {
        "puct": partial(mctx.muzero_policy, dirichlet_fraction=0.0),
        "gumbel": mctx.gumbel_muzero_policy,
    }[selection]

    def evaluate(states: Any) -> dict[str, Any]:
        logits = jnp.where(states.legal_action_mask, 0.0, jnp.finfo(jnp.float32).min)
        return {"prior_logits": logits, "value": jnp.zeros(len(rows))}

    def expand(params: None, key: Any, actions: Any, states: Any) -> tuple[Any, Any]:
        after = step(states, actions)
        reward = after.rewards[rows, states.current_player]
        discount = jnp.where(after.terminated, 0.0, -1.0)
        return mctx.RecurrentFnOutput(reward=reward, discount=discount, **evaluate(after)), after

    def search(states: Any, key: Any) -> tuple[Any, Any]:
        root = mctx.RootFnOutput(embedding=states, **evaluate(states))
        found = policy(None, key, root, expand, sims, invalid_actions=~states.legal_action_mask)
        return found.action, found.action_weights

    path = [jax.jit(jax.vmap(env.init))(jax.random.split(key, len(rows)))]
    play = jax.jit(step)
    for actions in itertools.zip_longest(*lines, fillvalue=0):
        path.append(play(path[-1], np.array(actions)))
    lengths = [len(line) for line in lines]
    roots = jax.tree.map(lambda *field: jnp.asarray(np.stack(field)[lengths, rows]), *path)
    compiled = jax.jit(search)

    def work(size: int) -> dict[str, float]:
        for _ in range(size):
            jax.block_until_ready(compiled(roots, key))
        return {"simulations": size * len(rows) * sims}

    return work
