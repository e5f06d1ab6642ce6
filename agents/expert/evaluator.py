"""The expert as a search's evaluator: it orders the choices, and values a leaf for every seat."""

from agents.expert.auctions import goes_on_bidding
from agents.expert.lines import Lookahead
from agents.expert.lookahead import best_action, play_with
from agents.expert.valuation import appraise, assess, settle
from agents.search.evaluators import CHANCE, EVALUATION, Evaluator, Simulation, choices_of, prefer
from meeple_sim import engine
from meeple_sim.agent.bans import Ban
from meeple_sim.agent.contract import Decision
from meeple_sim.kit import Actions, Record, derive, has_bit, jit, lowest_bit


class Judge(Record):
    lookahead: Lookahead
    glance: Lookahead  # one action deep, for playing on from a leaf
    plays_apart: bool  # the seats move together, so a rival's turn cannot answer the searcher's
    no_ban: Ban
    turns: int  # that are played out before a leaf is valued, the one in progress included


@jit
def best_choice(
    judge: Judge, sim: Simulation, decision: Decision, seat: int, choices: Actions, key: int
) -> int:
    ban = decision.ban if seat == decision.seat else judge.no_ban
    return best_action(judge.lookahead, sim.world, seat, choices, ban, key)


@jit
def _play_on(
    judge: Judge, sim: Simulation, decision: Decision, seat: int, choices: Actions, key: int
) -> int:
    """Where seats play apart, the time goes to the searcher's own turns."""
    if len(choices) == 1:
        return choices[0]
    if not judge.plays_apart:
        return best_action(judge.glance, sim.world, seat, choices, judge.no_ban, key)
    if seat == decision.seat:
        return prefer(sim, decision, seat, choices, key)
    return engine.heuristic(decision.engine, sim.world, seat, choices, key)


@jit
def value_leaf(judge: Judge, sim: Simulation, decision: Decision, key: int) -> None:
    game = decision.engine
    search = judge.lookahead
    play_with(judge.glance, search.valuer.network, search.generation)
    movers = engine.to_move(game, sim.world)
    steps = 0
    turns = 0
    # The network knows best the position in which an auction has closed.
    while movers and (turns < judge.turns or goes_on_bidding(search, sim.world, movers)):
        turns += 1
        seat = decision.seat if has_bit(movers, decision.seat) else lowest_bit(movers)
        begun = engine.round_of(game, sim.world)
        while movers and has_bit(movers, seat) and engine.round_of(game, sim.world) == begun:
            choices = choices_of(sim, decision, seat)
            rng_key = derive(key, EVALUATION)
            action = _play_on(judge, sim, decision, seat, choices, derive(rng_key, steps))
            movers = engine.apply(game, sim.world, seat, action, derive(key, CHANCE))
            steps += 1
    sim.steps += steps
    appraisal = search.here
    for seat in range(game.players):
        if movers:
            appraise(search.valuer, sim.world, seat, appraisal)
        else:
            assess(search.valuer, sim.world, seat, appraisal.assessment)
            settle(search.valuer, sim.world, seat, appraisal)
        sim.values[seat] = appraisal.final_lead + search.win_weight * appraisal.win
        sim.wins[seat] = appraisal.win


NETWORK = Evaluator(Judge, prefer=best_choice, evaluate=value_leaf)
