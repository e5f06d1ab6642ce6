"""Teaches Numba to read records and arrays as typed pointers.

Numba's own records keep each field's narrow type, wrap negative indices and build a full array
descriptor on each access. These read every integer as int64, cost one address calculation, and
in a checked kernel also catch negative indices and stores that do not fit.
"""

import hashlib
import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing import templates

from meeple_sim.compiled.checks import check, check_index
from meeple_sim.compiled.records import RecordClass
from meeple_sim.compiled.shapes import Fixed, Scalar, Shape, Span, Struct

BYTE = ir.IntType(8)
WORD = ir.IntType(64)
POINTER = BYTE.as_pointer()
SPAN = ir.LiteralStructType([POINTER, WORD])
_SCALARS = {"b": types.boolean, "i": types.int64, "u": types.int64, "f": types.float64}


def _tag(shape: Shape) -> str:
    # Numba tells types apart by name, so the name must follow the layout.
    return hashlib.sha256(repr(shape).encode()).hexdigest()[:12]


class RecordType(types.Type):
    def __init__(self, shape: Struct) -> None:
        self.shape = shape
        super().__init__(f"{shape.name}_{_tag(shape)}")


class ArrayType(types.IterableType):
    def __init__(self, element: Shape) -> None:
        self.element = element
        label = element.dtype if isinstance(element, Scalar) else _tag(element)
        super().__init__(f"Array_{label}")

    @property
    def iterator_type(self) -> "CursorType":
        return CursorType(self)


class CursorType(types.SimpleIteratorType):
    def __init__(self, array: ArrayType) -> None:
        self.array = array
        super().__init__(f"Cursor_{array}", type_of(array.element))


def type_of(shape: Shape) -> Any:
    """The Numba type that a kernel sees when it reads `shape`."""
    if isinstance(shape, Scalar):
        return _SCALARS[shape.dtype.kind]
    return RecordType(shape) if isinstance(shape, Struct) else ArrayType(shape.element)


def _model(kind: type, members: Any) -> None:
    extending.register_model(kind)(
        lambda manager, typ: extending.models.StructModel(manager, typ, members(typ))
    )


extending.register_model(RecordType)(extending.models.OpaqueModel)
_model(ArrayType, lambda _: [("data", types.voidptr), ("length", types.int64)])
_model(CursorType, lambda it: [("array", it.array), ("at", types.EphemeralPointer(types.int64))])
extending.typeof_impl.register(RecordClass)(lambda cls, _: types.TypeRef(type_of(cls.__shape__)))


def make_array(builder: Any, data: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, length], SPAN)


def parts(builder: Any, array: Any) -> tuple[Any, Any]:
    return builder.extract_value(array, 0), builder.extract_value(array, 1)


def sliced(context: Any, builder: Any, element: Shape, array: Any, start: Any, stop: Any) -> Any:
    data, length = parts(builder, array)
    beyond = builder.icmp_unsigned(">", stop, length)
    failed = builder.or_(beyond, builder.icmp_unsigned(">", start, stop))
    message = "the slice {}:{} is out of bounds for {} items"
    check(context, builder, failed, message, start, stop, length)
    return make_array(builder, _advance(builder, data, element, start), builder.sub(stop, start))


def copy_items(context: Any, builder: Any, element: Shape, target: Any, source: Any) -> None:
    data, length = parts(builder, source)
    start, _ = parts(builder, sliced(context, builder, element, target, WORD(0), length))
    cgutils.raw_memmove(builder, start, data, length, element.dtype.itemsize)


def _advance(builder: Any, data: Any, element: Shape, index: Any) -> Any:
    return builder.gep(data, [builder.mul(index, WORD(element.dtype.itemsize))], inbounds=True)


def stored_type(shape: Scalar | Span) -> Any:
    if isinstance(shape, Span):
        return SPAN
    if shape.dtype.kind == "f":
        return ir.FloatType() if shape.dtype.itemsize == 4 else ir.DoubleType()
    return ir.IntType(8 * shape.dtype.itemsize)


def _cell(builder: Any, shape: Scalar | Span, address: Any) -> Any:
    return builder.bitcast(address, stored_type(shape).as_pointer())


def _widen(builder: Any, shape: Scalar, value: Any) -> Any:
    if shape.dtype.kind == "b":
        return builder.icmp_unsigned("!=", value, BYTE(0))
    if shape.dtype.kind == "f":
        return builder.fpext(value, ir.DoubleType())
    return (builder.sext if shape.dtype.kind == "i" else builder.zext)(value, WORD)


def _read(builder: Any, shape: Shape, address: Any) -> Any:
    if isinstance(shape, Struct):
        return address
    if isinstance(shape, Fixed):
        return make_array(builder, address, WORD(shape.length))
    value = builder.load(_cell(builder, shape, address))
    return _widen(builder, shape, value) if isinstance(shape, Scalar) else value


