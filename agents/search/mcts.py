"""Information-set Monte Carlo tree search, for any number of seats."""

from typing import Annotated

from agents.neural import network
from agents.neural.weights import load_weights, precedent
from agents.search.rollouts import (
    CHANCE,
    EXPANSION,
    HEURISTIC,
    MAX_SIMS,
    POLICIES,
    Rollouts,
    choices_of,
    new_rollouts,
    pick,
    roll_out,
    sample_world,
)
from agents.search.tree import (
    BY_NETWORK,
    BY_RANK,
    NO_NODE,
    ROOT,
    UNINFORMED,
    Tree,
    add_child,
    back_up,
    clear,
    most_visited,
    new_tree,
    select,
    share_visits,
)
from meeple_sim import Game, MeepleError, engine
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.engine import Engine
from meeple_sim.kit import (
    Actions,
    Record,
    Section,
    between,
    derive,
    has_bit,
    jit,
    lowest_bit,
    one_of,
)

PRIOR_TEMPERATURE = 2.0  # a trained policy is surer of itself than a search should be


class Options(Section):
    sims: Annotated[int, between(1, MAX_SIMS)] = 500
    c: Annotated[float, between(0, 100)] = 0.5
    rollout: Annotated[str, one_of("auto", *POLICIES)] = "auto"
    margin: Annotated[float, between(0, 1)] = 0.8
    prior: str = ""


class Search(Record):
    sims: int
    tree: Tree
    rollouts: Rollouts


def prepare(game: Game, options: Options) -> Search:
    rollouts = new_rollouts(game, options.rollout, options.margin)
    priors = BY_RANK if rollouts.policy == HEURISTIC else UNINFORMED
    if options.prior:
        rollouts.network, priors = (
            network.new_network(load_weights(options.prior, game), game),
            BY_NETWORK,
        )
    elif options.rollout == "prior":
        raise MeepleError("rollout=prior needs weights; add prior=FILE")
    tree = new_tree(game, options.sims, options.c, priors)
    return Search(sims=options.sims, tree=tree, rollouts=rollouts)


@jit
def choose(search: Search, decision: Decision) -> int:
    clear(search.tree)
    for simulation in range(search.sims):
        if decision.stop[0]:
            return decision.choices[0]
        simulate(search, decision, derive(decision.key, simulation))
    if len(decision.policy) > 0:
        share_visits(search.tree, decision.policy, search.sims)
    return most_visited(search.tree)


@jit
def simulate(search: Search, decision: Decision, key: int) -> None:
    """Play down the tree until a node is added or the game ends, then roll out and back up."""
    game, tree, rollouts = decision.engine, search.tree, search.rollouts
    sample_world(rollouts, decision, key)
    node, seat, choices = ROOT, decision.seat, decision.choices
    while True:
        action, expanded = choices[0], False
        if len(choices) > 1:  # a forced move needs no node
            if tree.priors == BY_NETWORK:
                ask_prior(search, game, seat, choices, derive(key, EXPANSION))
            best = select(tree, node, seat, choices)
            expanded = best == NO_NODE
            if expanded:
                action = tree.favourite
                if tree.priors != BY_NETWORK:
                    action = pick(rollouts, game, seat, tree.untried, derive(key, EXPANSION))
                best = add_child(tree, node, seat, action, len(choices) - len(tree.untried))
            node, action = best, tree.nodes[best].action
        movers = engine.apply(game, rollouts.world, seat, action, derive(key, CHANCE))
        rollouts.steps += 1
        if expanded or movers == 0:
            break
        # In a simultaneous turn the searcher goes first, so it cannot react to the others.
        seat = decision.seat if has_bit(movers, decision.seat) else lowest_bit(movers)
        choices = choices_of(rollouts, decision, seat)
    roll_out(rollouts, decision, key)
    back_up(tree, node, rollouts.values)


@jit
def ask_prior(search: Search, game: Engine, seat: int, choices: Actions, key: int) -> None:
    """Ask the network afresh, since one node stands for many positions."""
    prior = search.rollouts.network
    network.forward(prior, game, search.rollouts.world, seat, choices, key)
    for index, probability in enumerate(network.softmax(prior, PRIOR_TEMPERATURE)):
        search.tree.probabilities[choices[index]] = probability


MCTS = AgentDefinition(
    name="mcts",
    version=1,
    consults_heuristic=True,
    searches=True,
    options=Options,
    files=("prior",),
    precedent=lambda options: precedent(options.prior) if options.prior else None,
    memory=Search,
    prepare=prepare,
    choose=choose,
)
