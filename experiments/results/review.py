"""Plays a run's first games again, to see what their results do not say: actions, and rounds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from experiments.results.run import Run
from experiments.runner.batch import Simulator
from experiments.runner.plan import Plan
from experiments.store import columns
from meeple_sim import engine
from meeple_sim.compiled import Bytes, as_numpy, kernel, new_array
from meeple_sim.engine import NO_ROUNDS, Engine, Standings
from meeple_sim.engine.arrays import contains, including_if, without_lowest
from meeple_sim.engine.chance import deal_key, root_key
from meeple_sim.errors import require
from meeple_sim.kit import Actions, Array, Int32, Record, jit, lowest_bit

GAMES = 5000
NOBODY = -1
_ALL_LEGAL = -1


class _Round(Record):
    """How a game stood as a round ended, had it been scored then."""

    game: Int32
    round: Int32  # from 1
    leader: Int32  # NOBODY if several were level
    leaders: Int32  # a bit for each


class _ReplayBuffers(Record):
    engine: Engine
    root: int
    labels: int
    state: Bytes
    buffer: Actions
    standings: Standings
    deals: Array[int]
    actions: Array[Int32]
    # For each game and seat.
    cursors: Array[int]
    ends: Array[int]
    uses: Array[Int32]  # by label
    rounds: Array[_Round]
    count: int


@dataclass(frozen=True)
class Review:
    results: pd.DataFrame
    uses: NDArray[np.int32]  # by row of `results`, then label
    rounds: pd.DataFrame  # of `_Round`, the last of each game included


@kernel
def _replay_games(buffers: _ReplayBuffers) -> int:
    """Returns the first game whose actions the rules do not allow, or _ALL_LEGAL."""
    game, state = buffers.engine, buffers.state
    for index, deal in enumerate(buffers.deals):
        chance, steps, rounds = deal_key(buffers.root, deal), 0, 0
        engine.reset(game, state, chance)
        movers, before = engine.to_move(game, state), _round(game, state, 0)
        while movers:
            seat = lowest_bit(movers)
            row = index * game.players + seat
            if buffers.cursors[row] == buffers.ends[row]:
                return index
            action = buffers.actions[buffers.cursors[row]]
            if not contains(engine.legal_actions(game, state, seat, buffers.buffer), action):
                return index
            buffers.cursors[row] += 1
            buffers.uses[row * buffers.labels + engine.label(game, state, seat, action)] += 1
            movers, steps = engine.apply(game, state, seat, action, chance), steps + 1
            if movers == 0 or _round(game, state, steps) != before:
                before, rounds = _round(game, state, steps), rounds + 1
                _record_round(buffers, index, rounds)
    return _ALL_LEGAL


@jit
def _round(game: Engine, state: Bytes, steps: int) -> int:
    """In a game that names no rounds, one is as many decisions as there are players."""
    named = engine.round_of(game, state)
    return steps // game.players if named == NO_ROUNDS else named


@jit
def _record_round(buffers: _ReplayBuffers, index: int, number: int) -> None:
    engine.standings(buffers.engine, buffers.state, buffers.standings)
    recorded, leaders = buffers.rounds[buffers.count], 0
    for seat in range(buffers.engine.players):
        leaders = including_if(leaders, seat, buffers.standings.seats[seat].rank == 1)
    recorded.game, recorded.round, recorded.leaders = index, number, leaders
    recorded.leader = NOBODY if without_lowest(leaders) else lowest_bit(leaders)
    buffers.count += 1


def review(plan: Plan, run: Run) -> Review:
    """Of up to GAMES games of a complete run that followed `plan`."""
    game, rows = plan.game, _recorded(plan, run, min(run.games, GAMES))
    decisions, actions = rows["decisions"].to_numpy(), rows["actions"].combine_chunks().flatten()
    whole = len(actions) == decisions.sum() and decisions.min() >= 0
    require(whole, "the run's actions are damaged")
    labels = len(game.layout.labels or game.action_names)
    buffers = _ReplayBuffers(
        engine=game.engine,
        root=root_key(plan.manifest.seed),
        labels=labels,
        state=game.new_state_memory(),
        buffer=game.new_action_buffer(),
        standings=game.new_standings(),
        deals=_array(int, rows["deal"].to_numpy()[:: game.players]),
        actions=_array(Int32, actions.to_numpy()),
        cursors=_array(int, decisions.cumsum() - decisions),
        ends=_array(int, decisions.cumsum()),
        uses=new_array(Int32, len(rows) * labels),
        rounds=new_array(_Round, len(actions)),
    )
    failed = _replay_games(buffers)
    require(failed == _ALL_LEGAL, f"game {failed} no longer plays out as it was stored")
    return Review(
        columns.to_frame(plan.manifest, rows.drop_columns("actions")),
        as_numpy(buffers.uses).reshape(len(rows), labels),
        pd.DataFrame(as_numpy(buffers.rounds)[: buffers.count]),
    )


def _array(element: object, values: NDArray[np.integer]) -> Array[int]:
    array = new_array(element, len(values))
    as_numpy(array)[:] = values
    return array


def _recorded(plan: Plan, run: Run, games: int) -> pa.Table:
    """Slow agents' games are stored with their actions. The others are quick to play again."""
    if run.manifest.record:
        return next(run.blocks(None, games))
    return pa.concat_tables(Simulator(plan.with_manifest(record=True, games=games)).play_all())
