"""Turns a function into machine code, through the cache."""

import functools
import hashlib
import inspect
import logging
import pickle
import re
import sys
import typing
from collections.abc import Callable
from types import FunctionType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import compiler, compiler_lock, registry, serialize

from meeple_sim import cache
from meeple_sim.compiled import faults, intrinsics  # noqa: F401  (importing registers them)
from meeple_sim.compiled.checks import Compiler
from meeple_sim.compiled.diagnosis import explain
from meeple_sim.compiled.fingerprint import Fingerprint
from meeple_sim.compiled.lowering import type_of
from meeple_sim.compiled.optimiser import HelperCompiler, avoiding_branches
from meeple_sim.compiled.records import shape_of
from meeple_sim.errors import StaleCodeError

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL_OPTIONS = {**_OPTIONS, "nogil": True, "pipeline_class": Compiler}
_HELPER_OPTIONS = {**_OPTIONS, "forceinline": True, "pipeline_class": HelperCompiler}
_SETTINGS = ("BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "SLP_VECTORIZE")
_log = logging.getLogger("meeple_sim")

# Each helper that Numba has been given, and its digest at that time.
_registered: dict[FunctionType, str] = {}
# Machine code must outlive every record that holds its address.
_loaded: dict[str, Any] = {}


def load_or_compile(function: Any, owner: str, checked: bool) -> tuple[Callable[..., int], int]:
    """The compiled function as Python calls it, and its address for other kernels."""
    hints = typing.get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    signature = numba.int64(*(type_of(shape_of(hints[name])) for name in parameters))
    fingerprint = Fingerprint(function)
    checked = checked or bool(numba.config.BOUNDSCHECK)
    with compiler_lock.global_compiler_lock:
        tags = [faults.enrol(*each) for each in fingerprint.functions.items()] if checked else []
        context = registry.cpu_target.target_context
        key = (fingerprint.digest, tags, str(signature), _environment(context))
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        # Closures share a qualified name, and machine code is linked by name.
        name = re.sub(r"\W", "_", f"{owner}_{function.__name__}_{digest}", flags=re.ASCII)
        if fingerprint.opaque:
            name += f"_{len(_loaded)}"
        if name not in _loaded:
            if payload := None if fingerprint.opaque else cache.load(name):
                _loaded[name] = compiler.CompileResult._rebuild(context, *pickle.loads(payload))
            else:
                _announce(owner)
                _loaded[name] = _compile(function, name, signature, fingerprint, checked)
                for opaque in fingerprint.opaque[:1]:
                    _log.warning("Not caching %s: %s is not marked @jit.", owner, opaque)
        result = _loaded[name]
        address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    return result.entry_point, address


def _environment(context: Any) -> tuple[object, ...]:
    versions = (sys.version, np.__version__, numba.__version__, llvmlite.__version__)
    settings = [repr(getattr(numba.config, setting)) for setting in _SETTINGS]
    return versions, settings, context.codegen().magic_tuple()


@functools.cache
def _announce(owner: str) -> None:
    _log.warning("Compiling %s for this machine; later starts skip this.", owner)


def _compile(
    function: Any, name: str, signature: Any, fingerprint: Fingerprint, checked: bool
) -> Any:
    for helper, digest in fingerprint.functions.items():
        if helper is function:
            continue
        if helper not in _registered:
            _registered[helper] = digest
            numba.extending.register_jitable(**_HELPER_OPTIONS)(helper)
        elif _registered[helper] != digest:
            raise StaleCodeError(
                f"something that {helper.__qualname__} uses changed after it was compiled; "
                "define it again or restart Python"
            )
    renamed = FunctionType(
        function.__code__, function.__globals__, name, None, function.__closure__
    )
    renamed.__qualname__ = name
    faults.enrol(renamed, fingerprint.functions[function])
    try:
        with avoiding_branches():
            dispatcher = numba.njit(signature, boundscheck=checked, **_KERNEL_OPTIONS)(renamed)
    except Exception as error:  # not all that Numba raises over a user's code is its own
        if numba.config.DEVELOPER_MODE or isinstance(error, MemoryError | OSError):
            raise
        raise explain(function, error) from None
    result = dispatcher.overloads[signature.args]
    for environment in result._find_referenced_environments():  # for a `print` in a helper
        result.library.codegen.set_env(environment.env_name, environment)
    if not (fingerprint.opaque or result.library.has_dynamic_globals):
        cache.save(name, serialize.dumps(result._reduce()))
    return result
