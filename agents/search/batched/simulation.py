"""Simulations that stop at a leaf until its batch has been evaluated, and then go on."""

from agents.search.batched.forest import (
    NO_ROW,
    NONE,
    Forest,
    Tree,
    add_edge,
    back_up,
    digest,
    link_to,
    row_of,
)
from agents.search.batched.noise import draw, normalise
from agents.search.batched.selection import conclude, explore_root, select
from meeple_sim import engine
from meeple_sim.compiled import kernel
from meeple_sim.kit import (
    Actions,
    Array,
    copy_into,
    derive,
    fill,
    has_bit,
    including,
    jit,
    lowest_bit,
    offer,
    shuffle,
)

_NO_ACTION = -1
_LEAST_PRIOR = 1e-30  # so that it has a logarithm, and a row of zeros is uniform
_SIMULATIONS_AT_ONCE = 64  # that end the game. Python sees Ctrl-C only between calls.
_NOISE, _CHOICE, _SIMULATIONS = range(3)
_SECRETS, _CHANCE, _ORDER, _DRAW = range(4)


@kernel
def advance(forest: Forest) -> int:
    """Take in the last batch's answers, and return how many rows the next has.

    A tree takes at most one node and its edges, or else an origin for each seat.
    """
    rows = forest.growing = 0
    for tree in forest.trees:
        if tree.growing and _reach_leaf(forest, tree):
            tree.row = rows
            rows = rows + 1
            size = forest.engine.observation_size
            observation = row_of(forest.observations, tree.row, size)
            engine.observe(forest.engine, tree.world, tree.mover, observation)
            write_mask(forest, tree.row, _choices(forest, tree))
        forest.growing += tree.growing
    return rows


@jit
def write_mask(forest: Forest, row: int, choices: Actions) -> None:
    mask = row_of(forest.masks, row, forest.actions)
    fill(mask, False)
    for action in choices:
        mask[action] = True


@jit
def _reach_leaf(forest: Forest, tree: Tree) -> bool:
    """Whether the tree now waits for an evaluation."""
    if tree.origins == NONE:
        tree.origins = forest.edge_count
        for _ in range(forest.engine.players):
            add_edge(forest, NONE, _NO_ACTION, 1.0)
        _begin(forest, tree)
        return True
    action = _NO_ACTION if tree.row == NO_ROW else _take_answer(forest, tree)
    tree.row = NO_ROW
    for _ in range(_SIMULATIONS_AT_ONCE):
        if action == _NO_ACTION:
            is_forced = forest.nodes[tree.root].choices == 1
            if is_forced or forest.edges[tree.origins].visits > forest.settings.sims:
                _finish(forest, tree)
                return False
            _begin(forest, tree)
        if _descend(forest, tree, action):
            return True
        _back_up_result(forest, tree)
        action = _NO_ACTION
    return False


@jit
def _begin(forest: Forest, tree: Tree) -> None:
    """The true state goes no further than this: all that follows sees a sample."""
    tree.rng_key = derive(derive(tree.key, _SIMULATIONS), forest.edges[tree.origins].visits)
    copy_into(tree.world, tree.state)
    engine.determinize(forest.engine, tree.world, tree.seat, derive(tree.rng_key, _SECRETS))
    tree.mover = tree.seat
    tree.off_tree = 0
    tree.asked = 0
    for seat in range(forest.engine.players):
        tree.trails[seat] = tree.origins + seat


@jit
def _descend(forest: Forest, tree: Tree, action: int) -> bool:
    """Play on, from the root if there is no action. True at a leaf, and False at the game's end."""
    node = tree.root if action == _NO_ACTION else NONE
    chance = derive(tree.rng_key, _CHANCE)
    while True:
        if node != NONE:
            edge = tree.trails[tree.mover] = select(forest, tree, node)
            action = forest.edges[edge].action
        movers = engine.apply(forest.engine, tree.world, tree.mover, action, chance)
        if movers == 0:
            return False
        tree.mover = tree.seat if has_bit(movers, tree.seat) else lowest_bit(movers)
        choices = engine.legal_actions(forest.engine, tree.world, tree.mover, forest.buffer)
        node = NONE
        action = choices[0]
        if len(choices) > 1:  # a forced move needs no node
            if has_bit(tree.off_tree, tree.mover):
                return True
            tree.fingerprint = _fingerprint(forest, tree, choices)
            node = link_to(forest, tree.trails[tree.mover], tree.fingerprint)[0]
            if node == NONE:
                return True


