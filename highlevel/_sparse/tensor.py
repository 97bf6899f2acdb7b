"""The sparse tensor, its spec and its value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import rawops
from rawops import DType, Tensor, TensorShape, TensorSpec, as_dtype, convert_to_tensor
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert, dtypes, static_value
from rawops._runtime.graphs import session_or_default

from .._ops.tensors import Sparse


class SparseTensorValue(NamedTuple):
    """What a session gives for a `SparseTensor`, and takes for one."""

    indices: Any
    values: Any
    dense_shape: Any


class SparseTensor(Sparse):
    """A tensor of the shape `dense_shape` that has `values[i]` at `indices[i]`, and else zeros."""

    _value_type = SparseTensorValue

    def __init__(self, indices: TensorLike, values: TensorLike, dense_shape: TensorLike) -> None:
        self.indices = convert_to_tensor(indices, dtypes.int64, name="indices")
        self.values = convert_to_tensor(values, name="values")
        self.dense_shape = convert_to_tensor(dense_shape, dtypes.int64, name="dense_shape")

        count, rank = self.indices.shape.with_rank(2)
        if not (
            self.values.shape.is_compatible_with([count])
            and self.dense_shape.shape.is_compatible_with([rank])
        ):
            raise ValueError(
                "indices, values and dense_shape must have the shapes [count, rank], [count] and "
                f"[rank], but they have {', '.join(str(x.shape) for x in self._components())}"
            )

        if (dims := static_value(self.dense_shape)) is not None:
            self._shape = TensorShape([None if dim < 0 else dim for dim in dims.tolist()])
        else:
            rank = self.dense_shape.shape.num_elements() if rank is None else rank
            self._shape = TensorShape(None if rank is None else [None] * rank)

    @classmethod
    def from_value(cls, sparse_tensor_value: Any) -> SparseTensor:
        """A sparse tensor with the parts of a `SparseTensorValue`, or of another sparse tensor."""
        value = sparse_tensor_value
        if not isinstance(value, SparseTensor | SparseTensorValue):
            raise TypeError(f"expected a SparseTensor, but got {value!r:.80}")
        return cls(value.indices, value.values, value.dense_shape)

    @property
    def dtype(self) -> DType:
        """The dtype of the values."""
        dtype: DType = self.values.dtype
        return dtype

    @property
    def shape(self) -> TensorShape:
        """The dense shape, as far as it is known."""
        return self._shape

    def get_shape(self) -> TensorShape:
        """The same as `shape`."""
        return self._shape

    def set_shape(self, shape: ShapeLike) -> None:
        """Declare the dense shape, which must be compatible with what is known of it."""
        self._shape = self._shape.merge_with(shape)

    def with_values(self, new_values: TensorLike) -> SparseTensor:
        """A sparse tensor with other values at the same indices."""
        return shaped(self.indices, new_values, self.dense_shape, self._shape)

    def _with_values(self, values: Tensor) -> SparseTensor:
        return self.with_values(values)

    def eval(self, feed_dict: Any = None, session: Any = None) -> SparseTensorValue:
        """Compute the value in a session, by default the current one."""
        return SparseTensorValue(*session_or_default(session).run(self._components(), feed_dict))

    def __mul__(self, dense: TensorLike) -> SparseTensor:
        dense = convert(dense, self.dtype)
        return self.with_values(rawops.sparse_dense_cwise_mul(*self._components(), dense))

    def __truediv__(self, dense: TensorLike) -> SparseTensor:
        values, dense = self.values, convert(dense, self.dtype)
        if self.dtype.is_integer and dense.dtype is self.dtype:
            values, dense = values / 1, dense / 1
        quotients = rawops.sparse_dense_cwise_div(self.indices, values, self.dense_shape, dense)
        return self.with_values(quotients)

    def __neg__(self) -> SparseTensor:
        return self.with_values(-self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        raise TypeError("a SparseTensor is not dense: convert it with `sparse.to_dense`")

    def _components(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.indices, self.values, self.dense_shape

    def _with_components(self, tensors: Sequence[Tensor]) -> SparseTensor:
        return SparseTensor(*tensors)

    def _spec(self) -> SparseTensorSpec:
        """What a trace of a `function` knows of an argument: all but the number of values."""
        return SparseTensorSpec(self._shape, self.dtype)


@dataclass(frozen=True, init=False)
class SparseTensorSpec:
    """The dtype and the static dense shape of a sparse tensor, as in an `input_signature`."""

    shape: TensorShape
    dtype: DType

    def __init__(self, shape: ShapeLike = None, dtype: DTypeLike = dtypes.float32) -> None:
        vars(self).update(shape=TensorShape(shape), dtype=as_dtype(dtype))

    @classmethod
    def from_value(cls, value: Any) -> SparseTensorSpec:
        """The spec of a sparse tensor."""
        return as_sparse(value)._spec()

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether this is a sparse tensor, or its spec, of this dtype and a compatible shape."""
        return (
            isinstance(spec_or_value, SparseTensor | SparseTensorSpec)
            and spec_or_value.dtype is self.dtype
            and self.shape.is_compatible_with(spec_or_value.shape)
        )

    def _components(self) -> tuple[TensorSpec, TensorSpec, TensorSpec]:
        return (
            TensorSpec([None, self.shape.rank], dtypes.int64),
            TensorSpec([None], self.dtype),
            TensorSpec([self.shape.rank], dtypes.int64),
        )

    def _with_components(self, tensors: Sequence[Tensor]) -> SparseTensor:
        return shaped(*tensors, self.shape)  # type: ignore[call-arg]

    def _spec(self) -> SparseTensorSpec:
        return self


def shaped(indices: Any, values: Any, dense_shape: Any, shape: ShapeLike) -> SparseTensor:
    """A sparse tensor whose dense shape is known to be compatible with `shape`."""
    result = SparseTensor(indices, values, dense_shape)
    result.set_shape(shape)
    return result


def as_sparse(value: Any) -> SparseTensor:
    """An argument that must be a sparse tensor, or the value of one."""
    return value if isinstance(value, SparseTensor) else SparseTensor.from_value(value)
