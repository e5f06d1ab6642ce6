"""Information-set Monte Carlo tree search, for any number of seats."""

import math
from typing import Annotated

from agents.tree import NO_NODE, ROOT, Node, Tree, add_child, back_up, clear, most_visited, select
from meeple_sim import Game, MeepleError, engine
from meeple_sim.agent import AgentDefinition, Decision
from meeple_sim.compiled import Bytes, new_array
from meeple_sim.contract import MAX_PLAYERS
from meeple_sim.engine import Engine, Standings
from meeple_sim.kit import (
    Actions,
    Array,
    Bool,
    Record,
    Section,
    below,
    between,
    copy_into,
    derive,
    has_bit,
    jit,
    lowest_bit,
    one_of,
)

MAX_SIMS = 10_000_000  # one node each, so 400 MB for each thread
CLOSE_GAME = 0.2  # the margin, as a part of a typical score, that is valued at three quarters

SECRETS, CHANCE, EXPANSION, ROLLOUT = range(4)


class Options(Section):
    sims: Annotated[int, between(1, MAX_SIMS)] = 500
    c: Annotated[float, between(0, 100)] = 0.5
    rollout: Annotated[str, one_of("auto", "random", "heuristic")] = "auto"
    margin: Annotated[float, between(0, 1)] = 0.5


class Search(Record):
    sims: int
    guided: bool  # by the game's heuristic
    margin_weight: float
    typical_score: float
    tree: Tree
    world: Bytes
    buffer: Actions
    standings: Standings
    values: Annotated[Array[float], MAX_PLAYERS]
    # Running totals, for the benchmark.
    simulations: int
    steps: int


def prepare(game: Game, options: Options) -> Search:
    guided = options.rollout != "random" and game.definition.heuristic is not None
    if options.rollout == "heuristic" and not guided:
        raise MeepleError(f"{game.title} has no heuristic; use rollout=random")
    tree = Tree(
        exploration=options.c,
        ranked=guided,
        nodes=new_array(Node, options.sims + 1),
        open=new_array(Bool, game.num_actions),
        buffer=game.new_action_buffer(),
    )
    return Search(
        sims=options.sims,
        guided=guided,
        margin_weight=options.margin,
        typical_score=game.definition.typical_score,
        tree=tree,
        world=game.new_state_memory(),
        buffer=game.new_action_buffer(),
        standings=game.new_standings(),
    )


@jit
def choose(search: Search, decision: Decision) -> int:
    clear(search.tree)
    for simulation in range(search.sims):
        if decision.stop[0]:
            return decision.choices[0]
        key = derive(decision.key, simulation)
        # The true state goes no further than this: all that follows sees a sample.
        copy_into(search.world, decision.state)
        engine.determinize(decision.engine, search.world, decision.seat, derive(key, SECRETS))
        leaf = descend(search, decision, key)
        roll_out(search, decision.engine, key)
        evaluate(search, decision.engine)
        back_up(search.tree, leaf, search.values)
    search.simulations += search.sims
    return most_visited(search.tree)


@jit
def descend(search: Search, decision: Decision, key: int) -> int:
    """Play down the tree until one node is added or the game ends, and return the last node."""
    game, world, chance = decision.engine, search.world, derive(key, CHANCE)
    node, seat, choices = ROOT, decision.seat, decision.choices
    while True:
        action, expanded = choices[0], False
        if len(choices) > 1:  # a forced move needs no node
            best = select(search.tree, node, seat, choices)
            expanded = best == NO_NODE
            if expanded:
                untried = search.tree.untried
                action = pick(search, game, seat, untried, derive(key, EXPANSION))
                best = add_child(search.tree, node, seat, action, len(choices) - len(untried))
            node, action = best, search.tree.nodes[best].action
        movers = engine.apply(game, world, seat, action, chance)
        search.steps += 1
        if expanded or movers == 0:
            return node
        # In a simultaneous turn the searcher goes first, so it cannot react to the others.
        seat = decision.seat if has_bit(movers, decision.seat) else lowest_bit(movers)
        choices = engine.legal_actions(game, world, seat, search.buffer)


@jit
def pick(search: Search, game: Engine, seat: int, choices: Actions, key: int) -> int:
    if search.guided and len(choices) > 1:
        return engine.heuristic(game, search.world, seat, choices, key)
    return choices[below(key, len(choices))]


@jit
def roll_out(search: Search, game: Engine, key: int) -> None:
    chance, luck = derive(key, CHANCE), derive(key, ROLLOUT)
    if not search.guided:
        search.steps += engine.random_playout(game, search.world, search.buffer, chance, luck)
        return
    steps, movers = 0, engine.to_move(game, search.world)
    while movers:
        seat = lowest_bit(movers)
        choices = engine.legal_actions(game, search.world, seat, search.buffer)
        action = pick(search, game, seat, choices, derive(luck, steps))
        movers = engine.apply(game, search.world, seat, action, chance)
        steps += 1
    search.steps += steps


@jit
def evaluate(search: Search, game: Engine) -> None:
    """A value in [0, 1] for each seat: its win share, blended with its lead over its best rival."""
    engine.standings(game, search.world, search.standings)
    seats = search.standings.seats[: game.players]
    close = CLOSE_GAME * search.typical_score
    for seat, standing in enumerate(seats):
        # Alone, a player always wins, so the value is the margin over a typical score.
        weight, to_beat = 1.0, search.typical_score
        if game.players > 1:
            weight, to_beat = search.margin_weight, -math.inf
            for rival in range(game.players):
                if rival != seat:
                    to_beat = max(to_beat, seats[rival].score)
        lead = standing.score - to_beat
        margin = (1 + lead / (abs(lead) + close)) / 2
        search.values[seat] = weight * margin + (1 - weight) * standing.win


MCTS = AgentDefinition(
    name="mcts",
    version=1,
    searches=True,
    options=Options,
    memory=Search,
    prepare=prepare,
    choose=choose,
)
