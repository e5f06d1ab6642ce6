"""Batch runs and their store, training, and the analyses of the balance lab."""

import sys
from types import ModuleType

import lazy_loader

from experiments.clashes import naming_clash as _naming_clash

# The names of __init__.pyi, each imported on first use so that the command line starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = _naming_clash()(__getattr__)

# Pickles from version 0.1.0 look for these classes in the modules on the left.
for _old, _new in {
    "manifest": {"store.manifest": ["AgentRecord", "Manifest", "SampleLayout"]},
    "parts": {"store.parts": ["Part"]},
    "replay": {"results.replay": ["Replay"]},
    "run": {"results.run": ["Run"]},
    "selfplay_data": {"learning.selfplay": ["SelfPlay"]},
}.items():
    _alias = sys.modules[f"{__name__}.{_old}"] = ModuleType(f"{__name__}.{_old}")
    _alias.__getattr__ = lazy_loader.attach(__name__, submod_attrs=_new)[0]
