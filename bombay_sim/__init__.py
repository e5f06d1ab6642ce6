"""Bombay, by Cyril Demaegd (Ystari, 2009). Load it with ``meeple_sim.load_game("bombay")``."""

from meeple_sim.envs import register_gymnasium

register_gymnasium("Bombay-v0", "bombay", edition=1)
