"""Taking parts of tensors and variables, and putting parts together."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import Operand, TensorLike, convert, convert_near, dtypes, operands
from rawops._runtime.tensors import SliceSpec, boolean_mask, run

from .._state.row_tables import RowTable
from .._state.trackable import unwrapped
from .._state.variable_slices import slice_of
from .elementwise import as_condition

__all__ = [
    "boolean_mask",
    "dynamic_partition",
    "dynamic_stitch",
    "gather",
    "gather_nd",
    "scatter_nd",
    "slice",
    "strided_slice",
    "tensor_scatter_nd_add",
    "tensor_scatter_nd_max",
    "tensor_scatter_nd_min",
    "tensor_scatter_nd_sub",
    "tensor_scatter_nd_update",
    "where",
]


def _indices(*values: TensorLike) -> list[Tensor]:
    """Integer inputs that share a dtype. Empty lists are integers too."""
    typed = [value for value in values if not isinstance(value, list | tuple) or len(value)]
    dtype = operands(*typed)[0].dtype if typed else dtypes.int32
    return [convert_near(value, dtype) for value in values]


def slice(
    input_: TensorLike, begin: TensorLike, size: TensorLike, name: str | None = None
) -> Tensor:
    """The block of `size` elements that starts at `begin`. A size of -1 reaches to the end."""
    return rawops.slice(input_, *_indices(begin, size), name=name)


def strided_slice(
    input_: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: Any = None,
    name: str | None = None,
) -> Tensor:
    """`input_[key]`, with the key spelled as vectors, and masks that have a bit for each item.

    If `var` is a variable, the result's `assign`, `assign_add` and `assign_sub` update that slice.
    """
    if strides is None:
        begin, end = _indices(begin, end)
        strides = rawops.ones_like(begin)

    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    spec = SliceSpec(tuple(_indices(begin, end, strides)), masks)
    result: Tensor = run("StridedSlice", (input_, *spec.bounds), masks, name)

    if var is not None:
        if not _is_variable(var):
            raise TypeError(f"var must be a variable, but it is {var!r:.80}")
        result._origin = slice_of(var, spec)
    return result


def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: bool | None = None,
    axis: TensorLike = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """The slices along `axis` that `indices` pick. Indices are always validated.

    The first `batch_dims` dimensions of `params` and `indices` are matched one to one, and `axis`
    is by default the next. Only the picked parts of a variable are copied.
    """
    if axis is None:
        axis = batch_dims

    params = unwrapped(params)
    if _is_variable(params) and type(axis) is int and axis == batch_dims >= 0:
        return rawops.resource_gather(
            params, indices, dtype=params.dtype, batch_dims=batch_dims, name=name
        )
    if isinstance(params, RowTable) and axis == batch_dims == 0:
        return params.sparse_read(indices, name)
    return rawops.gather_v2(params, indices, axis, batch_dims=batch_dims, name=name)


def _is_variable(value: Any) -> bool:
    return isinstance(value, Operand) and not isinstance(value, Tensor)


def _shape(value: TensorLike) -> Tensor:
    if _is_variable(value):
        return rawops.variable_shape(value, out_type=dtypes.int64)
    return rawops.shape(value, out_type=dtypes.int64)


def with_batch_coordinates(params: TensorLike, indices: Tensor, batch_dims: int) -> Tensor:
    """Put before each list of coordinates its own place among the first `batch_dims` dimensions."""
    if not params.shape[:batch_dims].is_compatible_with(indices.shape[:batch_dims]):
        raise rawops.errors.InvalidArgumentError(
            f"the shapes {params.shape} and, of indices, {indices.shape} must agree in their "
            f"first {batch_dims} dimensions"
        )
    if indices.dtype.is_integer and indices.dtype is not dtypes.int64:
        indices = rawops.cast(indices, DstT=dtypes.int64)

    outer = rawops.concat_v2([_shape(params)[:batch_dims], _shape(indices)[batch_dims:-1]], 0)
    places = rawops.where(rawops.fill(outer, True))[:, :batch_dims]
    places = rawops.reshape(places, rawops.concat_v2([outer, [batch_dims]], 0))
    return rawops.concat_v2([places, indices], -1)


def gather_nd(
    params: TensorLike,
    indices: TensorLike,
    batch_dims: int = 0,
    name: str | None = None,
    bad_indices_policy: str = "",
) -> Tensor:
    """The elements or slices at the coordinates that the last dimension of `indices` holds.

    With `bad_indices_policy="IGNORE"`, coordinates out of range give zeros.
    """
    params = unwrapped(params)
    is_variable = _is_variable(params)

    if batch_dims := operator.index(batch_dims):
        params, indices = params if is_variable else convert(params), convert(indices)
        for what, rank in (("params", params.shape.rank), ("indices", indices.shape.rank)):
            if batch_dims < 0 or (rank is not None and batch_dims >= rank):
                raise ValueError(
                    f"batch_dims must be from 0 to less than the rank of {what}, {rank}, "
                    f"but it is {batch_dims}"
                )
        indices = with_batch_coordinates(params, indices, batch_dims)

    if is_variable and not bad_indices_policy:
        return rawops.resource_gather_nd(params, indices, dtype=params.dtype, name=name)
    return rawops.gather_nd(params, indices, bad_indices_policy=bad_indices_policy, name=name)


def scatter_nd(
    indices: TensorLike,
    updates: TensorLike,
    shape: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """Zeros of `shape`, with `updates` added at the coordinates in `indices`."""
    indices, shape = _indices(indices, shape)
    return rawops.scatter_nd(
        indices, updates, shape, bad_indices_policy=bad_indices_policy, name=name
    )


def _scattered(
    op: Callable[..., Tensor],
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    policy: str,
    name: str | None,
) -> Tensor:
    tensor, updates = operands(tensor, updates)
    return op(tensor, indices, updates, bad_indices_policy=policy, name=name)


def tensor_scatter_nd_update(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """A copy of `tensor` with `updates` at the coordinates. Among repeated ones, the last wins."""
    return _scattered(rawops.tensor_scatter_update, tensor, indices, updates, "", name)


def tensor_scatter_nd_add(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """A copy of `tensor` with `updates` added at the coordinates in `indices`."""
    return _scattered(rawops.tensor_scatter_add, tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_sub(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """A copy of `tensor` with `updates` subtracted at the coordinates in `indices`."""
    return _scattered(rawops.tensor_scatter_sub, tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_min(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """A copy of `tensor` with the lesser of it and `updates` at the coordinates in `indices`."""
    return _scattered(rawops.tensor_scatter_min, tensor, indices, updates, bad_indices_policy, name)


def tensor_scatter_nd_max(
    tensor: TensorLike,
    indices: TensorLike,
    updates: TensorLike,
    bad_indices_policy: str = "",
    name: str | None = None,
) -> Tensor:
    """A copy of `tensor` with the greater of it and `updates` at the coordinates in `indices`."""
    return _scattered(rawops.tensor_scatter_max, tensor, indices, updates, bad_indices_policy, name)


def where(
    condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None
) -> Tensor:
    """`x` where `condition` holds and `y` elsewhere, all broadcast together.

    With only a condition: the coordinates of its true or nonzero elements, one to a row.
    """
    if x is None and y is None:
        return rawops.where(convert(condition), name=name)
    if x is None or y is None:
        raise ValueError("where needs both x and y, or neither")
    return rawops.select_v2(as_condition(condition), *operands(x, y), name=name)


def dynamic_partition(
    data: TensorLike, partitions: TensorLike, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """Deal the rows of `data` out to `num_partitions` tensors, as `partitions` says."""
    partitions = convert_near(partitions, dtypes.int32)
    return rawops.dynamic_partition(data, partitions, num_partitions=num_partitions, name=name)


def dynamic_stitch(
    indices: Sequence[TensorLike], data: Sequence[TensorLike], name: str | None = None
) -> Tensor:
    """Merge tensors, so that `result[indices[m][i]]` is `data[m][i]`. The last row given wins."""
    indices = [convert_near(part, dtypes.int32) for part in indices]
    return rawops.dynamic_stitch(indices, operands(*data), name=name)


def embedding_lookup(
    params: TensorLike, ids: TensorLike, max_norm: TensorLike = None, name: str | None = None
) -> Tensor:
    """The rows of a table that `ids` pick, scaled down to a norm of at most `max_norm`.

    `params` may be a list of shards that hold consecutive rows, as evenly as they can, with the
    longer ones first.
    """
    return lookup_in_shards(params, ids, "div", max_norm, name)


def lookup_in_shards(
    params: TensorLike, ids: TensorLike, strategy: str, max_norm: TensorLike, name: str | None
) -> Tensor:
    """`embedding_lookup` for shards of consecutive rows ("div"), or of rows in turn ("mod")."""
    if strategy not in ("div", "mod"):
        raise ValueError(f"partition_strategy must be 'div' or 'mod', but it is {strategy!r}")

    params = params._tables() if hasattr(params, "_tables") else params  # A partitioned variable.
    shards = list(params) if isinstance(params, list | tuple) else [params]
    if not shards:
        raise ValueError("params must hold at least one table, but it is empty")

    (ids,) = [ids] if isinstance(shards[0], RowTable) and len(shards) == 1 else _indices(ids)
    if len(shards) == 1:
        rows = gather(shards[0], ids, name=name)
    else:
        rows = _gather_from_shards(shards, ids, strategy, name)
    if max_norm is None:
        return rows

    axes = rawops.range(rawops.rank(convert(ids)), rawops.rank(rows), 1)
    squares = rawops.sum(rows * rows, axes, keep_dims=True)
    limit = convert_near(max_norm, rows.dtype)
    return rows * limit / rawops.sqrt(rawops.maximum(squares, limit * limit))


def _gather_from_shards(
    shards: list[TensorLike], ids: Tensor, strategy: str, name: str | None
) -> Tensor:
    if not ids.dtype.is_integer:
        raise TypeError(f"ids must be integers, but they are {ids.dtype.name}")

    count = len(shards)
    flat = rawops.cast(rawops.reshape(ids, [-1]), DstT=dtypes.int64)

    if strategy == "mod":
        owners, rows = flat % count, flat // count
    else:
        total = rawops.add_n([_shape(shard)[0] for shard in shards])
        short, longer = total // count, total % count
        owners = rawops.maximum(flat // (short + 1), (flat - longer) // rawops.maximum(short, 1))
        owners = rawops.maximum(rawops.minimum(owners, count - 1), 0)  # `gather` refuses bad ids.
        rows = flat - owners * short - rawops.minimum(owners, longer)

    owners = rawops.cast(owners, DstT=dtypes.int32)
    places = dynamic_partition(rawops.range(0, rawops.size(flat), 1), owners, count)
    found = list(map(gather, shards, dynamic_partition(rows, owners, count)))

    merged = dynamic_stitch(places, found)
    shape = rawops.concat_v2([_shape(ids), _shape(merged)[1:]], 0)
    return rawops.reshape(merged, shape, name=name)
