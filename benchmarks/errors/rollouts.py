"""Plays each choice of a position to the end of the game, from what its mover knows."""

from typing import Annotated

import numpy as np

from experiments.stats.estimate import Floats
from experiments.stats.means import leads
from meeple_sim import Game, State, engine
from meeple_sim.agent.seats import Chooser, any_listens, decide, new_chooser
from meeple_sim.agent.specs import AgentSpec
from meeple_sim.compiled import Bytes, array_over, kernel
from meeple_sim.engine import Engine, Standings
from meeple_sim.engine.chance import uniform
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.errors import require
from meeple_sim.kit import (
    Actions,
    Array,
    Int32,
    Record,
    below,
    copy_into,
    derive,
    fill,
    jit,
    lowest_bit,
)

_SECRETS, _CHANCE, _SEATS = range(3)
_AGENT, _STRAYS, _STRAY_MOVES = range(3)


class Rollouts(Record):
    """For one thread."""

    engine: Engine
    chooser: Chooser  # plays every seat
    # The chance of a random move. With none, an agent with no randomness may play one line in
    # every rollout, and that line's accidents would read as the choice's value in both halves.
    exploration: float
    buffer: Actions
    world: Bytes
    standings: Standings
    decisions: Annotated[Array[int], MAX_PLAYERS]  # by seat


def new_rollouts(game: Game, agent: AgentSpec, exploration: float) -> Rollouts:
    chooser = new_chooser(agent, game)
    require(
        not any_listens([chooser]),
        f"{agent.title} follows a game from its start, so it cannot play a rollout",
    )
    return Rollouts(
        engine=game.engine,
        chooser=chooser,
        exploration=exploration,
        buffer=game.new_action_buffer(),
        world=game.new_state_memory(),
        standings=game.new_standings(),
    )


def final_leads(rollouts: Rollouts, state: State, seat: int, count: int, key: int) -> Floats:
    """By legal action and rollout: the seat's final score less the mean of its rivals'.

    Rollout n of every action has the same secrets, chance and randomness of the players.
    """
    found = []
    scores = np.empty((count, state.game.players), np.int32)
    for action in state.legal_actions(seat):
        _roll_out(rollouts, state.position.memory, seat, action, key, array_over(scores))
        found.append(leads(scores.astype(float))[:, seat])
    return np.array(found)


@kernel
def _roll_out(
    rollouts: Rollouts, state: Bytes, seat: int, action: int, key: int, scores: Array[Int32]
) -> int:
    """Fill `scores`, by rollout and seat."""
    game = rollouts.engine
    for number in range(len(scores) // game.players):
        _play(rollouts, state, seat, action, derive(key, number))
        engine.standings(game, rollouts.world, rollouts.standings)
        for other in range(game.players):
            scores[number * game.players + other] = rollouts.standings.seats[other].score
    return 0


@jit
def _play(rollouts: Rollouts, state: Bytes, seat: int, action: int, key: int) -> None:
    game = rollouts.engine
    world = rollouts.world
    chance = derive(key, _CHANCE)
    copy_into(world, state)  # the true state goes no further than this
    engine.determinize(game, world, seat, derive(key, _SECRETS))
    rollouts.chooser.decision.game += 1
    # Each seat counts its own decisions, so a longer turn of one leaves the others' randomness.
    fill(rollouts.decisions, 0)
    movers = engine.apply(game, world, seat, action, chance)
    while movers:
        mover = lowest_bit(movers)
        reply = _choose(rollouts, mover, derive(derive(key, _SEATS), mover))
        rollouts.decisions[mover] += 1
        movers = engine.apply(game, world, mover, reply, chance)


@jit
def _choose(rollouts: Rollouts, seat: int, key: int) -> int:
    number = rollouts.decisions[seat]
    if uniform(derive(derive(key, _STRAYS), number)) >= rollouts.exploration:
        return decide(rollouts.chooser, rollouts.world, seat, derive(key, _AGENT), number)
    choices = engine.legal_actions(rollouts.engine, rollouts.world, seat, rollouts.buffer)
    return choices[below(derive(derive(key, _STRAY_MOVES), number), len(choices))]
