"""An open-loop search tree: a node is a sequence of choices, whatever chance and secrets were."""

import math

from meeple_sim.compiled import Float64
from meeple_sim.kit import Actions, Array, Bool, Int32, Record, jit

ROOT = 0
NO_NODE = 0  # the root is nobody's child or sibling


class Node(Record):
    value: Float64  # summed over visits, for the seat that chose it
    visits: Int32
    available: Int32  # how often it could have been chosen
    action: Int32
    seat: Int32
    parent: Int32
    first_child: Int32
    sibling: Int32


class Tree(Record):
    nodes: Array[Node]
    size: int
    open: Array[Bool]  # by action: legal now, and with no node yet. All false between calls.
    untried: Actions


@jit
def clear(tree: Tree) -> None:
    tree.size = 1
    tree.nodes[ROOT].first_child = NO_NODE


@jit
def add_child(tree: Tree, parent: int, seat: int, action: int) -> int:
    index = tree.size
    tree.size += 1
    node = tree.nodes[index]
    node.value, node.visits, node.available = 0.0, 0, 1
    node.action, node.seat, node.parent = action, seat, parent
    node.first_child, node.sibling = NO_NODE, tree.nodes[parent].first_child
    tree.nodes[parent].first_child = index
    return index


@jit
def survey(
    tree: Tree, parent: int, seat: int, choices: Actions, exploration: float
) -> tuple[int, Actions]:
    """The legal child with the best upper confidence bound, and the choices with no node yet."""
    for action in choices:
        tree.open[action] = True
    best, best_bound = NO_NODE, -math.inf
    index = tree.nodes[parent].first_child
    while index != NO_NODE:
        node = tree.nodes[index]
        if node.seat == seat and tree.open[node.action]:
            tree.open[node.action] = False
            node.available += 1
            doubt = math.sqrt(math.log(node.available) / node.visits)
            bound = node.value / node.visits + exploration * doubt
            if bound > best_bound:
                best, best_bound = index, bound
        index = node.sibling
    count = 0
    for action in choices:
        tree.untried[count] = action
        count += tree.open[action]
        tree.open[action] = False
    return best, tree.untried[:count]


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
        node, leader = tree.nodes[index], tree.nodes[best]
        if (node.visits, node.value) > (leader.visits, leader.value):
            best = index
        index = node.sibling
    return tree.nodes[best].action
