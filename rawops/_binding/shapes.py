"""Static shapes, in which a rank or a dimension may be unknown."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, overload

from .dimensions import Dimension, as_size
from .dtypes import DType, DTypeLike, as_dtype, float32
from .library import MAX_RANK, check, ffi

ShapeLike: TypeAlias = Any


# Whether a shape gives users its items as `Dimension`s, as it does in TensorFlow 1.
_gives_dimensions = False


def give_dimensions(gives: bool) -> None:
    """Have indexing and iterating over a shape give users `Dimension`s, or plain sizes."""
    global _gives_dimensions
    _gives_dimensions = gives


def _is_asked_by_user() -> bool:
    """Our own functions serve both kinds of program, so they always get plain sizes."""
    package = sys._getframe(2).f_globals.get("__name__", "").partition(".")[0]
    return package not in ("rawops", "highlevel")


class TensorShape:
    """A shape. `TensorShape(None)` has an unknown rank, and None is an unknown dimension."""

    __slots__ = ("_dims",)
    _dims: tuple[int | None, ...] | None

    def __init__(self, dims: ShapeLike) -> None:
        if dims is None or isinstance(dims, TensorShape):
            self._dims = None if dims is None else dims._dims
        elif not hasattr(dims, "__iter__") or _is_scalar(dims):
            self._dims = (as_size(dims),)
        else:
            self._dims = tuple(map(as_size, dims))

    @property
    def rank(self) -> int | None:
        """The number of dimensions, or None if it is unknown."""
        return None if self._dims is None else len(self._dims)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        """The dimensions as objects with a `value`, or None if the rank is unknown."""
        return None if self._dims is None else list(map(Dimension, self._dims))

    def as_list(self) -> list[Any]:
        """The dimensions. The rank must be known."""
        return list(self._known_dims())

    def _known_dims(self) -> tuple[Any, ...]:
        if self._dims is None:
            raise ValueError("this needs the shape's rank, which is unknown")
        return self._dims

    def is_fully_defined(self) -> bool:
        """Whether every dimension is known."""
        return self._dims is not None and None not in self._dims

    def num_elements(self) -> int | None:
        """The product of the dimensions, or None if one is unknown."""
        return math.prod(self._known_dims()) if self.is_fully_defined() else None

    def is_compatible_with(self, other: ShapeLike) -> bool:
        """Whether one tensor could have both shapes."""
        ours, theirs = self._dims, TensorShape(other)._dims
        if ours is None or theirs is None:
            return True
        return len(ours) == len(theirs) and all(
            a == b or a is None or b is None for a, b in zip(ours, theirs, strict=True)
        )

    def is_subtype_of(self, other: ShapeLike) -> bool:
        """Whether this shape knows all that `other` knows."""
        return bool(self.most_specific_compatible_shape(other) == other)

    def merge_with(self, other: ShapeLike) -> TensorShape:
        """What the two shapes know together. They must be compatible."""
        other = TensorShape(other)
        self.assert_is_compatible_with(other)
        if self._dims is None or other._dims is None:
            return self if other._dims is None else other
        return TensorShape([b if a is None else a for a, b in zip(self, other, strict=True)])

    def most_specific_compatible_shape(self, other: ShapeLike) -> TensorShape:
        """What the two shapes have in common."""
        other = TensorShape(other)
        if self._dims is None or self.rank != other.rank:
            return TensorShape(None)
        return TensorShape([a if a == b else None for a, b in zip(self, other, strict=True)])

    def concatenate(self, other: ShapeLike) -> TensorShape:
        """These dimensions, and then those of `other`."""
        ours, theirs = self._dims, TensorShape(other)._dims
        return TensorShape(None if ours is None or theirs is None else ours + theirs)

    def with_rank(self, rank: int) -> TensorShape:
        """This shape, which must be able to have the rank."""
        return self.merge_with([None] * rank)

    def with_rank_at_least(self, rank: int) -> TensorShape:
        """This shape, which must be able to have the rank or a higher one."""
        if self._dims is not None and len(self._dims) < rank:
            raise ValueError(f"the shape {self} must have rank {rank} or more")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        """This shape, which must be able to have the rank or a lower one."""
        if self._dims is not None and len(self._dims) > rank:
            raise ValueError(f"the shape {self} must have rank {rank} or less")
        return self

    def assert_has_rank(self, rank: int) -> None:
        """Raise ValueError if the rank is known and is another."""
        self.with_rank(rank)

    def assert_is_compatible_with(self, other: ShapeLike) -> None:
        """Raise ValueError if no tensor could have both shapes."""
        if not self.is_compatible_with(other):
            raise ValueError(f"the shapes {self} and {TensorShape(other)} are incompatible")

    def assert_is_fully_defined(self) -> None:
        """Raise ValueError if a dimension is unknown."""
        if not self.is_fully_defined():
            raise ValueError(f"the shape {self} is not fully defined")

    @overload
    def __getitem__(self, key: int) -> Any: ...
    @overload
    def __getitem__(self, key: slice) -> TensorShape: ...
    def __getitem__(self, key: int | slice) -> Any:
        dims = None if self._dims is None else self._dims[key]
        if isinstance(key, slice):
            return TensorShape(dims)
        return Dimension(dims) if _gives_dimensions and _is_asked_by_user() else dims

    def __len__(self) -> int:
        return len(self._known_dims())

    def __iter__(self) -> Iterator[Any]:
        if _gives_dimensions and _is_asked_by_user():
            return map(Dimension, self._known_dims())
        return iter(self._known_dims())

    def __bool__(self) -> bool:
        return self._dims is not None

    def __add__(self, other: ShapeLike) -> TensorShape:
        return self.concatenate(other)

    def __radd__(self, other: ShapeLike) -> TensorShape:
        return TensorShape(other).concatenate(self)

    def __eq__(self, other: object) -> bool:
        try:
            return self._dims == TensorShape(other)._dims
        except (TypeError, ValueError):
            return False

    def __hash__(self) -> int:
        return hash(self._dims)

    def __str__(self) -> str:
        return "<unknown>" if self._dims is None else str(self._dims)

    def __repr__(self) -> str:
        return f"TensorShape({None if self._dims is None else list(self._dims)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorShape, (self._dims,)


def _is_scalar(value: Any) -> bool:
    return getattr(value, "ndim", None) == 0


def shape_by(getter: Callable[..., int], *arguments: Any) -> TensorShape:
    """The shape that a C function stores through its last two parameters. There -1 is unknown."""
    dims, rank = ffi.new("int64_t[]", MAX_RANK), ffi.new("int32_t *")
    check(getter(*arguments, dims, rank))

    shape = TensorShape.__new__(TensorShape)
    sizes = ffi.unpack(dims, rank[0]) if rank[0] > 0 else ()
    if -1 in sizes:
        sizes = [None if size < 0 else size for size in sizes]
    shape._dims = None if rank[0] < 0 else tuple(sizes)
    return shape


def shape_to_c(shape: ShapeLike) -> tuple[list[int], int]:
    """The dimensions and the rank, as the C library takes them. -1 may stand for None."""
    if isinstance(shape, list | tuple):
        shape = [None if type(size) is int and size == -1 else size for size in shape]

    dims = TensorShape(shape)._dims
    if dims is None:
        return [], -1
    return [-1 if size is None else size for size in dims], len(dims)


class TensorSpec:
    """The dtype and the static shape of a tensor."""

    __slots__ = ("dtype", "name", "shape")

    def __init__(
        self, shape: ShapeLike, dtype: DTypeLike = float32, name: str | None = None
    ) -> None:
        self.shape = TensorShape(shape)
        self.dtype: DType = as_dtype(dtype)
        self.name = name

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> TensorSpec:
        """The spec of a tensor, or a copy of a spec."""
        return cls(tensor.shape, tensor.dtype, name)

    from_spec = from_tensor

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        """Whether the dtypes are equal and the shapes are compatible."""
        return self.dtype == spec_or_tensor.dtype and self.shape.is_compatible_with(
            spec_or_tensor.shape
        )

    def _key(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorSpec) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self.shape}, dtype={self.dtype!r}, name={self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorSpec, self._key()
