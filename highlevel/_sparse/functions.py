"""Functions on sparse tensors."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes, static_value

from .._ops.making import zeros
from .tensor import SparseTensor, SparseTensorValue, as_sparse, shaped

__all__ = ["fill_empty_rows", "from_dense", "reduce_sum", "reorder", "reshape", "retain", "slice"]
__all__ += ["segment_mean", "segment_sqrt_n", "segment_sum", "sparse_dense_matmul", "to_dense"]


def to_dense(
    sp_input: SparseTensor,
    default_value: TensorLike = None,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """The dense tensor. `validate_indices` refuses indices that are unsorted or repeated."""
    x = as_sparse(sp_input)
    default = zeros([], x.dtype) if default_value is None else convert(default_value, x.dtype)
    dense = rawops.sparse_to_dense(
        x.indices, x.dense_shape, x.values, default, validate_indices=validate_indices, name=name
    )
    dense.set_shape(x.shape)
    return dense


def from_dense(tensor: TensorLike, name: str | None = None) -> SparseTensor:
    """The elements that are not zero, false or empty."""
    tensor = convert(tensor)
    indices = rawops.where(rawops.not_equal(tensor, zeros([], tensor.dtype)))
    values = rawops.gather_nd([tensor], rawops.pad(indices, [[0, 0], [1, 0]]), name=name)
    return shaped(indices, values, rawops.shape(tensor, out_type=dtypes.int64), tensor.shape)


def reshape(sp_input: SparseTensor, shape: TensorLike, name: str | None = None) -> SparseTensor:
    """The same values under another dense shape, of which one dimension may be -1."""
    x, shape = as_sparse(sp_input), _as_int64(shape)
    indices, dense_shape = rawops.sparse_reshape(x.indices, x.dense_shape, shape, name=name)

    dims = static_value(shape)
    known = None if dims is None else [None if dim < 0 else dim for dim in dims.tolist()]
    return shaped(indices, x.values, dense_shape, known)


def _as_int64(value: TensorLike) -> Tensor:
    tensor = convert(value, dtypes.int64)
    return tensor if tensor.dtype is dtypes.int64 else rawops.cast(tensor, DstT=dtypes.int64)


def reorder(sp_input: SparseTensor, name: str | None = None) -> SparseTensor:
    """The same sparse tensor with its entries in row-major order."""
    x = as_sparse(sp_input)
    indices, values = rawops.sparse_reorder(*x._components(), name=name)
    return shaped(indices, values, x.dense_shape, x.shape)


def retain(sp_input: SparseTensor, to_retain: TensorLike) -> SparseTensor:
    """Only the entries for which a vector of booleans is true."""
    x, mask = as_sparse(sp_input), convert(to_retain, dtypes.bool)
    mask.shape.assert_is_compatible_with(x.values.shape.with_rank(1))

    kept = rawops.reshape(rawops.where(mask), [-1])
    indices, values = rawops.gather_v2(x.indices, kept, 0), rawops.gather_v2(x.values, kept, 0)
    return shaped(indices, values, x.dense_shape, x.shape)


def slice(
    sp_input: SparseTensor, start: TensorLike, size: TensorLike, name: str | None = None
) -> SparseTensor:
    """The part that lies in a box, which is cut off where the tensor ends."""
    parts = *as_sparse(sp_input)._components(), _as_int64(start), _as_int64(size)
    return SparseTensor(*rawops.sparse_slice(*parts, name=name))


def fill_empty_rows(
    sp_input: SparseTensor, default_value: TensorLike, name: str | None = None
) -> tuple[SparseTensor, Tensor]:
    """The tensor with a default at the start of each empty row, and which rows those were."""
    x = as_sparse(sp_input)
    parts = *x._components(), convert(default_value, x.dtype)
    indices, values, was_empty, _ = rawops.sparse_fill_empty_rows(*parts, name=name)
    return shaped(indices, values, x.dense_shape, x.shape), was_empty


def reduce_sum(
    sp_input: SparseTensor,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """The sums along axes, by default all of them, as a dense tensor or a sparse one."""
    x = as_sparse(sp_input)
    axis = rawops.range(0, rawops.size(x.dense_shape), 1) if axis is None else axis
    reduce = rawops.sparse_reduce_sum_sparse if output_is_sparse else rawops.sparse_reduce_sum

    result: Any = reduce(*x._components(), axis, keep_dims=bool(keepdims), name=name)
    return SparseTensor(*result) if output_is_sparse else result


def sparse_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """The dense product of two matrices, of which either one is sparse."""
    if isinstance(b, SparseTensor | SparseTensorValue):
        flipped = sparse_dense_matmul(b, convert(sp_a), not adjoint_b, not adjoint_a)
        return rawops.transpose(flipped, [1, 0], name=name)

    a = as_sparse(sp_a)
    return rawops.sparse_tensor_dense_mat_mul(
        *a._components(), convert(b, a.dtype), adjoint_a=adjoint_a, adjoint_b=adjoint_b, name=name
    )


def _by_segment(how: str, inputs: list[TensorLike], count: TensorLike, **options: Any) -> Tensor:
    if count is not None:
        how, inputs = f"{how}WithNumSegments", [*inputs, count]
    result: Tensor = rawops.execute(f"SparseSegment{how}", inputs, **options)
    return result


def segment_sum(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """For each of the sorted `segment_ids`, the sum of the rows of `data` that `indices` pick."""
    inputs = [data, indices, segment_ids]
    return _by_segment("Sum", inputs, num_segments, name=name, sparse_gradient=sparse_gradient)


def segment_mean(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """`segment_sum` divided by the number of rows in each segment."""
    inputs = [data, indices, segment_ids]
    return _by_segment("Mean", inputs, num_segments, name=name, sparse_gradient=sparse_gradient)


def segment_sqrt_n(
    data: TensorLike,
    indices: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """`segment_sum` divided by the square root of the number of rows in each segment."""
    inputs = [data, indices, segment_ids]
    return _by_segment("SqrtN", inputs, num_segments, name=name, sparse_gradient=sparse_gradient)
