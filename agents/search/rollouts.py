"""The evaluator that plays a game out, and judges its end."""

import math

from agents.neural import network
from agents.neural.network import Network
from agents.search.evaluators import CHANCE, EVALUATION, Evaluator, Simulation, choices_of
from meeple_sim import Game, MeepleError, engine
from meeple_sim.agent import bans
from meeple_sim.agent.contract import Decision
from meeple_sim.engine import Engine, Standings
from meeple_sim.kit import Actions, Record, below, derive, jit, lowest_bit

CLOSE_GAME = 0.2  # the margin, as a part of a typical score, that is valued at three quarters

POLICIES = ("random", "heuristic", "prior")
RANDOM, HEURISTIC, PRIOR = range(len(POLICIES))


class Rollouts(Record):
    policy: int
    network: Network
    margin_weight: float
    typical_score: float
    standings: Standings


def new_rollouts(game: Game, policy: str, margin: float) -> Rollouts:
    if policy == "auto":
        policy = "heuristic" if game.definition.agents.heuristic else "random"
    if policy == "heuristic" and game.definition.agents.heuristic is None:
        raise MeepleError(f"{game.title} has no heuristic; use rollout=random")
    return Rollouts(
        policy=POLICIES.index(policy),
        margin_weight=margin,
        typical_score=game.definition.typical_score or 1,  # it is also a unit
        standings=game.new_standings(),
    )


@jit
def pick(
    rollouts: Rollouts, sim: Simulation, decision: Decision, seat: int, choices: Actions, key: int
) -> int:
    game = decision.engine
    if rollouts.policy == RANDOM or len(choices) == 1:
        return choices[below(key, len(choices))]
    if rollouts.policy == HEURISTIC:
        return engine.heuristic(game, sim.world, seat, choices, key)
    return choices[network.draw(rollouts.network, game, sim.world, seat, choices, 0.0, key)]


@jit
def roll_out(rollouts: Rollouts, sim: Simulation, decision: Decision, key: int) -> None:
    game = decision.engine
    world = sim.world
    chance = derive(key, CHANCE)
    rng_key = derive(key, EVALUATION)
    steps = 0
    if rollouts.policy == RANDOM and not bans.in_force(decision.ban):
        steps = engine.random_playout(game, world, sim.buffer, chance, rng_key)
    else:
        movers = engine.to_move(game, world)
        while movers:
            seat = lowest_bit(movers)
            choices = choices_of(sim, decision, seat)
            action = pick(rollouts, sim, decision, seat, choices, derive(rng_key, steps))
            movers = engine.apply(game, world, seat, action, chance)
            steps += 1
    sim.steps += steps
    judge_end(rollouts, sim, game)


@jit
def judge_end(rollouts: Rollouts, sim: Simulation, game: Engine) -> None:
    """A value in [0, 1] for each seat: its win share, blended with its lead over its best rival."""
    engine.standings(game, sim.world, rollouts.standings)
    seats = rollouts.standings.seats[: game.players]
    close = CLOSE_GAME * abs(rollouts.typical_score)
    for seat, standing in enumerate(seats):
        # Alone, a player always wins, so the value is the margin over a typical score.
        weight = 1.0
        to_beat = rollouts.typical_score
        if game.players > 1:
            weight = rollouts.margin_weight
            to_beat = -math.inf
            for rival in range(game.players):
                if rival != seat:
                    to_beat = max(to_beat, seats[rival].score)
        lead = standing.score - to_beat
        margin = (1 + lead / (abs(lead) + close)) / 2
        sim.values[seat] = weight * margin + (1 - weight) * standing.win
        sim.wins[seat] = standing.win


ROLLOUTS = Evaluator(Rollouts, prefer=pick, evaluate=roll_out)
