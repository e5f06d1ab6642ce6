"""What the search thinks of each move, for a person to read."""

from dataclasses import dataclass

from agents.search.mcts import Search
from agents.search.tree import NO_NODE, ROOT
from meeple_sim import State
from meeple_sim.agent.seats import make_agent
from meeple_sim.compiled import view_as


@dataclass(frozen=True)
class Hint:
    action: int
    effort: float  # its share of the simulations
    value: float  # in [0, 1]: the chance to win, blended with the margin


def hints(state: State, seat: int, sims: int, seed: int) -> list[Hint]:
    """The moves that a search tried, best first; none if the move is forced."""
    agent = make_agent(f"mcts:sims={sims}", state.game, seed)
    agent.act(state, seat)
    nodes = view_as(agent.chooser.memory, Search).tree.nodes
    found, index = [], nodes[ROOT].first_child
    while index != NO_NODE:
        node = nodes[index]
        found.append(Hint(node.action, node.visits / sims, node.value / node.visits))
        index = node.sibling
    return sorted(found, key=lambda hint: (hint.effort, hint.value), reverse=True)
