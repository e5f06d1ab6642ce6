"""Information-set Monte Carlo tree search, for any number of seats."""

from typing import Annotated

from agents.neural import network
from agents.neural.network import Network
from agents.neural.weights import load_weights, mismatch, stored_version
from agents.search.evaluators import (
    CHANCE,
    EXPANSION,
    MAX_SIMS,
    Simulation,
    choices_of,
    evaluate,
    prefer,
    sample_world,
    value_untried,
)
from agents.search.rollouts import HEURISTIC, POLICIES, ROLLOUTS, new_rollouts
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
)
from meeple_sim import Game, MeepleError, engine
from meeple_sim.agent.contract import AgentDefinition, Decision
from meeple_sim.compiled import new_array
from meeple_sim.engine import Engine
from meeple_sim.kit import (
    Actions,
    Array,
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
    transfer: bool = False  # lets the prior guide other rules than it learnt


class Search(Record):
    sims: int
    tree: Tree
    simulation: Simulation
    prior: Network  # only for BY_NETWORK
    wins: Array[float]  # by action at the root, summed over its visits


def new_search(game: Game, simulation: Simulation, sims: int, c: float, priors: int) -> Search:
    tree = new_tree(game, sims, c, priors)
    wins = new_array(float, game.num_actions)
    return Search(sims=sims, tree=tree, simulation=simulation, wins=wins)


def prepare(game: Game, options: Options) -> Search:
    rollouts = new_rollouts(game, options.rollout, options.margin)
    priors = BY_RANK if rollouts.policy == HEURISTIC else UNINFORMED
    if options.prior:
        weights = load_weights(options.prior, game, options.transfer)
        rollouts.network = network.new_network(weights, game)
        priors = BY_NETWORK
    elif options.rollout == "prior":
        raise MeepleError("rollout=prior needs weights; add prior=FILE")
    simulation = ROLLOUTS.new_simulation(game, rollouts)
    search = new_search(game, simulation, options.sims, options.c, priors)
    search.prior = rollouts.network
    return search


@jit
def choose(search: Search, decision: Decision) -> int:
    clear(search.tree)
    for action in decision.choices:
        search.wins[action] = 0.0
    for simulation in range(search.sims):
        if decision.stop[0]:
            return decision.choices[0]
        simulate(search, decision, derive(decision.key, simulation))
    if len(decision.policy) > 0:
        report(search, decision)
    return most_visited(search.tree)


@jit
def report(search: Search, decision: Decision) -> None:
    """Each choice's share of the visits, and the means of its simulations."""
    index = search.tree.nodes[ROOT].first_child
    while index != NO_NODE:
        node = search.tree.nodes[index]
        decision.policy[node.action] = node.visits / search.sims
        if len(decision.values) > 0:
            decision.values[node.action].value = node.value / node.visits
            decision.values[node.action].win = search.wins[node.action] / node.visits
        index = node.sibling
    if len(decision.values) > 0:
        value_untried(search.simulation, decision, derive(decision.key, search.sims))


@jit
def simulate(search: Search, decision: Decision, key: int) -> None:
    """Play down the tree until a node is added or the game ends, then evaluate and back up."""
    game = decision.engine
    tree = search.tree
    sim = search.simulation
    sample_world(sim, decision, key)
    node = ROOT
    seat = decision.seat
    choices = decision.choices
    first = 0
    while True:
        action = choices[0]
        expanded = False
        if len(choices) > 1:  # a forced move needs no node
            if tree.priors == BY_NETWORK:
                ask_prior(search, game, seat, choices, derive(key, EXPANSION))
            best = select(tree, node, seat, choices)
            expanded = best == NO_NODE
            if expanded:
                action = tree.favourite
                if tree.priors != BY_NETWORK:
                    action = prefer(sim, decision, seat, tree.untried, derive(key, EXPANSION))
                best = add_child(tree, node, seat, action, len(choices) - len(tree.untried))
            action = tree.nodes[best].action
            first = action if node == ROOT else first
            node = best
        movers = engine.apply(game, sim.world, seat, action, derive(key, CHANCE))
        sim.steps += 1
        if expanded or movers == 0:
            break
        # In a simultaneous turn the searcher goes first, so it cannot react to the others.
        seat = decision.seat if has_bit(movers, decision.seat) else lowest_bit(movers)
        choices = choices_of(sim, decision, seat)
    evaluate(sim, decision, key)
    back_up(tree, node, sim.values)
    search.wins[first] += sim.wins[decision.seat]


@jit
def ask_prior(search: Search, game: Engine, seat: int, choices: Actions, key: int) -> None:
    """Ask the network afresh, since one node stands for many positions."""
    prior = search.prior
    network.forward(prior, game, search.simulation.world, seat, choices, key)
    for index, probability in enumerate(network.softmax(prior, PRIOR_TEMPERATURE)):
        search.tree.probabilities[choices[index]] = probability


MCTS = AgentDefinition(
    name="mcts",
    version=1,
    consults_heuristic=True,
    searches=lambda options: True,
    options=Options,
    files=("prior",),
    stored_version=lambda options: stored_version(options.prior) if options.prior else None,
    mismatch=lambda game, options: mismatch(options.prior, game) if options.prior else "",
    memory=Search,
    prepare=prepare,
    choose=choose,
    calls=ROLLOUTS.kernels,
)
