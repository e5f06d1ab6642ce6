"""Follows recorded games in a kernel, and notes what their results do not say."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from experiments.runner.batch import handout_of
from experiments.store.manifest import Manifest
from meeple_sim import Game, engine
from meeple_sim.compiled import Bytes, as_numpy, call, kernel, new_array
from meeple_sim.engine import NO_ROUNDS, Engine, Standings, handouts
from meeple_sim.engine.arrays import contains, including_if, without_lowest
from meeple_sim.engine.chance import deal_key, root_key
from meeple_sim.engine.features import statistic_columns
from meeple_sim.engine.figures import Gauge, figures_gauge
from meeple_sim.engine.gifts import NOT_YET
from meeple_sim.errors import MeepleError, require
from meeple_sim.kit import Actions, Array, Bool, Int32, Record, copy_into, jit, lowest_bit

NOBODY = -1
_ALL_AS_STORED = -1


class Step(Record):
    game: Int32  # among those that are followed
    step: Int32
    round: Int32  # from 1
    seat: Int32
    action: Int32
    label: Int32


class RoundEnd(Record):
    """How a game stood as a round ended, had it been scored then."""

    game: Int32
    round: Int32  # from 1
    leader: Int32  # NOBODY if several were level
    leaders: Int32  # a bit for each


class Rerun(Record):
    """The stored games, and room for the notes. An array with no room is not filled."""

    engine: Engine
    root: int
    labels: int
    gauge: Gauge
    handout: handouts.Handout
    state: Bytes
    before: Bytes
    buffer: Actions
    standings: Standings
    deals: Array[int]
    actions: Array[Int32]
    # For each game and seat.
    scores: Array[Int32]
    cursors: Array[int]
    ends: Array[int]

    steps: Array[Step]
    figures: Array[Int32]  # by step, then cell of `gauge`
    offered: Array[Bool]  # by game and seat, then label: whether it was ever legal
    rounds: Array[RoundEnd]
    step_count: int
    round_count: int


@kernel
def _follow_games(rerun: Rerun) -> int:
    """Returns the first game that does not play out as it was stored, or _ALL_AS_STORED."""
    for index in range(len(rerun.deals)):
        if not (_follow(rerun, index) and _ends_as_stored(rerun, index)):
            return index
    return _ALL_AS_STORED


@jit
def _follow(rerun: Rerun, index: int) -> bool:
    game = rerun.engine
    state = rerun.state
    chance = deal_key(rerun.root, rerun.deals[index])
    steps = 0
    rounds = 0
    engine.reset(game, state, chance)
    movers = engine.to_move(game, state)
    now = _round(game, state, 0)
    handouts.begin(rerun.handout, rerun.deals[index], game.players)
    while movers:
        if rerun.handout.outcome == NOT_YET:
            movers = handouts.hand_out(rerun.handout, game, state, chance)
            if not movers:
                break
        seat = lowest_bit(movers)
        row = index * game.players + seat
        if rerun.cursors[row] == rerun.ends[row]:
            return False
        action = rerun.actions[rerun.cursors[row]]
        legal = engine.legal_actions(game, state, seat, rerun.buffer)
        if not contains(legal, action):
            return False
        rerun.cursors[row] += 1
        if len(rerun.offered) > 0:
            for choice in legal:
                rerun.offered[row * rerun.labels + engine.label(game, state, seat, choice)] = True
        step = rerun.steps[rerun.step_count]
        step.game = index
        step.step = steps
        step.round = now + 1
        step.seat = seat
        step.action = action
        step.label = engine.label(game, state, seat, action)
        movers = _play(rerun, seat, action, chance)
        steps += 1
        before = now
        now = _round(game, state, steps)
        if len(rerun.rounds) > 0 and (movers == 0 or now != before):
            rounds += 1
            _note_round(rerun, index, rounds)
    return True


@jit
def _play(rerun: Rerun, seat: int, action: int, chance: int) -> int:
    """Note the decision's figures, and return who is to move."""
    game = rerun.engine
    gauge = rerun.gauge
    if len(gauge.cells) > 0:
        copy_into(rerun.before, rerun.state)
    movers = engine.apply(game, rerun.state, seat, action, chance)
    if len(gauge.cells) > 0:
        out = rerun.figures[rerun.step_count * len(gauge.cells) :]
        call(gauge.address, game, gauge, rerun.before, rerun.state, seat, action, out)
    rerun.step_count += 1
    return movers


