"""The memory of many searches, each of which holds a tree for every seat.

A node is an information set: all that its seat has chosen and seen since the root. So a network's
answer, which is asked for once, holds at every later visit, and no seat's choice can depend on a
move that was hidden from it. The open-loop tree of `mcts` has to ask again at each visit.
"""

from typing import Annotated, Any

from meeple_sim import Game
from meeple_sim.compiled import Bytes, bytes_of, dtype_of, new_array
from meeple_sim.engine import Engine, Standings
from meeple_sim.engine.contract import MAX_PLAYERS
from meeple_sim.kit import (
    Actions,
    Array,
    Bool,
    Float32,
    Int32,
    Record,
    UInt8,
    copy_into,
    derive,
    jit,
    view_as,
)

NONE = 0  # the first node and the first edge are never used
NO_ROW = -1
SELECTIONS = ("puct", "gumbel")
PUCT, GUMBEL = range(len(SELECTIONS))

_WORD_BYTES = 8
_FLOAT_BYTES = 4
_FIRST_NODES = 2**16  # at most; there is room for more as they come
_USUAL_CHOICES = 8


class Settings(Record):
    sims: int
    selection: int
    c: float
    alpha: float
    considered: int
    value_scale: float
    noise: float
    temperature: float
    # What a finished game is worth.
    per_win: float
    per_point: float


class Edge(Record):
    """A choice at a node."""

    total: float  # of the values backed up, for the seat that chose it
    prior: Float32
    visits: Int32
    action: Int32
    parent: Int32  # that seat's choice before
    child: Annotated[Array[Int32], 1]  # one of the nodes where it chose next; see `link_to`


class Node(Record):
    fingerprint: int
    forks: Annotated[Array[Int32], 2]  # to the other nodes under the same edge
    first_edge: Int32
    choices: Int32
    value: Float32  # as evaluated, for its own seat


class Tree(Record):
    """The search of one state."""

    state: Bytes  # the truth, which is read only to draw a world from it
    seat: int
    key: int
    banned: Array[Bool]  # by action, at the root
    growing: bool
    origins: int  # the first of an edge for each seat, under which its tree hangs
    root: int
    gumbel_logits: Array[Float32]  # by edge of the root

    # The simulation in progress.
    world: Bytes
    rng_key: int
    mover: int
    fingerprint: int  # of what the mover knows
    row: int  # of the batch, while it waits for an answer
    asked: int  # how often it has waited
    trails: Annotated[Array[Int32], MAX_PLAYERS]  # each seat's latest edge
    off_tree: int  # a bit for each seat that has played past its last node

    # The result.
    action: int
    policy: Array[Float32]
    action_values: Array[Float32]
    value: Annotated[Array[Float32], MAX_PLAYERS]


class Forest(Record):
    engine: Engine
    settings: Settings
    secrets: bool  # the seats may know different things
    actions: int
    state_size: int

    trees: Array[Tree]
    growing: int
    nodes: Array[Node]
    edges: Array[Edge]
    node_count: int
    edge_count: int

    # A stretch for each tree.
    states: Bytes
    worlds: Bytes
    bans: Array[Bool]
    gumbel_logits: Array[Float32]
    policies: Array[Float32]
    action_values: Array[Float32]

    # A row for each leaf of the batch.
    observations: Array[Float32]
    masks: Array[Bool]
    priors: Array[Float32]
    values: Array[Float32]

    # Scratch space.
    buffer: Actions
    weights: Array[float]
    standings: Standings
    seen: Array[Float32]
    seen_bytes: Bytes  # the same memory


class Word(Record):
    bits: int


_NODE_BYTES = dtype_of(Node).itemsize
_EDGE_BYTES = dtype_of(Edge).itemsize


def new_forest(game: Game, settings: Settings, trees: int) -> Forest:
    cells = trees * game.num_actions
    world_size = game.state_size + -game.state_size % _WORD_BYTES
    nodes = min(trees * (settings.sims + 2) + 1, _FIRST_NODES)
    seen = new_array(Float32, game.observation_size + game.observation_size % 2)  # whole words
    return Forest(
        engine=game.engine,
        settings=settings,
        secrets=game.definition.determinize is not None,
        actions=game.num_actions,
        state_size=world_size,
        trees=new_array(Tree, trees),
        nodes=new_array(Node, nodes),
        edges=new_array(Edge, nodes * _USUAL_CHOICES),
        node_count=1,
        edge_count=1,
        states=new_array(UInt8, trees * world_size),
        worlds=new_array(UInt8, trees * world_size),
        bans=new_array(Bool, cells),
        gumbel_logits=new_array(Float32, cells),
        policies=new_array(Float32, cells),
        action_values=new_array(Float32, cells),
        observations=new_array(Float32, trees * game.observation_size),
        masks=new_array(Bool, cells),
        priors=new_array(Float32, cells),
        values=new_array(Float32, trees * game.players),
        buffer=game.new_action_buffer(),
        weights=new_array(float, game.num_actions),
        standings=game.new_standings(),
        seen=seen,
        seen_bytes=bytes_of(seen),
    )


