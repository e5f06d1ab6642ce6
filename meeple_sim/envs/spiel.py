"""Where stored pickles look for OpenSpiel's games and states."""

from meeple_sim.envs.openspiel import _load as _load
from meeple_sim.envs.openspiel import _restore as _restore
