"""Which choice a simulation follows, and which the search ends on: by PUCT, or by Gumbel.

The second is that of Danihelka and others, "Policy improvement by planning with Gumbel" (2022).
Values have a known scale here, so neither rescales them. Ties go to the first edge.
"""

import math

from agents.search.batched.forest import PUCT, Edge, Forest, Node, Tree, edges_of
from agents.search.batched.noise import dirichlet, gumbel, normalise
from meeple_sim.kit import Array, derive, jit

VISIT_OFFSET = 50  # the paper's c_visit


@jit
def explore_root(forest: Forest, tree: Tree, key: int) -> None:
    """Draw a new root's noise."""
    settings = forest.settings
    edges = edges_of(forest, forest.nodes[tree.root])
    if settings.selection != PUCT:
        for index, edge in enumerate(edges):
            noise = settings.temperature * gumbel(derive(key, index))
            tree.gumbel_logits[index] = math.log(edge.prior) + noise
    elif settings.noise > 0:
        dirichlet(forest.weights[: len(edges)], settings.alpha, key)
        for index, edge in enumerate(edges):
            edge.prior += settings.noise * (forest.weights[index] - edge.prior)


@jit
def select(forest: Forest, tree: Tree, index: int) -> int:
    """The edge to follow from a node."""
    settings = forest.settings
    node = forest.nodes[index]
    edges = edges_of(forest, node)
    if settings.selection == PUCT:
        return node.first_edge + _by_puct(edges, node.value, settings.c)
    visits, _ = _tally(edges)
    if index != tree.root:
        return node.first_edge + _most_lacking(edges, _improved_policy(forest, node), visits)
    due = visits_due(min(settings.considered, len(edges)), settings.sims, visits)
    return node.first_edge + _best_with(forest, tree, due)


@jit
def conclude(forest: Forest, tree: Tree, key: int) -> None:
    """Write the tree's action, policy and action values."""
    root = forest.nodes[tree.root]
    edges = edges_of(forest, root)
    policy = forest.weights[: root.choices]
    if len(edges) == 1:
        best = 0
        policy[0] = 1.0
    elif forest.settings.selection == PUCT:
        best = _by_visits(edges, forest.settings.temperature, key)
        for index, edge in enumerate(edges):
            policy[index] = edge.visits / forest.settings.sims
    else:
        best = _best_with(forest, tree, _most_visits(edges))
        policy = _improved_policy(forest, root)
    tree.action = edges[best].action
    for action in range(len(tree.policy)):
        tree.policy[action] = 0.0
        tree.action_values[action] = math.nan
    for index, edge in enumerate(edges):
        tree.policy[edge.action] = policy[index]
        if edge.visits:
            tree.action_values[edge.action] = edge.total / edge.visits


@jit
def _tally(edges: Array[Edge]) -> tuple[int, float]:
    visits = 0
    total = 0.0
    for edge in edges:
        visits = visits + edge.visits
        total = total + edge.total
    return visits, total


@jit
def _most_visits(edges: Array[Edge]) -> int:
    most = 0
    for edge in edges:
        most = max(most, edge.visits)
    return most


@jit
def _by_puct(edges: Array[Edge], value: float, c: float) -> int:
    """An untried choice is taken to be worth its node's mean. The evaluation counts as a visit."""
    visits, total = _tally(edges)
    mean = (value + total) / (1 + visits)
    exploration = c * math.sqrt(1 + visits)
    best = 0
    best_bound = -math.inf
    for index, edge in enumerate(edges):
        q = edge.total / edge.visits if edge.visits else mean
        bound = q + exploration * edge.prior / (1 + edge.visits)
        if bound > best_bound:
            best = index
            best_bound = bound
    return best


@jit
def _by_visits(edges: Array[Edge], temperature: float, key: int) -> int:
    """A draw in proportion to visits ** (1 / temperature). Among equals, the most valuable."""
    best = 0
    best_rank = (-math.inf, -math.inf)
    for index, edge in enumerate(edges):
        if edge.visits:
            rank = (math.log(edge.visits) + temperature * gumbel(derive(key, index)), edge.total)
            if rank > best_rank:
                best = index
                best_rank = rank
    return best


@jit
def visits_due(considered: int, sims: int, simulation: int) -> int:
    """Sequential halving: how many visits the choices have had that this simulation picks among."""
    if considered == 1:
        return simulation
    phases = 1
    visits = 0
    while 1 << phases < considered:
        phases += 1
    while True:
        rounds = max(sims // (phases * considered), 1)
        if simulation < rounds * considered:
            return visits + simulation // considered
        simulation = simulation - rounds * considered
        visits = visits + rounds
        considered = max(considered // 2, 2)


@jit
def _best_with(forest: Forest, tree: Tree, visits: int) -> int:
    """Of the root's choices with this many visits, the highest in Gumbel + logit + σ(Q)."""
    edges = edges_of(forest, forest.nodes[tree.root])
    scale = _sigma(forest, edges) / visits if visits else 0.0  # untried ones share one Q
    best = 0
    best_score = -math.inf
    for index, edge in enumerate(edges):
        score = tree.gumbel_logits[index] + scale * edge.total
        if edge.visits == visits and score > best_score:
            best = index
            best_score = score
    return best


@jit
def _sigma(forest: Forest, edges: Array[Edge]) -> float:
    """The logits that a unit of value is worth."""
    return (VISIT_OFFSET + _most_visits(edges)) * forest.settings.value_scale


@jit
def _improved_policy(forest: Forest, node: Node) -> Array[float]:
    """softmax(logit + σ(Q)), where the paper's mixed value completes Q for an untried choice."""
    edges = edges_of(forest, node)
    policy = forest.weights[: node.choices]
    visits = 0
    tried = 0.0
    expected = 0.0
    highest = -math.inf
    for index, edge in enumerate(edges):
        if edge.visits:
            q = policy[index] = edge.total / edge.visits
            visits = visits + edge.visits
            highest = max(highest, q)
            tried = tried + edge.prior
            expected = expected + edge.prior * q
    mixed = (node.value + visits * expected / tried) / (1 + visits) if visits else node.value
    for index, edge in enumerate(edges):
        if not edge.visits:
            policy[index] = mixed
            highest = max(highest, mixed)
    sigma = _sigma(forest, edges)
    untried = math.exp(sigma * min(mixed - highest, 0.0))
    for index, edge in enumerate(edges):
        gain = math.exp(sigma * (policy[index] - highest)) if edge.visits else untried
        policy[index] = edge.prior * gain
    normalise(policy)
    return policy


@jit
def _most_lacking(edges: Array[Edge], policy: Array[float], visits: int) -> int:
    """The choice whose share of the visits falls furthest short of `policy`."""
    best = 0
    best_lack = -math.inf
    for index, edge in enumerate(edges):
        lack = policy[index] * (1 + visits) - edge.visits
        if lack > best_lack:
            best = index
            best_lack = lack
    return best
