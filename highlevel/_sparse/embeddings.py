"""Bags of embeddings: each row of a sparse tensor of ids becomes one combined row of a table."""

from __future__ import annotations

from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, dtypes

from .._ops.axes import as_column
from .._ops.elementwise import cast
from .._ops.indexing import lookup_in_shards
from .functions import fill_empty_rows, reshape, retain, segment_mean, segment_sqrt_n, segment_sum
from .tensor import SparseTensor, as_sparse

_COMBINERS = {"sum": segment_sum, "mean": segment_mean, "sqrtn": segment_sqrt_n}


def lookup_bags(
    params: Any,
    sp_ids: SparseTensor,
    sp_weights: SparseTensor | None,
    combiner: str | None,
    strategy: str,
    max_norm: TensorLike,
    name: str | None,
) -> Tensor:
    """`embedding_lookup_sparse` for either way of sharding a table."""
    combiner = "mean" if combiner is None else combiner
    if combiner not in _COMBINERS:
        raise ValueError(f"combiner must be 'mean', 'sqrtn' or 'sum', but it is {combiner!r}")

    ids = as_sparse(sp_ids)
    bags = ids.indices[:, 0]
    if sp_weights is None:
        distinct, places = rawops.unique(ids.values)
        rows = lookup_in_shards(params, distinct, strategy, max_norm, None)
        return _COMBINERS[combiner](rows, places, bags, name=name)

    weights = as_sparse(sp_weights).values
    weights.shape.assert_is_compatible_with(ids.values.shape)
    rows = lookup_in_shards(params, ids.values, strategy, max_norm, None)
    wide = dtypes.float32 if rows.dtype.is_floating and rows.dtype.size == 2 else rows.dtype
    weights = as_column(cast(weights, wide), rows)

    def add_up(terms: Tensor) -> Tensor:
        return segment_sum(terms, rawops.range(0, rawops.size(bags), 1), bags)

    sums = add_up(cast(rows, wide) * weights)
    if combiner != "sum":
        scale = add_up(weights) if combiner == "mean" else rawops.sqrt(add_up(weights * weights))
        sums = rawops.div_no_nan(sums, scale)
    return rawops.identity(cast(sums, rows.dtype), name=name)


def lookup_bags_safely(
    params: Any,
    sp_ids: SparseTensor,
    sp_weights: SparseTensor | None,
    combiner: str | None,
    default_id: int | None,
    strategy: str,
    max_norm: TensorLike,
    name: str | None,
) -> Tensor:
    """`safe_embedding_lookup_sparse` for either way of sharding a table."""
    if params is None:
        raise ValueError("embedding_weights must be a table or a list of shards, but it is None")

    given = as_sparse(sp_ids)
    batch = given.dense_shape[:-1]
    ids = reshape(given, [rawops.prod(batch, 0), given.dense_shape[-1]])
    weights = None if sp_weights is None else ids.with_values(as_sparse(sp_weights).values)

    is_valid = ids.values >= 0
    if weights is not None:
        is_valid &= (weights.values > 0) | (combiner == "sum")
        weights, _ = fill_empty_rows(retain(weights, is_valid), 1)
    ids, was_empty = fill_empty_rows(retain(ids, is_valid), default_id or 0)

    rows = lookup_bags(params, ids, weights, combiner, strategy, max_norm, None)
    if default_id is None:
        rows = rawops.select_v2(as_column(was_empty, rows), convert(0, rows.dtype), rows)

    shape = rawops.concat_v2([batch, rawops.shape(rows, out_type=dtypes.int64)[1:]], 0)
    result = rawops.reshape(rows, shape, name=name)
    result.set_shape(given.shape[:-1].concatenate(rows.shape[1:]))
    return result


def embedding_lookup_sparse(
    params: Any,
    sp_ids: SparseTensor,
    sp_weights: SparseTensor | None,
    combiner: str | None = None,
    max_norm: TensorLike = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    """For each row of ids, the weighted "mean", "sum" or "sqrtn" of their rows of a table.

    The result ends with the last row that has ids. `allow_fast_lookup` changes no result.
    """
    return lookup_bags(params, sp_ids, sp_weights, combiner, "div", max_norm, name)


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: SparseTensor,
    sparse_weights: SparseTensor | None = None,
    combiner: str | None = "mean",
    default_id: int | None = None,
    max_norm: TensorLike = None,
    name: str | None = None,
    allow_fast_lookup: bool = False,
) -> Tensor:
    """`embedding_lookup_sparse` along the last axis, where empty rows give zeros or `default_id`.

    Negative ids are dropped, and so are weights of 0 or less unless the combiner is "sum".
    """
    return lookup_bags_safely(
        embedding_weights, sparse_ids, sparse_weights, combiner, default_id, "div", max_norm, name
    )
