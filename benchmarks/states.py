"""`States` and `State` in a user's hands, beside the bare kernel, Pgx and OpenSpiel."""

import itertools
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import peers, rivals
from experiments.benchmark import workloads
from experiments.benchmark.harness import Case, Ratio, Suite, Work
from meeple_sim import Game, States
from meeple_sim.compiled import Bytes, call, copy_into, kernel
from meeple_sim.engine.chance import playout_key, root_key
from meeple_sim.engine.positions import Part, state_of

POSITIONS = 4096
LINE_LENGTH = 20  # moves, which is about a random game of Connect Four
_SAMPLED_GAMES = 64

Lines = NDArray[np.int64]  # a row of moves for each game


@kernel
def _play_out(part: Part, entry: int, state: Bytes, root: int) -> int:
    """The games of `States.rollout` as a search would play them: in one scratch state."""
    decisions = 0
    for row in range(part.stop):
        copy_into(state, state_of(part, row))
        rng_key = playout_key(root, row)
        decisions += call(entry, part.engine, state, part.buffer, part.chances[row], rng_key)
    return decisions


def _bare(states: States) -> Work:
    game = states.game
    entry = game.kernels["random_playout"].address
    arguments = (states.positions.parts[0], entry, game.new_state_memory(), root_key(0))
    return lambda size: {"decisions": sum(_play_out(*arguments) for _ in range(size))}


def _decisions(states: States) -> int:
    """In a rollout, which does not count them."""
    return int(_bare(states)(1)["decisions"])


def _played(game: Game, count: int, moves: int) -> tuple[States, Lines]:
    """Games that are still going after this many random moves, and those moves."""
    rng = np.random.default_rng(0)
    states = game.new_states(4 * count)
    lines = np.zeros((len(states), moves), np.int64)
    for move in range(moves):
        going = ~states.is_terminal
        lines[going, move] = workloads.pick(rng, states.legal_mask()[going])
        states.apply(lines[:, move])
    rows = np.resize(np.flatnonzero(~states.is_terminal), count)
    return states[rows], lines[rows]


def mid_game(game: Game) -> States:
    """Positions half-way through a random game of the mean length."""
    mean_length = _decisions(game.new_states(_SAMPLED_GAMES)) // _SAMPLED_GAMES
    return _played(game, POSITIONS, mean_length // 2)[0]


def _rollouts(states: States, threads: int) -> Work:
    decisions = _decisions(states)
    shared = States.of(states, threads=threads)

    def work(size: int) -> dict[str, float]:
        for _ in range(size):
            shared.rollout()
        return {"decisions": size * decisions}

    return work


def _lines(game: Game) -> Lines:
    """No game ends in them, since a finished row would cost us next to nothing."""
    return _played(game, workloads.GAMES_AT_ONCE, LINE_LENGTH)[1]


def _steps(game: Game) -> Work:
    moves = _lines(game).T.copy()
    start = game.new_states(moves.shape[1])

    def work(size: int) -> dict[str, float]:
        for _ in range(size):
            states = start.copy()
            for actions in moves:
                states.apply(actions)
                states.legal_mask()
                states.observe()
        return {"steps": size * moves.size}

    return work


def _loop(lines: Lines, start: Any, copy: str, apply: str) -> Work:
    """One function for both libraries, which differ only in two names."""
    listed = itertools.cycle(lines.tolist())
    kind = type(start)
    copy_of = getattr(kind, copy)
    legal_actions = kind.legal_actions
    play = getattr(kind, apply)

    def work(size: int) -> dict[str, float]:
        for line in itertools.islice(listed, size):
            state = copy_of(start)
            for action in line:
                legal_actions(state)
                play(state, action)
        return {"steps": size * LINE_LENGTH}

    return work


def _copies(lines: Lines, state: Any, copy: str, apply: str) -> Work:
    for action in lines[0, : LINE_LENGTH // 2].tolist():
        getattr(state, apply)(action)
    copy_of = getattr(state, copy)

    def work(size: int) -> dict[str, float]:
        for _ in range(size):
            copy_of()
        return {"copies": size}

    return work


def suite(game: Game, threads: int) -> Suite:
    positions = cache(partial(mid_game, game))
    bare = Case(f"{game.name}, bare kernel from mid-game", lambda: _bare(positions()))
    alone = Case(f"{game.name}, States.rollout", lambda: _rollouts(positions(), 1))
    cases = [bare, alone]
    ratios = [Ratio(f"{alone.name} / bare kernel", alone.name, bare.name, "decisions")]
    if threads > 1:
        name = f"{alone.name}, {threads} threads"
        cases.append(Case(name, lambda: _rollouts(positions(), threads), all_cores=True))
        ratios.append(Ratio(f"{name} / 1", name, alone.name, "decisions"))
    for ours, theirs, unit in _beside_peers(game) if game.name == rivals.NAME else ():
        cases += [ours, theirs]
        ratios.append(
            Ratio(f"{ours.name} / {theirs.name.split()[0]}", ours.name, theirs.name, unit)
        )
    return Suite(cases, ratios)


def _beside_peers(game: Game) -> list[tuple[Case, Case, str]]:
    def ours(workload: Any) -> Work:
        work: Work = workload(_lines(game), game.new_state(), "copy", "apply")
        return work

    def theirs(workload: Any) -> Work:
        import pyspiel

        start = pyspiel.load_game(rivals.NAME).new_initial_state()
        work: Work = workload(_lines(game), start, "clone", "apply_action")
        return work

    def pgx() -> Work:
        return peers.pgx_lines(rivals.NAME, _lines(game))

    return [
        (
            Case(f"{game.name}, States steps", partial(_steps, game)),
            Case("Pgx Connect Four, steps with no reset", pgx, needs="pgx"),
            "steps",
        ),
        (
            Case(f"{game.name}, State steps", partial(ours, _loop)),
            Case("OpenSpiel Connect Four, steps", partial(theirs, _loop), needs="pyspiel"),
            "steps",
        ),
        (
            Case(f"{game.name}, State copies", partial(ours, _copies)),
            Case("OpenSpiel Connect Four, copies", partial(theirs, _copies), needs="pyspiel"),
            "copies",
        ),
    ]
