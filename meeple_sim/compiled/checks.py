"""Bounds checks. A kernel has them throughout, in every helper that it calls, or has none.

So an index that users' code passes to a helper of ours is checked too. A failed check, and each
call that its error then leaves, reports to `faults`. Nothing is paid for that until one fails.
"""

import ctypes
import operator
from collections.abc import Sequence
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler, compiler_machinery, lowering, typed_passes

from meeple_sim.compiled import faults

_WORD = ir.IntType(64)
_NUMBERS = 3  # that `faults.note_fault` takes
_SHIFTS = (operator.lshift, operator.rshift, operator.ilshift, operator.irshift)

# By name, since cached code outlives an address.
_NOTES = {"meeple_note_fault": faults.note_fault, "meeple_note_caller": faults.note_caller}
for _name, _note in _NOTES.items():
    llvm.add_symbol(_name, ctypes.cast(_note, ctypes.c_void_p).value)


def check(context: Any, builder: Any, failed: Any, message: str, *numbers: Any) -> None:
    """In a checked kernel, raise if `failed`. `message` has a ``{}`` for each of the `numbers`."""
    if isinstance(builder, _CheckedBuilder):
        with cgutils.if_unlikely(builder, failed):
            builder.note("meeple_note_fault", *numbers, *[_WORD(0)] * (_NUMBERS - len(numbers)))
            context.call_conv.return_user_exc(builder, faults.FaultError, (message,))


def check_index(context: Any, builder: Any, index: Any, length: Any) -> None:
    outside = builder.icmp_unsigned(">=", index, length)  # as a negative one then is
    check(context, builder, outside, "index {} is out of bounds for {} items", index, length)


class _CheckedBuilder(ir.IRBuilder):
    site = 0  # of the line that is being lowered

    def note(self, name: str, *numbers: Any) -> None:
        arguments = [_WORD(self.site), *numbers]
        kind = ir.FunctionType(ir.VoidType(), [_WORD] * len(arguments))
        callee = cgutils.get_or_insert_function(self.module, kind, name)
        callee.attributes.add("cold")
        self.call(callee, arguments)

    def ret(self, status: Any) -> Any:
        if not isinstance(status, ir.Constant):  # it passes on a callee's error
            self.note("meeple_note_caller")
        return super().ret(status)


class _CheckedLower(lowering.Lower):
    """`lowering` checks our arrays. This adds the indices that Numba itself would let through."""

    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.builder = _CheckedBuilder(self.entry_block)
        self.call_helper = self.call_conv.init_call_helper(self.builder)

    def lower_inst(self, instruction: Any) -> None:
        self.builder.site = faults.site_of(self.func_ir.func_id.func, instruction.loc.line)
        super().lower_inst(instruction)

    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        if operation in _SHIFTS and isinstance(self.typeof(expression.rhs.name), types.Integer):
            bit = self._cast_var(expression.rhs, types.int64)
            outside = self.builder.icmp_unsigned(">=", bit, _WORD(_WORD.width))
            check(self.context, self.builder, outside, "bit {} is not from 0 to 63", bit)
        return super().lower_binop(result_type, expression, operation)

    def lower_getitem(
        self, result_type: Any, expression: Any, items: Any, index: Any, signature: Any
    ) -> Any:
        # In a constant tuple or NumPy array, a written -1 means the last. One worked out is a slip.
        if expression.op == "getitem":
            for place, length in zip(self._places(index), self._lengths(items), strict=False):
                check_index(self.context, self.builder, place, length)
        return super().lower_getitem(result_type, expression, items, index, signature)

    def _lengths(self, items: Any) -> Sequence[Any]:
        kind = self.typeof(items.name)
        if isinstance(kind, types.Array):
            array = self.context.make_helper(self.builder, kind, self.loadvar(items.name))
            return list(cgutils.unpack_tuple(self.builder, array.shape))
        return [_WORD(len(kind))] if isinstance(kind, types.BaseTuple) else []

    def _places(self, index: Any) -> Sequence[Any]:
        """Its numbers, one for each axis; none if it holds anything else, such as a slice."""
        kind = self.typeof(index.name)
        value = self.loadvar(index.name)
        several = isinstance(kind, types.BaseTuple)
        kinds = list(kind) if several else [kind]
        if not all(isinstance(each, types.Integer) for each in kinds):
            return []
        values = cgutils.unpack_tuple(self.builder, value, len(kinds)) if several else [value]
        pairs = zip(values, kinds, strict=True)
        return [self.context.cast(self.builder, *pair, types.int64) for pair in pairs]


class _CheckedLowering(typed_passes.NativeLowering):
    _name = "meeple_checked_lowering"
    lowering_class = _CheckedLower


compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)(_CheckedLowering)


class Compiler(compiler.Compiler):
    """Adds the checks under Numba's ``boundscheck`` flag."""

    def define_pipelines(self) -> Any:
        pipelines = super().define_pipelines()
        swapped = {typed_passes.NativeLowering: _CheckedLowering}
        if self.state.flags.boundscheck:
            for pipeline in pipelines:
                pipeline.passes = [(swapped.get(kind, kind), why) for kind, why in pipeline.passes]
                pipeline.finalize()
        return pipelines
