"""Connect Four, as an example of a game that lives outside meeple-sim."""

from meeple_sim.envs import register_gymnasium

register_gymnasium("ConnectFour-v0", "connect_four", edition=1)
