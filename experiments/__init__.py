"""Batch runs and their store, training, and the analyses of the balance lab."""

import lazy_loader

from experiments.clashes import naming_clash as _naming_clash

# The names of __init__.pyi, each imported on first use so that the command line starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = _naming_clash()(__getattr__)
