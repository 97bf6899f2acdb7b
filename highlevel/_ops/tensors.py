"""From values to tensors."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import rawops
from rawops import Tensor, TensorShape, as_dtype
from rawops._runtime import (
    DTypeLike,
    Operand,
    ShapeLike,
    TensorLike,
    convert,
    dtypes,
    operands,
    static_value,
)
from rawops._runtime.tensors import placed

from .._state.trackable import unwrapped

__all__ = ["IndexedSlices", "constant", "get_static_value", "identity", "is_tensor"]


class Sparse:
    """What `IndexedSlices` and `SparseTensor` share: `values` at `indices` in a `dense_shape`."""

    __array_priority__ = Operand.__array_priority__

    values: Any
    indices: Any
    dense_shape: Any

    @property
    def graph(self) -> Any:
        """The graph of the values."""
        return self.values.graph

    @property
    def op(self) -> Any:
        """The op that gives the values."""
        return self.values.op

    def _components(self) -> Sequence[Tensor]:
        raise NotImplementedError

    def _with_values(self, values: Tensor) -> Any:
        raise NotImplementedError

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(indices={self.indices}, values={self.values}, "
            f"dense_shape={self.dense_shape})"
        )


class IndexedSlices(Sparse):
    """Some rows of a larger tensor: `values[i]` belongs at row `indices[i]`.

    The sum or difference of two, and one times or over a scalar, stay sparse. Other arithmetic
    gives a tensor.
    """

    def __init__(
        self, values: TensorLike, indices: TensorLike, dense_shape: TensorLike = None
    ) -> None:
        self.values = values
        self.indices = indices
        self.dense_shape = dense_shape

    @property
    def dtype(self) -> rawops.DType:
        """The dtype of the values."""
        return convert(self.values).dtype

    @property
    def shape(self) -> TensorShape:
        """The shape of the larger tensor, as far as it is known."""
        dims = None if self.dense_shape is None else static_value(convert(self.dense_shape))
        return TensorShape(None if dims is None else dims.tolist())

    @property
    def name(self) -> str:
        """The name of the values."""
        return str(self.values.name)

    def _as_dense_tensor(self) -> Tensor:
        if self.dense_shape is None:
            raise ValueError("IndexedSlices without a dense_shape cannot become a tensor")
        return rawops.unsorted_segment_sum(self.values, self.indices, convert(self.dense_shape)[0])

    def _components(self) -> list[Tensor]:
        parts = [self.values, self.indices, self.dense_shape]
        return [convert(part) for part in parts if part is not None]

    def _with_components(self, tensors: list[Tensor]) -> IndexedSlices:
        return IndexedSlices(*tensors)

    def _signature(self) -> None:
        return None

    def __neg__(self) -> IndexedSlices:
        return IndexedSlices(-convert(self.values), self.indices, self.dense_shape)

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, IndexedSlices):
            return self._as_dense_tensor() + other

        self.shape.assert_is_compatible_with(other.shape)
        indices = [convert(self.indices), convert(other.indices)]
        if indices[0].dtype is not indices[1].dtype:
            indices = [rawops.cast(part, DstT=dtypes.int64) for part in indices]
        return IndexedSlices(
            rawops.concat_v2(operands(self.values, other.values), 0),
            rawops.concat_v2(indices, 0),
            other.dense_shape if self.dense_shape is None else self.dense_shape,
        )

    def __sub__(self, other: Any) -> Any:
        if isinstance(other, IndexedSlices):
            return self + -other
        return self._as_dense_tensor() - other

    def __rsub__(self, other: Any) -> Any:
        return other - self._as_dense_tensor()

    def _scaled(self, scale: Callable[[Any, Any], Tensor], by: Any) -> Any:
        values, by = operands(self.values, by)
        if by.shape.rank == 0:
            return with_values(self, scale(values, by))
        return scale(self._as_dense_tensor(), by)

    def __mul__(self, other: Any) -> Any:
        return self._scaled(operator.mul, other)

    def __truediv__(self, other: Any) -> Any:
        return self._scaled(operator.truediv, other)

    __radd__, __rmul__ = __add__, __mul__

    def _with_values(self, values: Tensor) -> IndexedSlices:
        return IndexedSlices(values, self.indices, self.dense_shape)


def values_of(gradient: Any) -> Tensor:
    """A gradient's elements: for `IndexedSlices`, those of the rows that it has."""
    return convert(gradient.values if isinstance(gradient, IndexedSlices) else gradient)


def with_values(gradient: Any, values: Tensor) -> Any:
    """A gradient of the same kind, with other elements."""
    return gradient._with_values(values) if isinstance(gradient, Sparse) else values


def constant(
    value: TensorLike, dtype: DTypeLike = None, shape: ShapeLike = None, name: str | None = "Const"
) -> Tensor:
    """A tensor with the given elements. With `shape`, they are reshaped, or one is repeated."""
    dtype = None if dtype is None else as_dtype(dtype)
    tensor = convert(value, dtype, casts_items=True)
    if dtype is not None and tensor.dtype is not dtype:
        raise TypeError(f"the tensor is {tensor.dtype.name}, not {dtype.name}: use `cast`")
    if shape is None:
        return placed(tensor, name)

    shape = TensorShape(shape)
    if tensor.shape.num_elements() == shape.num_elements():
        return rawops.reshape(tensor, shape, name=name)
    if tensor.shape.num_elements() == 1:
        return rawops.fill(shape, rawops.reshape(tensor, []), name=name)
    raise TypeError(f"a value of shape {tensor.shape} cannot take the shape {shape}")


def identity(input: TensorLike, name: str | None = None) -> Tensor:
    """The same value as a new tensor. For a variable, that is a snapshot."""
    if isinstance(input, Sparse):
        return with_values(input, identity(input.values, name))  # type: ignore[no-any-return]
    return rawops.identity(input, name=name)


def is_tensor(x: object) -> bool:
    """Whether `x` is a tensor, a variable, a `SparseTensor` or `IndexedSlices`."""
    return isinstance(x, Operand | Sparse) or hasattr(x, "_as_variable")


def get_static_value(tensor: TensorLike, partial: bool = False) -> Any:
    """A tensor's value as NumPy has it, or None if that is not known until a graph runs."""
    if partial:
        raise NotImplementedError("partial=True is not supported: a value is known whole or not")
    if isinstance(tensor, Tensor):
        return static_value(tensor)
    return None if isinstance(unwrapped(tensor), Operand) else tensor
