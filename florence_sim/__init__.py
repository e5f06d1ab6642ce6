"""The Princes of Florence, by Wolfgang Kramer and Richard Ulrich (alea, 2000)."""

from meeple_sim.envs import register_gymnasium

register_gymnasium("Florence-v0", "florence", edition=1)
register_gymnasium("Florence-v1", "florence", edition=2)
register_gymnasium("Florence-v2", "florence", edition=3)
