"""Formaggio, by Matthew O'Malley and Ben Rosset (Road to Infamy)."""

from meeple_sim.envs import register_gymnasium

register_gymnasium("Formaggio-v0", "formaggio")
register_gymnasium("Formaggio-v1", "formaggio")
