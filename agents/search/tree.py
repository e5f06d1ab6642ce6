"""An open-loop search tree: a node is a sequence of choices, whatever chance and secrets were."""

import math

from meeple_sim import Game
from meeple_sim.compiled import array_of, new_array
from meeple_sim.kit import Actions, Array, Bool, Float32, Int32, Record, jit

ROOT = 0
NO_NODE = 0  # the root is nobody's child or sibling

# Where priors come from: nowhere, the order in which a policy adds children, or a network.
UNINFORMED, BY_RANK, BY_NETWORK = range(3)


class Node(Record):
    value: float  # summed over visits, for the seat that chose it
    prior: Float32
    visits: Int32
    available: Int32  # how often it could have been chosen
    action: Int32
    seat: Int32
    parent: Int32
    first_child: Int32
    sibling: Int32


class Tree(Record):
    exploration: float
    priors: int
    probabilities: Array[Float32]  # by action, for the choice at hand
    logs: Array[float]  # of 1, 2 ..., for UCB1, whose bound is most of a small game's search
    nodes: Array[Node]
    size: int
    open: Array[Bool]  # by action: legal now, and with no node yet. All false between calls.
    buffer: Actions
    untried: Actions
    favourite: int  # the untried action with the highest prior


def new_tree(game: Game, sims: int, exploration: float, priors: int) -> Tree:
    """A simulation adds one node at most, so this is all the memory that a search takes."""
    counts = range(1, sims + 1) if priors == UNINFORMED else ()
    return Tree(
        exploration=exploration,
        priors=priors,
        probabilities=new_array(Float32, game.num_actions),
        logs=array_of(float, [math.log(count) for count in counts]),
        nodes=new_array(Node, sims + 1),
        open=new_array(Bool, game.num_actions),
        buffer=game.new_action_buffer(),
    )


@jit
def clear(tree: Tree) -> None:
    tree.size = 1
    tree.nodes[ROOT].first_child = NO_NODE


@jit
def add_child(tree: Tree, parent: int, seat: int, action: int, rank: int) -> int:
    """`rank` is how many other legal choices have a node already."""
    index = tree.size
    tree.size += 1
    node = tree.nodes[index]
    node.value = 0.0
    node.visits = 0
    node.available = 1
    node.prior = prior_of(rank)
    node.action = action
    node.seat = seat
    node.parent = parent
    node.first_child = NO_NODE
    node.sibling = tree.nodes[parent].first_child
    tree.nodes[parent].first_child = index
    return index


@jit
def prior_of(rank: int) -> float:
    """The weight of a policy's first, second ... preference. Over all ranks it adds up to 1."""
    return 1 / ((rank + 1) * (rank + 2))


@jit
def select(tree: Tree, parent: int, seat: int, choices: Actions) -> int:
    """The child to follow, or NO_NODE to add one for an action that is left in `tree.untried`."""
    for action in choices:
        tree.open[action] = True
    best = NO_NODE
    best_bound = -math.inf
    tried = 0
    visits = 0
    value = 0.0
    index = tree.nodes[parent].first_child
    while index != NO_NODE:
        node = tree.nodes[index]
        if node.seat == seat and tree.open[node.action]:
            tree.open[node.action] = False
            node.available += 1
            tried = tried + 1
            visits = visits + node.visits
            value = value + node.value
            bound = node.value / node.visits + tree.exploration * exploration_bonus(tree, node)
            if bound > best_bound:
                best = index
                best_bound = bound
        index = node.sibling
    count = 0
    for action in choices:
        tree.buffer[count] = action
        count += tree.open[action]
        tree.open[action] = False
    tree.untried = tree.buffer[:count]
    if count == 0:
        return best
    prior = prior_of(tried)
    if tree.priors == BY_NETWORK:
        prior = -1.0
        for action in tree.untried:
            if tree.probabilities[action] > prior:
                prior = tree.probabilities[action]
                tree.favourite = action
    if tree.priors != UNINFORMED and tried > 0:
        # The next preference is taken to be average, so a wide choice opens up only gradually.
        untried_bound = value / visits + tree.exploration * prior * math.sqrt(visits)
        return best if best_bound >= untried_bound else NO_NODE
    return NO_NODE


@jit
def exploration_bonus(tree: Tree, node: Node) -> float:
    """PUCT's if there are priors, else UCB1's."""
    if tree.priors == UNINFORMED:
        return math.sqrt(tree.logs[node.available - 1] / node.visits)
    prior = node.prior if tree.priors == BY_RANK else tree.probabilities[node.action]
    return prior * math.sqrt(node.available) / (1 + node.visits)


@jit
def back_up(tree: Tree, leaf: int, values: Array[float]) -> None:
    """Credit each choice on the way to `leaf` with the value of the seat that made it."""
    while leaf != ROOT:
        node = tree.nodes[leaf]
        node.visits += 1
        node.value += values[node.seat]
        leaf = node.parent


@jit
def most_visited(tree: Tree) -> int:
    """The action of the root's most visited child; among equals, of the most valuable."""
    best = index = tree.nodes[ROOT].first_child
    while index != NO_NODE:
        node = tree.nodes[index]
        leader = tree.nodes[best]
        if (node.visits, node.value) > (leader.visits, leader.value):
            best = index
        index = node.sibling
    return tree.nodes[best].action
