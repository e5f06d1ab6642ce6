"""Leduc poker, as an example of a game with chance, secrets and negative scores."""

from meeple_sim.envs import register_gymnasium

register_gymnasium("Leduc-v0", "leduc", edition=1)
