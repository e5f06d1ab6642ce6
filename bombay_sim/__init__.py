"""Bombay, by Cyril Demaegd (Ystari, 2009). Load it with ``meeple_sim.load_game("bombay")``."""
