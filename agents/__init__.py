"""The agents that ship with meeple-sim. `make_agent` also finds those of other packages."""

from meeple_sim.agent.seats import make_agent

__all__ = ["make_agent"]
