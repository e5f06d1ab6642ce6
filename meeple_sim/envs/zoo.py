"""Where stored pickles look for the PettingZoo environments."""

from meeple_sim.envs.pettingzoo import GameAECEnv as GameAECEnv
from meeple_sim.envs.pettingzoo import GameParallelEnv as GameParallelEnv
