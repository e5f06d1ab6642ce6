"""Records and arrays: typed views of plain memory that read alike in Python and in kernels.

Whatever its width in memory, an integer reads as ``int`` (64 bits in a kernel). In Python a view
always refuses a negative index, an overrun and a value that does not fit its field.
"""

import ctypes
import functools
import operator
import struct
import typing
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Generic, NoReturn, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from meeple_sim.compiled.shapes import Fixed, Scalar, Shape, Span, Struct

T = TypeVar("T")

Bool = Annotated[bool, np.bool_]
UInt8 = Annotated[int, np.uint8]
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
Float32 = Annotated[float, np.float32]
Float64 = Annotated[float, np.float64]

CACHE_LINE = 128
_SPAN = struct.Struct("qq")
_BYTE = Scalar(np.dtype(np.uint8))
_PLAIN = {bool: np.bool_, int: np.int64, float: np.float64}

# What keeps a view's memory alive: its block, and the arrays that its spans point to.
Owner = dict[int, object]

_CLASSES: dict[int, type["Record"]] = {}  # by the id of their shape, which is slow to hash


class _View:
    __slots__ = ("_address", "_owner")
    _address: int
    _owner: Owner

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{type(self).__name__} is a view of memory; copy or pickle its owner")


class Array(_View, Generic[T]):
    """An array. As a field, ``Annotated[Array[Int8], 4]`` is stored in place, while a bare
    ``Array[Int8]`` points to one from `new_array`. Slices are views and take no step."""

    __slots__ = ("_element", "_length")
    _element: Shape
    _length: int

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        element = self._element
        step = self._element.dtype.itemsize
        addresses = range(self._address, self._address + self._length * step, step)
        return (_read(element, address, self._owner) for address in addresses)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> "Array[T]": ...
    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return _read(self._element, self._locate(index), self._owner)
        start, stop = index.start or 0, self._length if index.stop is None else index.stop
        if index.step is not None or not 0 <= start <= stop <= self._length:
            raise IndexError(f"{index} is out of bounds for {self._length} items")
        address = self._address + start * self._element.dtype.itemsize
        return array_at(address, self._element, stop - start, self._owner)

    def __setitem__(self, index: int, value: T) -> None:
        _write(self._element, self._locate(index), self._owner, value)

    def __repr__(self) -> str:
        return repr(list(self))

    def load(self, values: Iterable[Any]) -> None:
        """Store `values` from index 0 on, leaving the rest as it is. Not for kernels."""
        for index, value in enumerate(values):
            self[index] = value

    def _locate(self, index: int) -> int:
        if not 0 <= operator.index(index) < self._length:
            raise IndexError(f"index {index} is out of bounds for {self._length} items")
        return self._address + int(index) * self._element.dtype.itemsize


Bytes = Array[UInt8]


