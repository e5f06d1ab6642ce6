"""Where we steer LLVM differently from Numba."""

import contextlib
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen, targetconfig

from meeple_sim.compiled.checks import Compiler

# For each option, our value and then LLVM's usual one. On x86 it turns conditional moves into
# branches and `a & b` into two, which a random game mispredicts; and our loops are too short to
# gain from unrolling. Only an option with a default can be put back: `unroll-runtime` has none.
_X86_OPTIONS = {
    "x86-cmov-converter": ("false", "true"),
    "x86-br-merging-base-cost": ("100", "2"),
    "unroll-max-count": ("1", str(2**32 - 1)),
}


@contextlib.contextmanager
def avoiding_branches() -> Iterator[None]:
    """The options are the whole process's, so they are put back for other users of Numba."""
    options = _X86_OPTIONS if llvm.get_process_triple().startswith("x86") else {}
    for name, (ours, _) in options.items():
        llvm.set_option("", f"-{name}={ours}")
    try:
        yield
    finally:
        for name, (_, usual) in options.items():
            llvm.set_option("", f"-{name}={usual}")


class _HelperLibrary(codegen.JITCodeLibrary):
    """Code that is only ever inlined, so it is simplified once and never assembled by itself.

    Its loops are vectorised later, in the kernel, where their lengths may be known.
    """

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager(loop_vectorize=False)
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalized = True


class HelperCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        # As checked as its caller. Numba compiles a helper anew for callers with other flags.
        self.state.flags.boundscheck = targetconfig.ConfigStack().top().boundscheck
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        # Numba files a function under its way in from Python, which may be any unique built-in.
        self.state.targetctx.get_executable = lambda *_: object().__sizeof__
        return super().compile_extra(function)
