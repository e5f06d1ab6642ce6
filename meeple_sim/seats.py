"""Where stored pickles look for `Agent`."""

from meeple_sim.agent.seats import Agent as Agent