class RecordClass(type):
    """Lets Numba tell record classes from others, and makes a misspelt field an error."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> "RecordClass":
        return super().__new__(cls, name, bases, {**body, "__slots__": ()})


class Record(_View, metaclass=RecordClass):
    """Subclass this with annotated fields. Calling the class gives a zeroed record."""

    __shape__: ClassVar[Struct]

    def __init_subclass__(cls) -> None:
        hints = typing.get_type_hints(cls, include_extras=True)
        members = tuple((name, shape_of(hint)) for name, hint in hints.items() if name[0] != "_")
        cls.__shape__ = Struct(cls.__name__, members)
        _CLASSES[id(cls.__shape__)] = cls
        for name, (shape, offset) in cls.__shape__.fields.items():
            setattr(cls, name, _field(shape, offset))

    def __init__(self, **fields: Any) -> None:
        self._address, self._owner = _allocate(self.__shape__.dtype.itemsize)
        for name, value in fields.items():
            setattr(self, name, value)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.__shape__.fields)
        return f"{self.__shape__.name}({fields})"


def _field(shape: Shape, offset: int) -> property:
    def read(record: Record) -> Any:
        return _read(shape, record._address + offset, record._owner)

    def write(record: Record, value: Any) -> None:
        _write(shape, record._address + offset, record._owner, value)

    return property(read, write)


def shape_of(hint: Any) -> Shape:
    """The memory layout that an annotation describes."""
    if isinstance(hint, type) and issubclass(hint, Record):
        return hint.__shape__
    if hint in _PLAIN:
        return Scalar(np.dtype(_PLAIN[hint]))
    origin = typing.get_origin(hint)
    arguments = typing.get_args(hint)
    if origin is Array:
        return Span(shape_of(arguments[0]))
    if origin is Annotated and arguments[0] in _PLAIN:
        return Scalar(np.dtype(arguments[1]))
    if origin is Annotated and typing.get_origin(arguments[0]) is Array:
        element = typing.get_args(arguments[0])[0]
        # What is no length is a note for somebody else, such as a `Statistic`.
        length, *inner = (each for each in arguments[1:] if isinstance(each, SupportsIndex))
        return Fixed(shape_of(Annotated[(element, *inner)] if inner else element), int(length))
    raise TypeError(f"{hint!r} is not a number, a flag, an Array or a Record")


def dtype_of(record: type[Record]) -> np.dtype[Any]:
    """The NumPy structured dtype of a record class."""
    return record.__shape__.dtype


def new_array(element: Any, length: int) -> Array[Any]:
    """A zeroed array of `element`, such as ``Int32`` or a record class."""
    shape = shape_of(element)
    address, owner = _allocate(shape.dtype.itemsize * length)
    return array_at(address, shape, length, owner)


def array_of(element: Any, values: Sequence[Any]) -> Array[Any]:
    """A new array of `element` that holds `values`."""
    array = new_array(element, len(values))
    array.load(values)
    return array


def array_over(items: NDArray[Any]) -> Array[Any]:
    """The numbers of a contiguous NumPy array, as a flat one to pass to a kernel."""
    return array_at(items.ctypes.data, Scalar(items.dtype), items.size, {0: items})


def bytes_of(view: Record | Array[Any]) -> Bytes:
    """The memory under a view. Not for kernels."""
    if isinstance(view, Record):
        return array_at(view._address, _BYTE, view.__shape__.dtype.itemsize, view._owner)
    return array_at(view._address, _BYTE, len(view) * view._element.dtype.itemsize, view._owner)


def as_numpy(view: Record | Array[Any]) -> NDArray[Any]:
    """A NumPy array over the same memory: 0-dimensional for a record. Not for kernels."""
    memory = _memory(view._address, len(bytes_of(view)))
    memory.owner = view._owner
    if isinstance(view, Record):
        return np.ndarray((), view.__shape__.dtype, memory)
    return np.ndarray(len(view), view._element.dtype, memory)


def array_at(address: int, element: Shape, length: int, owner: Owner) -> Array[Any]:
    array: Array[Any] = object.__new__(Array)
    array._address = address
    array._element = element
    array._length = length
    array._owner = owner
    return array


def record_at(address: int, shape: Struct, owner: Owner) -> Any:
    record = object.__new__(_CLASSES[id(shape)])
    record._address = address
    record._owner = owner
    return record


def _allocate(size: int) -> tuple[int, Owner]:
    # Whole cache lines, so that two threads' blocks never share one.
    # NumPy's zeros cost no memory until they are used, which matters for a worst-case buffer.
    block = ctypes.c_char.from_buffer(np.zeros(size + 2 * CACHE_LINE, np.uint8).data)
    return (ctypes.addressof(block) + CACHE_LINE) & -CACHE_LINE, {0: block}


@functools.lru_cache(maxsize=256)
def _memory_type(size: int) -> Any:
    return ctypes.c_char * size


def _memory(address: int, size: int) -> Any:
    return _memory_type(size).from_address(address)


def _read(shape: Shape, address: int, owner: Owner) -> Any:
    if isinstance(shape, Scalar):
        return shape.cell.from_address(address).value
    if isinstance(shape, Fixed):
        return array_at(address, shape.element, shape.length, owner)
    if isinstance(shape, Struct):
        return record_at(address, shape, owner)
    start, length = _SPAN.unpack(_memory(address, _SPAN.size))
    return array_at(start, shape.element, length, owner)


def _write(shape: Shape, address: int, owner: Owner, value: Any) -> None:
    if isinstance(shape, Scalar):
        cell = shape.cell(value)
        if shape.dtype.kind in "iu" and cell.value != value:
            raise OverflowError(f"{value} does not fit in {shape.dtype}")
        shape.cell.from_address(address).value = cell.value
    elif isinstance(shape, Fixed):
        array_at(address, shape.element, shape.length, owner).load(value)
    elif isinstance(shape, Struct) and isinstance(value, Record) and value.__shape__ == shape:
        ctypes.memmove(address, value._address, shape.dtype.itemsize)
        _hold(owner, value)
    elif isinstance(shape, Span) and isinstance(value, Array) and value._element == shape.element:
        _SPAN.pack_into(_memory(address, _SPAN.size), 0, value._address, len(value))
        _hold(owner, value)
    else:
        raise TypeError(f"a {type(value).__name__} cannot be stored as {shape}")


def _hold(owner: Owner, value: _View) -> None:
    # For good: a view of what the field held before may still be in use.
    if value._owner is not owner:
        owner[id(value._owner)] = value._owner
