"""Board games as compiled state transitions, for AI research and balance testing."""

from importlib.metadata import version

from meeple_sim.agent.analysis import Analysis
from meeple_sim.agent.player import Agent
from meeple_sim.agent.view import SeenMove, View
from meeple_sim.conformance import ConformanceError, check_game
from meeple_sim.errors import BoundsError, CompileError, IllegalActionError, MeepleError, RulesError
from meeple_sim.game import Game, load_game
from meeple_sim.registry import list_agents, list_games
from meeple_sim.state import State
from meeple_sim.states import States

__version__ = version("meeple-sim")

__all__ = [
    "Agent",
    "Analysis",
    "BoundsError",
    "CompileError",
    "ConformanceError",
    "Game",
    "IllegalActionError",
    "MeepleError",
    "RulesError",
    "SeenMove",
    "State",
    "States",
    "View",
    "check_game",
    "list_agents",
    "list_games",
    "load_game",
]
