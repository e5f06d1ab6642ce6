"""What the strongest agent at hand thinks of each move, for a person to read."""

from dataclasses import dataclass

from agents.expert.agent import Expert
from agents.expert.panel import shipped_file
from agents.search.mcts import Search
from agents.search.tree import NO_NODE, ROOT
from meeple_sim import State
from meeple_sim.agent.seats import make_agent
from meeple_sim.compiled import view_as

EXPLORATION = 2.0  # more than in play, so that the runners-up are tried enough to be rated


@dataclass(frozen=True)
class Hint:
    action: int
    effort: float  # its share of the simulations
    win: float  # the chance that follows it


def hints(state: State, seat: int, sims: int, seed: int) -> list[Hint]:
    """The moves that a search tried, best first; none if the move is forced.

    The search is the expert's if the game ships one, and otherwise `mcts`.
    """
    expert = shipped_file(state.game).exists()
    spec = f"expert:sims={sims},c={EXPLORATION}" if expert else f"mcts:sims={sims}"
    agent = make_agent(spec, state.game, seed)
    agent.act(state, seat)
    memory = agent.chooser.memory
    search = view_as(view_as(memory, Expert).search if expert else memory, Search)
    nodes = []
    index = search.tree.nodes[ROOT].first_child
    while index != NO_NODE:
        nodes.append(search.tree.nodes[index])
        index = nodes[-1].sibling
    nodes.sort(key=lambda node: (node.visits, node.value), reverse=True)
    return [
        Hint(node.action, node.visits / sims, search.wins[node.action] / node.visits)
        for node in nodes
    ]
