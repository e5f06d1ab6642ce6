"""How values lie in memory. Python's views and Numba's types both read these descriptions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Scalar:
    """A number or a flag."""

    dtype: np.dtype[Any]

    @cached_property
    def cell(self) -> Any:
        """The ctypes type, through which Python reads it."""
        return np.ctypeslib.as_ctypes_type(self.dtype)


@dataclass(frozen=True)
class Fixed:
    """An array stored in place."""

    element: "Shape"
    length: int

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        inner = self.element.dtype
        return np.dtype((inner.base, (self.length, *inner.shape)))


@dataclass(frozen=True)
class Span:
    """The address and length of an array stored elsewhere."""

    element: "Shape"
    dtype = np.dtype([("address", np.int64), ("length", np.int64)], align=True)


@dataclass(frozen=True)
class Struct:
    """Named fields, aligned as a C compiler would align them."""

    name: str
    members: tuple[tuple[str, "Shape"], ...]

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype([(name, shape.dtype) for name, shape in self.members], align=True)

    @cached_property
    def fields(self) -> dict[str, tuple["Shape", int]]:
        """Each field's shape and byte offset."""
        placed: Any = self.dtype.fields
        return {name: (shape, placed[name][1]) for name, shape in self.members}

    @cached_property
    def as_cells(self) -> Fixed:
        """The same memory as one flat array, for a record whose numbers all have one type."""
        kinds = {shape.dtype.base for _, shape in self.members}
        cell = kinds.pop()
        if kinds or cell.fields:
            raise TypeError(f"the fields of {self.name} must all hold one type of number")
        return Fixed(Scalar(cell), self.dtype.itemsize // cell.itemsize)


Shape = Scalar | Fixed | Span | Struct
