"""Batch runs and their store, training, and the analyses of the balance lab."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.ablation import ablate
    from experiments.comparison import compare
    from experiments.fairness import Balance, balance, balance_by_players
    from experiments.reports import Report
    from experiments.run import Run, load_run
    from experiments.selfplay_data import SelfPlay, load_selfplay, selfplay
    from experiments.simulation import simulate
    from experiments.skill import ladder
    from experiments.sweeps import Tuning, sweep, tune
    from experiments.tournaments import tournament
    from experiments.training import Training, train

_NAMES = {
    "ablation": ["ablate"],
    "comparison": ["compare"],
    "fairness": ["Balance", "balance", "balance_by_players"],
    "reports": ["Report"],
    "run": ["Run", "load_run"],
    "selfplay_data": ["SelfPlay", "load_selfplay", "selfplay"],
    "simulation": ["simulate"],
    "skill": ["ladder"],
    "sweeps": ["Tuning", "sweep", "tune"],
    "tournaments": ["tournament"],
    "training": ["Training", "train"],
}

__all__ = [
    "Balance",
    "Report",
    "Run",
    "SelfPlay",
    "Training",
    "Tuning",
    "ablate",
    "balance",
    "balance_by_players",
    "compare",
    "ladder",
    "load_run",
    "load_selfplay",
    "selfplay",
    "simulate",
    "sweep",
    "tournament",
    "train",
    "tune",
]


def __getattr__(name: str) -> Any:
    # On first use, so that the command line starts without pandas.
    for module, names in _NAMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