@jit
def _fingerprint(forest: Forest, tree: Tree, choices: Actions) -> int:
    """Of all that the mover knows."""
    if not forest.secrets:
        return digest(tree.world)
    engine.observe(forest.engine, tree.world, tree.mover, forest.seen)
    bits = digest(forest.seen_bytes)
    for action in choices:
        bits ^= derive(action, -1)
    return bits


@jit
def _choices(forest: Forest, tree: Tree) -> Actions:
    choices = engine.legal_actions(forest.engine, tree.world, tree.mover, forest.buffer)
    if tree.root != NONE:
        return choices
    count = 0
    for action in choices:
        count = offer(choices, count, action, not tree.banned[action])
    return choices[:count]


@jit
def _take_answer(forest: Forest, tree: Tree) -> int:
    """Add the leaf's node. Then end the simulation, or return the action with which it goes on."""
    players = forest.engine.players
    mover = tree.mover
    answer = forest.priors[tree.row * forest.actions :]
    values = forest.values[tree.row * players :]
    choices = _choices(forest, tree)
    shuffle(
        choices, derive(derive(tree.rng_key, _ORDER), tree.asked)
    )  # so that ties fall at random
    priors = forest.weights[: len(choices)]
    for index, action in enumerate(choices):
        priors[index] = max(answer[action], _LEAST_PRIOR)
    normalise(priors)
    on_tree = not has_bit(tree.off_tree, mover)
    first_edge = forest.edge_count
    if on_tree:
        _add_node(forest, tree, choices, priors, values[0])
    if mover == tree.seat or not forest.secrets:
        for place in range(players):
            back_up(forest, tree.trails[(mover + place) % players], values[place])
        return _NO_ACTION
    # A rival cannot value what is hidden from it, such as the searcher's part of a simultaneous
    # turn. So it plays by its priors, and the value waits for the searcher's next choice.
    drawn = draw(priors, derive(derive(tree.rng_key, _DRAW), tree.asked))
    if on_tree:
        tree.trails[mover] = first_edge + drawn
    tree.off_tree = including(tree.off_tree, mover)
    tree.asked = tree.asked + 1
    return choices[drawn]


@jit
def _add_node(
    forest: Forest, tree: Tree, choices: Actions, priors: Array[float], value: float
) -> None:
    index = forest.node_count
    parent = tree.trails[tree.mover]
    node = forest.nodes[index]
    forest.node_count += 1
    node.fingerprint = tree.fingerprint
    node.value = value
    node.first_edge = forest.edge_count
    node.choices = len(choices)
    fill(node.forks, NONE)
    for place, action in enumerate(choices):
        add_edge(forest, parent, action, max(priors[place], _LEAST_PRIOR))
    if tree.root == NONE:
        tree.root = index
        explore_root(forest, tree, derive(tree.key, _NOISE))
    else:
        link_to(forest, parent, tree.fingerprint)[0] = index


@jit
def _back_up_result(forest: Forest, tree: Tree) -> None:
    """`BatchSearch.final_values` has the same sum, for arrays."""
    engine.standings(forest.engine, tree.world, forest.standings)
    seats = forest.standings.seats[: forest.engine.players]
    settings = forest.settings
    points = 0
    for standing in seats:
        points += standing.score
    for seat, standing in enumerate(seats):
        lead = standing.score - (points - standing.score) / max(len(seats) - 1, 1)
        value = settings.per_win * standing.win + settings.per_point * lead
        back_up(forest, tree.trails[seat], value)


@jit
def _finish(forest: Forest, tree: Tree) -> None:
    conclude(forest, tree, derive(tree.key, _CHOICE))
    for place in range(forest.engine.players):
        origin = forest.edges[tree.origins + (tree.seat + place) % forest.engine.players]
        tree.value[place] = origin.total / origin.visits
    tree.growing = False
