"""Plays a run's first games again, to see what their results do not say: actions, and rounds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from experiments.results.run import Run
from experiments.runner.batch import Table, chunk_limit
from experiments.runner.plan import Plan
from experiments.store import columns
from meeple_sim import engine
from meeple_sim.compiled import Bytes, as_numpy, kernel, new_array
from meeple_sim.engine import NO_ROUNDS, Engine, Standings
from meeple_sim.engine.arrays import contains
from meeple_sim.engine.chance import deal_key, root_key
from meeple_sim.errors import require
from meeple_sim.kit import Actions, Array, Int32, Record, jit, lowest_bit

GAMES = 5000
NOBODY = -1
_SOUND = -1


class _Round(Record):
    """How a game stood as a round ended, had it been scored then."""

    game: Int32
    round: Int32  # from 1
    leader: Int32  # NOBODY if several were level
    leaders: Int32  # a bit for each


class _Reel(Record):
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
def _watch(reel: _Reel) -> int:
    """Returns the first game whose actions the rules do not allow, or _SOUND."""
    game, state = reel.engine, reel.state
    for index, deal in enumerate(reel.deals):
        chance, steps, rounds = deal_key(reel.root, deal), 0, 0
        engine.reset(game, state, chance)
        movers, before = engine.to_move(game, state), _round(game, state, 0)
        while movers:
            seat = lowest_bit(movers)
            row = index * game.players + seat
            if reel.cursors[row] == reel.ends[row]:
                return index
            action = reel.actions[reel.cursors[row]]
            if not contains(engine.legal_actions(game, state, seat, reel.buffer), action):
                return index
            reel.cursors[row] += 1
            reel.uses[row * reel.labels + engine.label(game, state, seat, action)] += 1
            movers, steps = engine.apply(game, state, seat, action, chance), steps + 1
            if movers == 0 or _round(game, state, steps) != before:
                before, rounds = _round(game, state, steps), rounds + 1
                _note(reel, index, rounds)
    return _SOUND


@jit
def _round(game: Engine, state: Bytes, steps: int) -> int:
    """In a game that names no rounds, one is as many decisions as there are players."""
    named = engine.round_of(game, state)
    return steps // game.players if named == NO_ROUNDS else named


@jit
def _note(reel: _Reel, index: int, number: int) -> None:
    engine.standings(reel.engine, reel.state, reel.standings)
    noted, leaders = reel.rounds[reel.count], 0
    for seat in range(reel.engine.players):
        leaders |= (reel.standings.seats[seat].rank == 1) << seat
    noted.game, noted.round, noted.leaders = index, number, leaders
    noted.leader = lowest_bit(leaders) if leaders == 1 << lowest_bit(leaders) else NOBODY
    reel.count += 1


def review(plan: Plan, run: Run) -> Review:
    """Of up to GAMES games of a complete run that followed `plan`."""
    game, rows = plan.game, _recorded(plan, run, min(run.games, GAMES))
    decisions, actions = rows["decisions"].to_numpy(), rows["actions"].combine_chunks().flatten()
    require(
        len(actions) == decisions.sum() and decisions.min() >= 0, "the run's actions are damaged"
    )
    labels = len(game.layout.labels or game.action_names)
    reel = _Reel(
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
    unsound = _watch(reel)
    require(unsound == _SOUND, f"game {unsound} no longer plays out as it was stored")
    return Review(
        columns.to_frame(plan.manifest, rows.drop_columns("actions")),
        as_numpy(reel.uses).reshape(len(rows), labels),
        pd.DataFrame(as_numpy(reel.rounds)[: reel.count]),
    )


def _array(element: object, values: NDArray[np.integer]) -> Array[int]:
    array = new_array(element, len(values))
    as_numpy(array)[:] = values
    return array


def _recorded(plan: Plan, run: Run, games: int) -> pa.Table:
    """Slow agents' games are stored with their actions. The others are quick to play again."""
    if run._manifest.record:
        return next(run._blocks(None, games))
    manifest = plan.manifest.model_copy(update={"record": True, "games": games})
    again = Plan(plan.game, plan.agents, manifest)
    table, size = Table(again), chunk_limit(again)
    return pa.concat_tables(
        table.play(range(games)[at : at + size]) for at in range(0, games, size)
    )
