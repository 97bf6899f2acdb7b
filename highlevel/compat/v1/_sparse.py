"""TensorFlow 1's spellings of the functions on sparse tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import highlevel
import rawops
from highlevel import sparse
from highlevel._sparse.embeddings import lookup_bags, lookup_bags_safely
from highlevel._sparse.tensor import SparseTensor, SparseTensorSpec, SparseTensorValue, as_sparse
from rawops import Tensor
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert, dtypes, operands

from ._adapting import either, named_after

sparse_fill_empty_rows, sparse_reorder = sparse.fill_empty_rows, sparse.reorder
sparse_reshape, sparse_retain, sparse_slice = sparse.reshape, sparse.retain, sparse.slice
sparse_tensor_dense_matmul, sparse_tensor_to_dense = sparse.sparse_dense_matmul, sparse.to_dense


def sparse_placeholder(
    dtype: DTypeLike, shape: ShapeLike = None, name: str | None = None
) -> SparseTensor:
    """A sparse tensor that is fed a `SparseTensorValue`. A fully known shape need not be fed."""
    spec = SparseTensorSpec(shape, dtype)
    parts = []
    for part, role in zip(spec._components(), ("indices", "values", "shape"), strict=True):
        label = name and f"{name}/{role}"
        if role == "shape" and spec.shape.is_fully_defined():
            dims = convert(spec.shape, dtypes.int64)
            parts.append(highlevel.placeholder_with_default(dims, part.shape, label))
        else:
            parts.append(highlevel.placeholder(part.dtype, part.shape, label))
    return spec._with_components(parts)


def convert_to_tensor_or_sparse_tensor(
    value: Any, dtype: DTypeLike = None, name: str | None = None
) -> Any:
    """`convert_to_tensor`, except that a sparse tensor stays one."""
    if not isinstance(value, SparseTensor | SparseTensorValue):
        return highlevel.convert_to_tensor(value, dtype, name=name)

    result = as_sparse(value)
    if dtype is not None and result.dtype != dtype:
        raise RuntimeError(f"the sparse tensor is {result.dtype.name}, but {dtype} is needed")
    return result


def sparse_to_dense(
    sparse_indices: TensorLike,
    output_shape: TensorLike,
    sparse_values: TensorLike,
    default_value: TensorLike = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """A tensor with the values, or one scalar, at the indices, and the default elsewhere."""
    indices, shape = operands(sparse_indices, output_shape)
    values, default = operands(sparse_values, default_value)
    return rawops.sparse_to_dense(
        indices, shape, values, default, validate_indices=validate_indices, name=name
    )


def _reduction(output_is_sparse: bool) -> Callable[..., Any]:
    def reduce_sum(
        sp_input: SparseTensor,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        reduction_axes: TensorLike = None,
        keep_dims: bool | None = None,
    ) -> Any:
        """The sums of a sparse tensor along axes, by default all of them."""
        axis = either("axis", axis, "reduction_axes", reduction_axes)
        keepdims = either("keepdims", keepdims, "keep_dims", keep_dims)
        return sparse.reduce_sum(sp_input, axis, keepdims, output_is_sparse)

    return reduce_sum


sparse_reduce_sum, sparse_reduce_sum_sparse = _reduction(False), _reduction(True)


def _with_name_first(combine: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def by_segment(
        data: TensorLike,
        indices: TensorLike,
        segment_ids: TensorLike,
        name: str | None = None,
        num_segments: TensorLike = None,
        sparse_gradient: bool = False,
    ) -> Tensor:
        return combine(data, indices, segment_ids, num_segments, name, sparse_gradient)

    return named_after(combine, by_segment)


sparse_segment_sum = _with_name_first(sparse.segment_sum)
sparse_segment_mean = _with_name_first(sparse.segment_mean)
sparse_segment_sqrt_n = _with_name_first(sparse.segment_sqrt_n)


def embedding_lookup_sparse(
    params: Any,
    sp_ids: SparseTensor,
    sp_weights: SparseTensor | None,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: TensorLike = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    """For each row of ids, the weighted "mean", "sum" or "sqrtn" of their rows of a table."""
    return lookup_bags(params, sp_ids, sp_weights, combiner, partition_strategy, max_norm, name)


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: SparseTensor,
    sparse_weights: SparseTensor | None = None,
    combiner: str | None = "mean",
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: TensorLike = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    """`embedding_lookup_sparse` that drops invalid ids, and fills in for the empty rows."""
    bags = sparse_ids, sparse_weights, combiner, default_id
    return lookup_bags_safely(embedding_weights, *bags, partition_strategy, max_norm, name)
