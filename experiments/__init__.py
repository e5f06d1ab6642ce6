"""Batch runs and their store, training, and the analyses of the balance lab."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.lab.ablate import ablate
    from experiments.lab.balance import Balance, balance, balance_by_players
    from experiments.lab.compare import compare
    from experiments.lab.ladder import ladder
    from experiments.lab.tournament import tournament
    from experiments.lab.tuning import Tuning, sweep, tune
    from experiments.learning.selfplay import SelfPlay, load_selfplay, selfplay
    from experiments.learning.train import Training, train
    from experiments.results.report import Report
    from experiments.results.run import Run, load_run
    from experiments.results.simulate import simulate

_NAMES = {
    "lab.ablate": ["ablate"],
    "lab.compare": ["compare"],
    "lab.balance": ["Balance", "balance", "balance_by_players"],
    "results.report": ["Report"],
    "results.run": ["Run", "load_run"],
    "learning.selfplay": ["SelfPlay", "load_selfplay", "selfplay"],
    "results.simulate": ["simulate"],
    "lab.ladder": ["ladder"],
    "lab.tuning": ["Tuning", "sweep", "tune"],
    "lab.tournament": ["tournament"],
    "learning.train": ["Training", "train"],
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