@jit
def _round(game: Engine, state: Bytes, steps: int) -> int:
    """In a game that names no rounds, one is as many decisions as there are players."""
    named = engine.round_of(game, state)
    return steps // game.players if named == NO_ROUNDS else named


@jit
def _note_round(rerun: Rerun, index: int, number: int) -> None:
    engine.standings(rerun.engine, rerun.state, rerun.standings)
    noted = rerun.rounds[rerun.round_count]
    leaders = 0
    for seat in range(rerun.engine.players):
        leaders = including_if(leaders, seat, rerun.standings.seats[seat].rank == 1)
    noted.game = index
    noted.round = number
    noted.leaders = leaders
    noted.leader = NOBODY if without_lowest(leaders) else lowest_bit(leaders)
    rerun.round_count += 1


@jit
def _ends_as_stored(rerun: Rerun, index: int) -> bool:
    engine.standings(rerun.engine, rerun.state, rerun.standings)
    for seat in range(rerun.engine.players):
        row = index * rerun.engine.players + seat
        if rerun.cursors[row] != rerun.ends[row]:
            return False
        if rerun.standings.seats[seat].score != rerun.scores[row]:
            return False
    return True


def labels_of(game: Game) -> list[str]:
    """What a step's label indexes."""
    return list(game.layout.labels or game.action_names)


def follow(
    game: Game, manifest: Manifest, rows: pa.Table, *, figures: bool = False, review: bool = False
) -> Rerun:
    """Of whole games' rows, with their actions. A `review` also notes `offered` and `rounds`."""
    decisions = rows["decisions"].to_numpy()
    actions = rows["actions"].combine_chunks().flatten()
    whole = len(actions) == decisions.sum() and decisions.min(initial=0) >= 0
    require(whole and not actions.null_count, "the run's actions are damaged")
    gauge = figures_gauge(game) if figures else Gauge(cells=new_array(Int32, 0))
    labels = len(labels_of(game))
    ends = decisions.cumsum()
    rerun = Rerun(
        engine=game.engine,
        root=root_key(manifest.seed),
        labels=labels,
        gauge=gauge,
        handout=handout_of(game, manifest),
        state=game.new_state_memory(),
        before=game.new_state_memory(),
        buffer=game.new_action_buffer(),
        standings=game.new_standings(),
        deals=kernel_array(int, rows["deal"].to_numpy()[:: game.players]),
        actions=kernel_array(Int32, actions.to_numpy()),
        scores=kernel_array(Int32, rows["score"].to_numpy()),
        cursors=kernel_array(int, ends - decisions),
        ends=kernel_array(int, ends),
        steps=new_array(Step, len(actions)),
        figures=new_array(Int32, len(actions) * len(gauge.cells)),
        offered=new_array(Bool, len(rows) * labels * review),
        rounds=new_array(RoundEnd, len(actions) * review),
    )
    if (failed := _follow_games(rerun)) != _ALL_AS_STORED:
        raise MeepleError(
            f"game {rows['game'][failed * game.players]} no longer plays out as it was stored"
        )
    return rerun


def figure_codes(game: Game, rerun: Rerun) -> dict[str, NDArray[np.int32]]:
    """Each of the game's own figures, by step, as the game gave them."""
    names = statistic_columns(game.layout.figures)
    by_step = as_numpy(rerun.figures).reshape(len(rerun.steps), len(names))
    return dict(zip(names, by_step.T, strict=True))


def kernel_array(element: Any, values: NDArray[np.integer]) -> Array[int]:
    array = new_array(element, len(values))
    as_numpy(array)[:] = values
    return array
