"""What the generator knows of a tensor, and how C spells dtypes, shapes and numbers."""

from __future__ import annotations

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._binding.dtypes import DType
from .._binding.shapes import TensorShape
from .._tensors.tensor import Tensor

Shape = tuple[int, ...]

MOST_ELEMENTS = 1024  # Of an array. For more, the library's kernels are as fast.
_MOST_UNROLLED = 4

C_TYPES = {"float32": "float", "float64": "double", "bool": "uint8_t"}
C_TYPES |= {
    f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


class NotCompilable(Exception):
    """The function has to run as it would without `jit_compile`."""


class Kind(enum.Enum):
    ARRAY = enum.auto()  # A local array, which the C compiler may keep in registers.
    BOX = enum.auto()  # A pointer to one of the library's tensors.
    LIST = enum.auto()  # An ro_dense_list.


@dataclass(eq=False)
class Place:
    """A variable of the C function. The last of its `holds` may change or take what is there."""

    kind: Kind
    name: str
    holds: int = 0
    argument: int | None = None  # The number of the one that it was filled with, if it is a handle.


@dataclass(eq=False)
class Items:
    """What the versions of one dense list have in common."""

    origin: int  # The address of the graph tensor that is its first version.
    dtype: DType
    declared: TensorShape
    shape: Shape | None  # Until something shows it.


@dataclass(eq=False)
class Value:
    """A tensor: in a place, or else a constant."""

    dtype: DType
    shape: Shape | None
    place: Place | None = None
    constant: Tensor | None = None
    items: Items | None = None
    offset: int = 0  # Where its elements start, in an array that has others too.

    @property
    def size(self) -> int:
        """The number of elements, or 0 if that is not known."""
        return 0 if self.shape is None else math.prod(self.shape)

    @property
    def bytes(self) -> int:
        """What the elements take."""
        return self.size * self.dtype.size

    @property
    def is_readable(self) -> bool:
        """Whether C can index the elements."""
        return self.size > 0 and self.dtype.name in C_TYPES

    @property
    def is_small(self) -> bool:
        """Whether an array could hold it."""
        return self.is_readable and self.size <= MOST_ELEMENTS

    @property
    def is_last_use(self) -> bool:
        """Whether nothing reads its place after the op at hand."""
        return self.place is not None and self.place.holds == 1

    def numpy(self) -> Any:
        """The elements of a constant, and otherwise None."""
        return None if self.constant is None else self.constant.numpy()


def constant(tensor: Tensor) -> Value:
    """The value that is always this eager tensor."""
    return Value(tensor.dtype, full_shape(tensor.shape), constant=tensor)


def full_shape(shape: TensorShape) -> Shape | None:
    """The dimensions, if all are known."""
    return tuple(shape.as_list()) if shape.is_fully_defined() else None


def c_dtype(dtype: DType) -> str:
    """The constant of rawops.h."""
    return f"RO_{dtype.name.upper()}"


def c_shape(shape: Sequence[int] | None) -> str:
    """An expression of the type ro_shape."""
    if shape is None:
        return "RO_ANY_SHAPE"
    return f"SHAPE({len(shape)}, {', '.join(map(str, shape or [0]))})"


def loop(name: str, count: int, is_free: bool = False) -> str:
    """The head of a loop. It `is_free` if no turn reads or writes what another writes."""
    kind = "FEW" if count <= _MOST_UNROLLED else "LANES" if is_free else "EACH"
    return f"{kind}({name}, {count}) "


def c_copy(target: str, source: str, count: int) -> str:
    """A statement that copies elements. `memcpy` would put floats in integer registers."""
    return f"{loop('i', count, is_free=True)}{target}[i] = {source}[i];"


def c_number(number: float) -> str:
    """A literal that loses nothing."""
    if not isinstance(number, float):
        return f"{number % 2**64:#x}ULL" if abs(number) >= 2**31 else str(int(number))
    if math.isfinite(number):
        return number.hex()
    return "-" * (math.copysign(1, number) < 0) + ("NAN" if math.isnan(number) else "INFINITY")
