"""Parsing serialized `Example` messages into tensors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import rawops
from rawops import Tensor, TensorShape, as_dtype
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert, dtypes

from .._sparse.functions import reorder
from .._sparse.tensor import SparseTensor, shaped
from .making import zeros


class FixedLenFeature(NamedTuple):
    """A feature of one shape, which is required unless it has a default."""

    shape: ShapeLike
    dtype: DTypeLike
    default_value: TensorLike = None


class FixedLenSequenceFeature(NamedTuple):
    """Any number of steps of one shape, padded with a scalar default to the longest."""

    shape: ShapeLike
    dtype: DTypeLike
    allow_missing: bool = False
    default_value: TensorLike = None


class VarLenFeature(NamedTuple):
    """A feature of any length, which becomes a row of a sparse tensor."""

    dtype: DTypeLike


class SparseFeature(NamedTuple):
    """A sparse tensor of the shape `size`, with a feature for each index and one for the values."""

    index_key: Any
    value_key: str
    dtype: DTypeLike
    size: Any
    already_sorted: bool = False


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _shape_and_default(key: str, feature: Any) -> tuple[TensorShape, Tensor]:
    """What the op needs for a dense feature. An empty default is none."""
    shape, dtype, given = TensorShape(feature.shape), as_dtype(feature.dtype), feature.default_value
    if not shape.is_fully_defined():
        raise ValueError(
            f"the shape of {key!r} must be fully known, but it is {shape}: a "
            "FixedLenSequenceFeature takes any number of steps"
        )

    default = None if given is None else convert(given, dtype)
    if default is not None and default.dtype is not dtype:
        raise ValueError(f"{key!r} is {dtype.name}, but its default is {default.dtype.name}")
    if isinstance(feature, FixedLenFeature):
        return shape, convert([], dtype) if default is None else rawops.reshape(default, shape)

    if not feature.allow_missing:
        raise ValueError(f"{key!r} is a FixedLenSequenceFeature, so it needs allow_missing=True")
    return TensorShape([None, *shape]), zeros([], dtype) if default is None else default


def _assembled(feature: SparseFeature, lists: dict[str, SparseTensor]) -> SparseTensor:
    values = lists[feature.value_key]
    columns = [lists[key].values[:, None] for key in _listed(feature.index_key)]
    indices = rawops.concat_v2([values.indices[:, :-1], *columns], 1)
    size = _listed(feature.size)

    dense_shape = rawops.concat_v2([values.dense_shape[:-1], size], 0)
    result = shaped(indices, values.values, dense_shape, values.shape[:-1].concatenate(size))
    return result if feature.already_sorted else reorder(result)


def parse_example(
    serialized: TensorLike,
    features: Mapping[str, Any],
    example_names: TensorLike = None,
    name: str | None = None,
) -> dict[str, Any]:
    """The features of one serialized `Example`, or of a vector of them, by their keys.

    `example_names` label the examples in error messages.
    """
    if not features:
        raise ValueError(f"features must describe at least one feature, but it is {features!r}")

    dense: dict[str, tuple[TensorShape, Tensor]] = {}
    sparse: dict[str, DTypeLike] = {}
    for key, feature in sorted(features.items()):
        wanted = {}
        if isinstance(feature, FixedLenFeature | FixedLenSequenceFeature):
            dense[key] = _shape_and_default(key, feature)
        elif isinstance(feature, VarLenFeature):
            wanted = {key: feature.dtype}
        elif isinstance(feature, SparseFeature):
            wanted = dict.fromkeys(_listed(feature.index_key), dtypes.int64)
            wanted[feature.value_key] = feature.dtype
        else:
            raise ValueError(f"{key!r} must be described by a feature, not by {feature!r:.80}")

        for source, dtype in wanted.items():
            if sparse.setdefault(source, as_dtype(dtype)) != dtype:
                raise ValueError(f"{source!r} cannot be both {sparse[source]} and {dtype}")

    serialized = convert(serialized, dtypes.string)
    indices, values, shapes, tensors, _, _ = rawops.parse_example_v2(
        serialized,
        [] if example_names is None else example_names,
        list(sparse),
        list(dense),
        [],
        [default for _, default in dense.values()],
        num_sparse=len(sparse),
        sparse_types=list(sparse.values()),
        ragged_value_types=[],
        ragged_split_types=[],
        dense_shapes=[shape for shape, _ in dense.values()],
        name=name,
    )

    rows = serialized.shape.concatenate([None])
    parts = zip(sparse, indices, values, shapes, strict=True)
    lists = {key: shaped(places, items, shape, rows) for key, places, items, shape in parts}
    found = lists | dict(zip(dense, tensors, strict=True))
    return {
        key: _assembled(feature, lists) if isinstance(feature, SparseFeature) else found[key]
        for key, feature in sorted(features.items())
    }


def parse_single_example(
    serialized: TensorLike,
    features: Mapping[str, Any],
    example_names: TensorLike = None,
    name: str | None = None,
) -> dict[str, Any]:
    """`parse_example` for a scalar, so that the results have no axis for the batch."""
    serialized = convert(serialized, dtypes.string)
    if serialized.shape.rank:
        raise ValueError(f"serialized must be a scalar, but its shape is {serialized.shape}")
    if serialized.shape.rank is None:
        serialized = rawops.ensure_shape(serialized, shape=[])
    return parse_example(serialized, features, example_names, name)