def bytes_beside_trees(game: Game, trees: int) -> int:
    """What `new_forest` takes for all but its nodes and edges."""
    floats = game.observation_size + game.players + 4 * game.num_actions
    flags = 2 * game.num_actions
    each = dtype_of(Tree).itemsize + 2 * game.state_size + _FLOAT_BYTES * floats + flags
    return trees * each


def tree_bytes(nodes: int, edges: int) -> int:
    """Twice their size, since they are copied as they grow."""
    return 2 * (nodes * _NODE_BYTES + edges * _EDGE_BYTES)


def usual_tree_bytes(game: Game, trees: int, sims: int) -> int:
    """An estimate, from a node for each simulation."""
    nodes = trees * (sims + 1)
    return tree_bytes(nodes, nodes * min(game.num_actions, _USUAL_CHOICES))


def make_room(forest: Forest, nodes: int, edges: int) -> None:
    """For this many more of each. A kernel cannot allocate."""
    if (wanted := forest.node_count + nodes) > len(forest.nodes):
        forest.nodes = _enlarged(forest.nodes[: forest.node_count], Node, wanted)
    if (wanted := forest.edge_count + edges) > len(forest.edges):
        forest.edges = _enlarged(forest.edges[: forest.edge_count], Edge, wanted)


def _enlarged(used: Array[Any], element: type[Record], wanted: int) -> Array[Any]:
    larger = new_array(element, 2 * wanted)
    copy_into(larger, used)
    return larger


@jit
def row_of(cells: Array[Any], row: int, width: int) -> Array[Any]:
    return cells[row * width : (row + 1) * width]


@jit
def lay_out(forest: Forest, index: int) -> Tree:
    """Give a tree its stretches of the forest's memory."""
    tree = forest.trees[index]
    tree.state = row_of(forest.states, index, forest.state_size)
    tree.world = row_of(forest.worlds, index, forest.state_size)
    tree.banned = row_of(forest.bans, index, forest.actions)
    tree.gumbel_logits = row_of(forest.gumbel_logits, index, forest.actions)
    tree.policy = row_of(forest.policies, index, forest.actions)
    tree.action_values = row_of(forest.action_values, index, forest.actions)
    return tree


@jit
def plant(tree: Tree, seat: int, key: int) -> None:
    """Start a search of the tree's state."""
    tree.seat = seat
    tree.key = key
    tree.growing = True
    tree.origins = NONE
    tree.root = NONE
    tree.row = NO_ROW


@jit
def add_edge(forest: Forest, parent: int, action: int, prior: float) -> None:
    edge = forest.edges[forest.edge_count]
    edge.total = 0.0
    edge.visits = 0
    edge.child[0] = NONE
    edge.parent = parent
    edge.action = action
    edge.prior = prior
    forest.edge_count += 1


@jit
def edges_of(forest: Forest, node: Node) -> Array[Edge]:
    return forest.edges[node.first_edge : node.first_edge + node.choices]


@jit
def link_to(forest: Forest, edge: int, fingerprint: int) -> Array[Int32]:
    """Item 0 is the node under `edge` with this fingerprint, or NONE in the place for it.

    Chance can put a node there for every visit, so they form a digital search tree.
    """
    link = forest.edges[edge].child
    bits = fingerprint
    while link[0] != NONE and forest.nodes[link[0]].fingerprint != fingerprint:
        link = forest.nodes[link[0]].forks[bits & 1 :]
        bits = bits >> 1
    return link


@jit
def digest(memory: Bytes) -> int:
    """64 bits that tell these words from any others."""
    bits = 0
    for word in range(len(memory) // _WORD_BYTES):
        bits ^= derive(view_as(memory[word * _WORD_BYTES :], Word).bits, word)
    return bits


@jit
def back_up(forest: Forest, index: int, value: float) -> None:
    """Credit one seat's choices, from this edge up to its origin, with that seat's value."""
    while index != NONE:
        edge = forest.edges[index]
        edge.visits += 1
        edge.total += value
        index = edge.parent
