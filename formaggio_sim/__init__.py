"""Formaggio, by Matthew O'Malley and Ben Rosset (Road to Infamy)."""

from meeple_sim.envs import register_gymnasium

register_gymnasium("Formaggio-v0", "formaggio", edition=1)
register_gymnasium("Formaggio-v1", "formaggio", edition=2)
