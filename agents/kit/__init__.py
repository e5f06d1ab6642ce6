"""What a compiled agent of your own imports, beside `meeple_sim.kit`. See docs/own-agents.md.

The functions that take a `World` or a `Root` are its forward model, and are for kernels.
"""

from agents.kit.definition import CompiledAgent
from agents.kit.expert import ExpertOptions, expert_value
from agents.kit.model import (
    apply,
    copy,
    heuristic,
    is_over,
    lead,
    legal_actions,
    may_act,
    mover,
    observe,
    playout,
    rank,
    sample,
    score,
    stopped,
    weigh,
    win_share,
)
from agents.kit.records import Root, World, new_world
from meeple_sim.compiled import as_numpy, new_array
from meeple_sim.engine.chance import uniform

__all__ = [
    "CompiledAgent",
    "ExpertOptions",
    "Root",
    "World",
    "apply",
    "as_numpy",
    "copy",
    "expert_value",
    "heuristic",
    "is_over",
    "lead",
    "legal_actions",
    "may_act",
    "mover",
    "new_array",
    "new_world",
    "observe",
    "playout",
    "rank",
    "sample",
    "score",
    "stopped",
    "uniform",
    "weigh",
    "win_share",
]
