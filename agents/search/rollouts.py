"""What every search does: sample a world, play it out, and judge the end."""

import math
from typing import Annotated

from agents.neural import network
from agents.neural.network import Network
from meeple_sim import Game, MeepleError, engine
from meeple_sim.agent import bans
from meeple_sim.agent.contract import Decision
from meeple_sim.compiled import Bytes
from meeple_sim.engine import Engine, Standings
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.kit import Actions, Array, Record, below, copy_into, derive, jit, lowest_bit

MAX_SIMS = 10_000_000
CLOSE_GAME = 0.2  # the margin, as a part of a typical score, that is valued at three quarters

POLICIES = ("random", "heuristic", "prior")
RANDOM, HEURISTIC, PRIOR = range(len(POLICIES))
SECRETS, CHANCE, EXPANSION, ROLLOUT = range(4)


class Rollouts(Record):
    policy: int
    network: Network
    margin_weight: float
    typical_score: float
    world: Bytes
    buffer: Actions
    standings: Standings
    values: Annotated[Array[float], MAX_PLAYERS]
    # Running totals, for the benchmark.
    simulations: int
    steps: int


def new_rollouts(game: Game, policy: str, margin: float) -> Rollouts:
    if policy == "auto":
        policy = "heuristic" if game.definition.heuristic else "random"
    if policy == "heuristic" and game.definition.heuristic is None:
        raise MeepleError(f"{game.title} has no heuristic; use rollout=random")
    return Rollouts(
        policy=POLICIES.index(policy),
        margin_weight=margin,
        typical_score=game.definition.typical_score,
        world=game.new_state_memory(),
        buffer=game.new_action_buffer(),
        standings=game.new_standings(),
    )


@jit
def sample_world(rollouts: Rollouts, decision: Decision, key: int) -> None:
    """The true state goes no further than this: all that follows sees a sample."""
    copy_into(rollouts.world, decision.state)
    engine.determinize(decision.engine, rollouts.world, decision.seat, derive(key, SECRETS))


@jit
def choices_of(rollouts: Rollouts, decision: Decision, seat: int) -> Actions:
    """The searcher keeps to its own ban, and knows of no other."""
    choices = engine.legal_actions(decision.engine, rollouts.world, seat, rollouts.buffer)
    if seat != decision.seat:
        return choices
    return bans.allowed(decision.ban, decision.engine, rollouts.world, seat, choices)


@jit
def pick(rollouts: Rollouts, game: Engine, seat: int, choices: Actions, key: int) -> int:
    if rollouts.policy == RANDOM or len(choices) == 1:
        return choices[below(key, len(choices))]
    if rollouts.policy == HEURISTIC:
        return engine.heuristic(game, rollouts.world, seat, choices, key)
    return choices[network.draw(rollouts.network, game, rollouts.world, seat, choices, 0.0, key)]


@jit
def roll_out(rollouts: Rollouts, decision: Decision, key: int) -> None:
    """Finish the game, and fill in `rollouts.values`."""
    game, world = decision.engine, rollouts.world
    chance, luck, steps = derive(key, CHANCE), derive(key, ROLLOUT), 0
    if rollouts.policy == RANDOM and not bans.in_force(decision.ban):
        steps = engine.random_playout(game, world, rollouts.buffer, chance, luck)
    else:
        movers = engine.to_move(game, world)
        while movers:
            seat = lowest_bit(movers)
            choices = choices_of(rollouts, decision, seat)
            action = pick(rollouts, game, seat, choices, derive(luck, steps))
            movers = engine.apply(game, world, seat, action, chance)
            steps += 1
    rollouts.steps += steps
    rollouts.simulations += 1
    evaluate(rollouts, game)


@jit
def evaluate(rollouts: Rollouts, game: Engine) -> None:
    """A value in [0, 1] for each seat: its win share, blended with its lead over its best rival."""
    engine.standings(game, rollouts.world, rollouts.standings)
    seats = rollouts.standings.seats[: game.players]
    close = CLOSE_GAME * rollouts.typical_score
    for seat, standing in enumerate(seats):
        # Alone, a player always wins, so the value is the margin over a typical score.
        weight, to_beat = 1.0, rollouts.typical_score
        if game.players > 1:
            weight, to_beat = rollouts.margin_weight, -math.inf
            for rival in range(game.players):
                if rival != seat:
                    to_beat = max(to_beat, seats[rival].score)
        lead = standing.score - to_beat
        margin = (1 + lead / (abs(lead) + close)) / 2
        rollouts.values[seat] = weight * margin + (1 - weight) * standing.win
