"""The agents that ship with meeple-sim. `make_agent` also finds those of other packages."""

from agents.search.batched.search import BatchSearch, SearchResult
from meeple_sim.agent.player import make_agent

__all__ = ["BatchSearch", "SearchResult", "make_agent"]
