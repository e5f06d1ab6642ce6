"""A digest of everything that a function's machine code depends on.

It follows the code and constants in memory, which are what Numba compiles. A file's text or date
would miss a constant imported from elsewhere, a notebook cell, and an edit made after the import.
"""

import enum
import hashlib
import sys
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from meeple_sim.compiled.bytecode import global_values
from meeple_sim.compiled.helpers import is_jit
from meeple_sim.compiled.records import RecordClass

# Code from these is covered by their versions in the cache key.
_VERSIONED = ("numpy", "numba", *sys.stdlib_module_names)
_ONLY_MESSAGES = ("diagnosis", "references")
_OWN_FILES = (
    path for path in Path(__file__).parent.glob("*.py") if path.stem not in _ONLY_MESSAGES
)
# Read as text, so that a checkout's line endings do not count.
_OWN_SOURCE = hashlib.sha256(
    "".join(path.read_text("utf-8") for path in sorted(_OWN_FILES)).encode()
).hexdigest()
_LITERALS = (int, float, complex, str, bytes, range, np.generic, np.dtype, type(None), type(...))


class Fingerprint:
    """Digests a function and all that it reaches."""

    def __init__(self, function: Any) -> None:
        self.functions: dict[FunctionType, str] = {}
        self.opaque: list[str] = []  # what could change without the digest changing
        self.digest = self._function(function) + _OWN_SOURCE

    def _function(self, function: FunctionType) -> str:
        if function not in self.functions:
            self.functions[function] = "recursion"
            cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
            used = tuple(value for _, value in global_values(function))  # a builtin is in its names
            # Loading cached code imports each function's module, so a move must change the digest.
            own = (function.__module__, function.__code__, function.__defaults__)
            text = self._describe((*own, cells, used))
            self.functions[function] = hashlib.sha256(text.encode()).hexdigest()
        return self.functions[function]

    def _describe(self, value: Any) -> str:
        if is_jit(value):
            return self._function(value)
        if isinstance(value, CodeType):
            shape = (value.co_argcount, value.co_varnames, value.co_freevars, value.co_names)
            return self._describe((value.co_code, value.co_exceptiontable, value.co_consts, shape))
        if isinstance(value, enum.Enum):
            return f"{type(value).__name__}({self._describe(value.value)})"
        if isinstance(value, _LITERALS):
            return repr(value)
        if isinstance(value, tuple):
            return f"{getattr(value, '_fields', '')}({','.join(map(self._describe, value))})"
        if isinstance(value, slice):  # a constant since Python 3.14
            return f"slice{self._describe((value.start, value.stop, value.step))}"
        if isinstance(value, frozenset):
            return repr(sorted(map(self._describe, value)))
        if isinstance(value, enum.EnumMeta):
            return self._describe(tuple(value.__members__.items()))
        if isinstance(value, np.ndarray):
            return f"{value.dtype!r}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        if isinstance(value, RecordClass):
            return repr(vars(value)["__shape__"])
        return self._by_name(value)

    def _by_name(self, value: Any) -> str:
        module = "numpy" if isinstance(value, np.ufunc) else getattr(value, "__module__", None)
        name = f"{module}.{getattr(value, '__name__', type(value).__name__)}"
        versioned = name.partition(".")[0] in _VERSIONED or name.startswith("meeple_sim.compiled.")
        is_error = isinstance(value, type) and issubclass(value, Exception)
        if not (is_error or (versioned and hasattr(value, "__name__"))):
            self.opaque.append(name)
        return name
