"""Batch runs, their store, and balance studies."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.fairness import Balance, balance
    from experiments.run import Run, load_run
    from experiments.simulation import simulate

__all__ = ["Balance", "Run", "balance", "load_run", "simulate"]

_MODULES = {
    "Balance": "fairness",
    "balance": "fairness",
    "Run": "run",
    "load_run": "run",
    "simulate": "simulation",
}


def __getattr__(name: str) -> Any:
    # On first use, so that the command line starts without pandas.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
