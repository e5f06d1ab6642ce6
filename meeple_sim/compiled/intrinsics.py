"""The compiled twins of `primitives`, emitted straight into the calling function."""

import os
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from meeple_sim.compiled import callbacks, primitives
from meeple_sim.compiled.lowering import (
    BYTE,
    POINTER,
    WORD,
    ArrayType,
    RecordType,
    copy_items,
    make_array,
    parts,
    sliced,
    stored_type,
)
from meeple_sim.compiled.records import Float32, Int16, Int32, Int64, shape_of
from meeple_sim.compiled.shapes import Scalar

Emitter = Callable[[Any, Any, Any, Any], Any]
_INT = types.int64
_INTS = ArrayType(shape_of(Int64))
_INT16S = ArrayType(shape_of(Int16))
_INT32S = ArrayType(shape_of(Int32))
_FLOATS = ArrayType(shape_of(Float32))


def _twin(primitive: Callable[..., Any], typer: Callable[..., Any]) -> Callable[[Emitter], Emitter]:
    """Register an emitter. `typer` maps argument types to a signature, or to None to refuse."""

    @templates.infer_global(primitive)
    class Template(templates.AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            return None if kws else typer(*args)

    register: Callable[[Emitter], Emitter]
    register = extending.lower_builtin(primitive, types.VarArg(types.Any))
    return register


def _on_integers(*args: Any) -> Any:
    whole = all(isinstance(arg, types.Integer) for arg in args)
    return _INT(*[_INT] * len(args)) if whole else None


@_twin(primitives.derive, _on_integers)
def _derive(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    key, label = args
    bits = builder.add(key, builder.mul(builder.add(label, WORD(1)), WORD(primitives.GAMMA)))
    for shift, multiplier in primitives.MIX_ROUNDS:
        bits = builder.mul(builder.xor(bits, builder.lshr(bits, WORD(shift))), WORD(multiplier))
    return bits


@_twin(primitives.count_bits, _on_integers)
def _count_bits(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


@_twin(primitives.lowest_bit, _on_integers)
def _lowest_bit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.cttz(args[0], cgutils.false_bit)


def _stack(builder: Any, size: int) -> Any:
    words = ir.ArrayType(WORD, -(-size // 8))
    with builder.goto_entry_block():
        memory = builder.bitcast(builder.alloca(words), POINTER)
    cgutils.memset(builder, memory, WORD(size), BYTE(0))
    return memory


@_twin(primitives.local, lambda record: templates.signature(record.instance_type, record))
def _local(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _stack(builder, sig.return_type.shape.dtype.itemsize)


def _type_local_ints(length: Any) -> Any:
    return templates.signature(_INTS, length) if isinstance(length, types.IntegerLiteral) else None


@_twin(primitives.local_ints, _type_local_ints)
def _local_ints(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    length = sig.args[0].literal_value
    return make_array(builder, _stack(builder, length * _INTS.element.dtype.itemsize), WORD(length))


def _type_view_as(memory: Any, record: Any) -> Any:
    valid = isinstance(memory, ArrayType) and memory.element.dtype.itemsize == 1
    return templates.signature(record.instance_type, memory, record) if valid else None


@_twin(primitives.view_as, _type_view_as)
def _view_as(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    record: RecordType = sig.return_type
    size = WORD(record.shape.dtype.itemsize)
    return parts(builder, sliced(context, builder, sig.args[0].element, args[0], WORD(0), size))[0]


@_twin(primitives.cells, lambda record: ArrayType(record.shape.as_cells.element)(record))
def _cells(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return make_array(builder, args[0], WORD(sig.args[0].shape.as_cells.length))


def _type_copy_into(target: Any, source: Any) -> Any:
    alike = isinstance(target, ArrayType) and source == target
    return types.none(target, source) if alike else None


@_twin(primitives.copy_into, _type_copy_into)
def _copy_into(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    copy_items(context, builder, sig.args[0].element, *args)
    return context.get_dummy_value()


def _start_of(context: Any, builder: Any, typ: Any, array: Any, length: Any, item: Any) -> Any:
    """A pointer to the first `length` numbers of an array, as `item`s."""
    data, _ = parts(builder, sliced(context, builder, typ.element, array, WORD(0), length))
    return builder.bitcast(data, item.as_pointer())


def _in_every_lane(builder: Any, value: Any, lanes: int) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(value.type, lanes)(ir.Undefined), value, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, lanes)(None))


def _type_scale_stretch(*args: Any) -> Any:
    return types.none(*args) if args == (_INT16S, _FLOATS, types.float64) else None


@_twin(primitives.scale_stretch, _type_scale_stretch)
def _scale_stretch(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    lanes = primitives.STRETCH
    single = ir.FloatType()
    wholes = ir.VectorType(ir.IntType(16), lanes)
    floats = ir.VectorType(single, lanes)
    values = builder.load(
        _start_of(context, builder, _INT16S, args[0], WORD(lanes), wholes), align=1
    )
    values = builder.select(builder.icmp_signed("<", values, wholes(None)), wholes(None), values)
    scale, one = (
        _in_every_lane(builder, each, lanes)
        for each in (builder.fptrunc(args[2], single), single(1))
    )
    products = builder.fmul(builder.sitofp(values, floats), scale)
    clipped = builder.select(builder.fcmp_ordered("<", products, one), products, one)
    builder.store(
        clipped, _start_of(context, builder, _FLOATS, args[1], WORD(lanes), floats), align=1
    )
    return context.get_dummy_value()


def _type_mark_stretch(flags: Any, bits: Any) -> Any:
    return types.none(flags, _INT) if _type_lanes(flags) and _on_integers(bits) else None


@_twin(primitives.mark_stretch, _type_mark_stretch)
def _mark_stretch(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    typ = sig.args[0]
    lanes = primitives.STRETCH
    vector = ir.VectorType(stored_type(typ.element), lanes)
    lane = ir.IntType(lanes)
    target = _start_of(context, builder, typ, args[0], WORD(lanes), vector)
    chosen = builder.bitcast(builder.trunc(args[1], lane), ir.VectorType(ir.IntType(1), lanes))
    marked = builder.select(chosen, vector([1] * lanes), builder.load(target, align=1))
    builder.store(marked, target, align=1)
    return context.get_dummy_value()


@_twin(primitives.prefetch, lambda items: types.none(items))
def _prefetch(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    flag = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [POINTER, flag, flag, flag])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    to_read = flag(0)
    to_every_level = flag(3)
    as_data = flag(1)
    builder.call(hint, [parts(builder, args[0])[0], to_read, to_every_level, as_data])
    return context.get_dummy_value()


@_twin(primitives.yield_core, lambda: types.none())
def _yield_core(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    if os.name == "posix":  # elsewhere a spin is over at once, and its thread sleeps
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "sched_yield"), [])
    return context.get_dummy_value()


def _type_list_bits(items: Any, *numbers: Any) -> Any:
    return types.none(items, _INT, _INT) if items == _INT32S and _on_integers(*numbers) else None


@_twin(primitives.list_bits, _type_list_bits)
def _list_bits(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    items, base, byte = args
    lanes = primitives.BYTE_BITS
    lane = ir.IntType(32)
    vector = ir.VectorType(lane, lanes)
    row = ir.VectorType(BYTE, lanes)
    content = cgutils.make_bytearray(bytes(bit for bits in primitives.BIT_LISTS for bit in bits))
    lists = context.insert_unique_const(builder.module, "bit_lists", content)
    index = builder.and_(byte, WORD(len(primitives.BIT_LISTS) - 1))
    bits = builder.load(builder.gep(builder.bitcast(lists, row.as_pointer()), [index]), align=1)
    bases = _in_every_lane(builder, builder.trunc(base, lane), lanes)
    target = _start_of(context, builder, _INT32S, items, WORD(lanes), vector)
    builder.store(builder.add(builder.zext(bits, vector), bases), target, align=1)
    return context.get_dummy_value()


@_twin(primitives.dot, lambda *args: types.float64(*args) if args == (_FLOATS, _FLOATS) else None)
def _dot(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    single = ir.FloatType()
    length = parts(builder, args[0])[1]
    vector = ir.VectorType(single, primitives.VECTOR)
    lanes = WORD(primitives.VECTOR)
    starts = [_start_of(context, builder, _FLOATS, array, length, single) for array in args]

    def add_products(first: Any, start: Any, stop: Any, step: Any) -> Any:
        total = cgutils.alloca_once_value(builder, first)
        with cgutils.for_range_slice(builder, start, stop, step) as (index, _):
            product = builder.fmul(*(_load(builder, each, index, first.type) for each in starts))
            builder.store(builder.fadd(builder.load(total), product), total)
        return builder.load(total)

    whole = builder.and_(length, builder.neg(lanes))
    sums = add_products(vector(None), WORD(0), whole, lanes)
    while (half := sums.type.count // 2) > 0:
        places = ir.VectorType(ir.IntType(32), half)
        low, high = (places(list(range(first, first + half))) for first in (0, half))
        sums = builder.fadd(*(builder.shuffle_vector(sums, sums, part) for part in (low, high)))
    total = add_products(builder.extract_element(sums, WORD(0)), whole, length, WORD(1))
    return builder.fpext(total, ir.DoubleType())


def _load(builder: Any, start: Any, index: Any, typ: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(start, [index]), typ.as_pointer()), align=1)


def _type_add_rows(*args: Any) -> Any:
    taken = (_FLOATS, _FLOATS, _INT, _INT32S, _FLOATS)
    valid = tuple(map(types.unliteral, args[:-1])) == taken
    return types.none(*taken, args[-1]) if valid and hasattr(args[-1], "literal_value") else None


@_twin(primitives.add_rows, _type_add_rows)
def _add_rows(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    sums, matrix, stride, rows, levels, _ = args
    width = sig.args[-1].literal_value
    single = ir.FloatType()
    places, count = parts(builder, rows)
    vector = ir.VectorType(single, width)
    target = _start_of(context, builder, _FLOATS, sums, WORD(width), vector)
    total = cgutils.alloca_once_value(builder, builder.load(target, align=1))

    def read(array: Any, start: Any, typ: Any) -> Any:
        stop = builder.add(start, WORD(getattr(typ, "count", 1)))
        data, _ = parts(builder, sliced(context, builder, _FLOATS.element, array, start, stop))
        return _load(builder, data, WORD(0), typ)

    places = builder.bitcast(places, ir.IntType(32).as_pointer())
    with cgutils.for_range(builder, count) as loop:
        row = builder.sext(builder.load(builder.gep(places, [loop.index])), WORD)
        level = _in_every_lane(builder, read(levels, row, single), width)
        product = builder.fmul(read(matrix, builder.mul(row, stride), vector), level)
        builder.store(builder.fadd(builder.load(total), product), total)
    builder.store(builder.load(total), target, align=1)
    return context.get_dummy_value()


def _type_same(left: Any, right: Any) -> Any:
    return types.boolean(left, right) if isinstance(left, ArrayType) and left == right else None


@_twin(primitives.same, _type_same)
def _same(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    (left, length), (right, other) = (parts(builder, array) for array in args)
    alike = builder.icmp_signed("==", length, other)
    size = builder.mul(
        builder.select(alike, length, WORD(0)), WORD(sig.args[0].element.dtype.itemsize)
    )
    kind = ir.FunctionType(ir.IntType(32), [POINTER, POINTER, WORD])
    order = builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "memcmp"), [left, right, size]
    )
    return builder.and_(alike, cgutils.is_null(builder, order))


def _type_lanes(first: Any, *others: Any) -> Any:
    numbers = isinstance(first, ArrayType) and isinstance(first.element, Scalar)
    return _INT(first, *others) if numbers and all(each == first for each in others) else None


@_twin(primitives.nonzero, _type_lanes)
@_twin(primitives.unequal, _type_lanes)
def _unequal(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    typ = sig.args[0]
    lanes = primitives.LANES
    vector = ir.VectorType(stored_type(typ.element), lanes)
    starts = (_start_of(context, builder, typ, array, WORD(lanes), vector) for array in args)
    left, right, *_ = *(builder.load(start, align=1) for start in starts), vector(None)
    compare = builder.fcmp_unordered if typ.element.dtype.kind == "f" else builder.icmp_unsigned
    return builder.zext(builder.bitcast(compare("!=", left, right), ir.IntType(lanes)), WORD)


@_twin(primitives.call, lambda *args: _INT(*map(types.unliteral, args)))
def _call(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    # Numba's own calling convention, unlike a C callback's, carries exceptions up to Python.
    convention = context.call_conv
    taken = sig.args[1:]
    callee = builder.inttoptr(args[0], convention.get_function_type(_INT, taken).as_pointer())
    status, result = convention.call_function(builder, callee, _INT, taken, args[1:])
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


@_twin(callbacks.call_back, lambda handle: types.none(handle))
def _call_back(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    thunk = ir.FunctionType(ir.VoidType(), []).as_pointer()
    builder.call(builder.bitcast(parts(builder, args[0])[0], thunk), [])
    return context.get_dummy_value()