def _write(context: Any, builder: Any, shape: Shape, address: Any, value: Any) -> Any:
    if isinstance(shape, Struct):
        cgutils.raw_memmove(builder, address, value, WORD(1), shape.dtype.itemsize)
    elif isinstance(shape, Fixed):
        copy_items(context, builder, shape.element, _read(builder, shape, address), value)
    elif isinstance(shape, Span):
        builder.store(value, _cell(builder, shape, address))
    else:
        cell = _cell(builder, shape, address)
        convert = {"b": builder.zext, "f": builder.fptrunc}.get(shape.dtype.kind, builder.trunc)
        narrow = convert(value, cell.type.pointee)
        if shape.dtype.kind in "iu":
            lost = builder.icmp_signed("!=", _widen(builder, shape, narrow), value)
            check(context, builder, lost, f"{{}} does not fit in {shape.dtype}", value)
        builder.store(narrow, cell)
    return context.get_dummy_value()


def _field(builder: Any, typ: RecordType, record: Any, name: str) -> tuple[Shape, Any]:
    shape, offset = typ.shape.fields[name]
    return shape, builder.gep(record, [WORD(offset)], inbounds=True)


def _item(context: Any, builder: Any, typ: ArrayType, array: Any, index: Any) -> tuple[Shape, Any]:
    data, length = parts(builder, array)
    check_index(context, builder, index, length)
    return typ.element, _advance(builder, data, typ.element, index)


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return type_of(record.shape.fields[name][0]) if name in record.shape.fields else None


@extending.lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, typ: RecordType, record: Any, name: str) -> Any:
    return _read(builder, *_field(builder, typ, record, name))


@extending.lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> Any:
    return _write(context, builder, *_field(builder, sig.args[0], args[0], name), args[1])


@templates.infer_global(operator.getitem)
class _GetItem(templates.AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        array, index = args
        if isinstance(array, ArrayType) and isinstance(index, types.Integer | types.Boolean):
            return templates.signature(type_of(array.element), array, types.int64)
        if isinstance(array, ArrayType) and index == types.slice2_type:
            return templates.signature(array, array, index)
        return None


@templates.infer_global(operator.setitem)
class _SetItem(templates.AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        array, index, _ = args
        if isinstance(array, ArrayType) and isinstance(index, types.Integer | types.Boolean):
            return templates.signature(types.none, array, types.int64, type_of(array.element))
        return None


@extending.type_callable(len)
def _type_len(context: Any) -> Any:
    return lambda array: types.int64 if isinstance(array, ArrayType) else None


@extending.lower_builtin(len, ArrayType)
def _len(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return parts(builder, args[0])[1]


@extending.lower_builtin(operator.getitem, ArrayType, types.Integer)
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _read(builder, *_item(context, builder, sig.args[0], *args))


@extending.lower_builtin(operator.setitem, ArrayType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _write(context, builder, *_item(context, builder, sig.args[0], *args[:2]), args[2])


@extending.lower_builtin(operator.getitem, ArrayType, types.SliceType)
def _get_slice(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    bounds = context.make_helper(builder, sig.args[1], args[1])
    open_ended = builder.icmp_signed("==", bounds.stop, WORD(types.int64.maxval))
    stop = builder.select(open_ended, parts(builder, args[0])[1], bounds.stop)
    return sliced(context, builder, sig.args[0].element, args[0], bounds.start, stop)


@extending.lower_builtin("getiter", ArrayType)
def _start(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    cursor = context.make_helper(builder, sig.return_type)
    cursor.array = args[0]
    cursor.at = cgutils.alloca_once_value(builder, WORD(0))
    return cursor._getvalue()


@extending.lower_builtin("iternext", CursorType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    cursor = context.make_helper(builder, sig.args[0], args[0])
    element = sig.args[0].array.element
    data, length = parts(builder, cursor.array)
    index = builder.load(cursor.at)
    more = builder.icmp_signed("<", index, length)
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(_read(builder, element, _advance(builder, data, element, index)))
        builder.store(builder.add(index, WORD(1)), cursor.at)


def _attribute(unboxing: Any, view: Any, name: str) -> Any:
    number = unboxing.pyapi.object_getattr_string(view, name)
    value = cgutils.alloca_once_value(unboxing.builder, WORD(0))
    with unboxing.builder.if_then(cgutils.is_not_null(unboxing.builder, number)):
        unboxing.builder.store(unboxing.pyapi.long_as_longlong(number), value)
        unboxing.pyapi.decref(number)
    return unboxing.builder.load(value)


@extending.unbox(RecordType)
@extending.unbox(ArrayType)
def _unbox(typ: Any, view: Any, unboxing: Any) -> Any:
    value = unboxing.builder.inttoptr(_attribute(unboxing, view, "_address"), POINTER)
    if isinstance(typ, ArrayType):
        value = make_array(unboxing.builder, value, _attribute(unboxing, view, "_length"))
    return extending.NativeValue(value, is_error=unboxing.pyapi.c_api_error())
