"""Measuring tensors, and rearranging their elements."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import rawops
from rawops import Tensor, TensorShape
from rawops._runtime import DTypeLike, ShapeLike, TensorLike, convert, dtypes, operands
from rawops._runtime.graphs import certain_rank

from .tensors import Sparse

__all__ = ["shape", "shape_n", "size", "rank", "reshape", "transpose", "squeeze", "expand_dims"]
__all__ += ["broadcast_to", "broadcast_dynamic_shape", "ensure_shape", "bitcast"]
__all__ += ["concat", "stack", "unstack", "split", "tile", "pad", "reverse", "roll"]


def shape(input: TensorLike, out_type: DTypeLike = None, name: str | None = None) -> Tensor:
    """The dimensions of a tensor when the op runs, as a vector. By default they are int32."""
    if isinstance(input, Sparse) and input.dense_shape is not None:
        return rawops.cast(input.dense_shape, DstT=out_type or dtypes.int32, name=name)
    return rawops.shape(input, out_type=out_type or dtypes.int32, name=name)


def shape_n(
    input: Sequence[TensorLike], out_type: DTypeLike = dtypes.int32, name: str | None = None
) -> list[Tensor]:
    """The dimensions of each of several tensors of one dtype."""
    return rawops.shape_n(input, out_type=out_type, name=name)


def size(input: TensorLike, out_type: DTypeLike = None, name: str | None = None) -> Tensor:
    """The number of elements in a tensor. By default it is int32."""
    if isinstance(input, Sparse):
        return rawops.prod(shape(input, out_type), 0, name=name)
    return rawops.size(input, out_type=out_type or dtypes.int32, name=name)


def rank(input: TensorLike, name: str | None = None) -> Tensor:
    """The number of dimensions of a tensor."""
    return (
        size(shape(input), name=name)
        if isinstance(input, Sparse)
        else rawops.rank(input, name=name)
    )


def reshape(tensor: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """The same elements under another shape, in which one -1 is worked out. Nothing is copied."""
    return rawops.reshape(tensor, shape, name=name)


def transpose(
    a: TensorLike, perm: TensorLike = None, conjugate: bool = False, name: str | None = "transpose"
) -> Tensor:
    """Permute the axes, so that axis `i` of the result is `perm[i]`. By default, reverse them.

    Every dtype is real, so `conjugate` changes nothing.
    """
    if perm is None:
        a = convert(a)
        axes = certain_rank(a)
        perm = rawops.range(rank(a) - 1, -1, -1) if axes is None else [*range(axes)][::-1]
    return rawops.transpose(a, perm, name=name)


def squeeze(input: TensorLike, axis: TensorLike = None, name: str | None = None) -> Tensor:
    """Remove the dimensions in `axis`, which must have length 1. By default, all that do."""
    axes = () if axis is None else (axis,) if _is_one_number(axis) else axis
    return rawops.squeeze(input, axis=tuple(map(operator.index, axes)), name=name)


def _is_one_number(value: TensorLike) -> bool:
    return not hasattr(value, "__len__") or getattr(value, "ndim", None) == 0


def expand_dims(input: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Insert a dimension of length 1, which becomes `axis` of the result."""
    return rawops.expand_dims(input, axis, name=name)


def broadcast_to(input: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """Repeat a tensor to fill a shape, by NumPy's rules."""
    return rawops.broadcast_to(input, shape, name=name)


def broadcast_dynamic_shape(shape_x: TensorLike, shape_y: TensorLike) -> Tensor:
    """The shape that tensors of two shapes broadcast to."""
    return rawops.broadcast_args(shape_x, shape_y)


def ensure_shape(x: TensorLike, shape: ShapeLike, name: str | None = None) -> Tensor:
    """`x`, checked against a shape when the op runs. In a graph it gains that static shape."""
    return rawops.ensure_shape(x, shape=TensorShape(shape), name=name)


def bitcast(input: TensorLike, type: DTypeLike, name: str | None = None) -> Tensor:
    """The same bytes as another dtype. A change of width adds or removes the last axis."""
    return rawops.bitcast(input, type=type, name=name)


def concat(values: TensorLike, axis: TensorLike, name: str | None = "concat") -> Tensor:
    """Join a list of tensors along an axis. Their other dimensions must agree."""
    if not isinstance(values, (list, tuple)):
        values = [values]
    if len(values) == 1:
        return rawops.identity(values[0], name=name)
    return rawops.concat_v2(operands(*values), axis, name=name)


def _check_axis(axis: int, axes: int) -> None:
    if not -axes <= axis < axes:
        raise ValueError(f"axis must be in [{-axes}, {axes}), but it is {axis}")


def stack(values: TensorLike, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Join a list of tensors of one shape along a new axis."""
    if axis == 0 and not (isinstance(values, (list, tuple)) and any(map(_is_tensor, values))):
        return rawops.convert_to_tensor(values, name=name)

    tensors = operands(*values)
    if axis != 0 and tensors and (axes := tensors[0].shape.rank) is not None:
        _check_axis(axis, axes + 1)
    return rawops.pack(tensors, axis=axis, name=name)


def _is_tensor(value: object) -> bool:
    return isinstance(value, Tensor)


def unstack(
    value: TensorLike, num: int | None = None, axis: int = 0, name: str | None = "unstack"
) -> list[Tensor]:
    """The slices along an axis. Where that axis has no static length, `num` gives it."""
    value = convert(value)
    if num is None:
        static = value.shape
        if static.rank is not None:
            _check_axis(axis, static.rank)
        if (num := static[axis]) is None:
            raise ValueError(f"give `num`, since axis {axis} of the shape {static} is unknown")
    return rawops.unpack(value, num=num, axis=axis, name=name)


def split(
    value: TensorLike,
    num_or_size_splits: TensorLike,
    axis: TensorLike = 0,
    num: int | None = None,
    name: str | None = "split",
) -> list[Tensor]:
    """Cut along an axis, into a number of equal pieces or into pieces of the given sizes.

    One size may be -1. Where the sizes are a tensor of unknown length, `num` gives that.
    """
    if not hasattr(num_or_size_splits, "__len__"):
        return rawops.split(axis, value, num_split=num_or_size_splits, name=name)

    sizes = convert(num_or_size_splits)
    if sizes.shape.rank == 0:
        raise ValueError("num_or_size_splits must be a Python integer or a vector of sizes")
    if num is None and (num := sizes.shape[0]) is None:
        raise ValueError("give `num`, since the length of num_or_size_splits is unknown")
    return rawops.split_v(value, sizes, axis, num_split=num, name=name)


def tile(input: TensorLike, multiples: TensorLike, name: str | None = None) -> Tensor:
    """Repeat a tensor `multiples[i]` times along each axis `i`."""
    return rawops.tile(input, multiples, name=name)


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> Tensor:
    """Add `paddings[i][0]` elements before each axis `i`, and `paddings[i][1]` after it.

    They are a constant, or a mirror image that repeats the edge ("SYMMETRIC") or not ("REFLECT").
    """
    if mode.upper() in ("REFLECT", "SYMMETRIC"):
        return rawops.mirror_pad(tensor, paddings, mode=mode.upper(), name=name)
    if mode.upper() != "CONSTANT":
        raise ValueError(f"mode must be CONSTANT, REFLECT or SYMMETRIC, but it is {mode!r}")

    if type(constant_values) is int and constant_values == 0:
        return rawops.pad(tensor, paddings, name=name)
    tensor, constant_values = operands(tensor, constant_values)
    return rawops.pad_v2(tensor, paddings, constant_values, name=name)


def reverse(tensor: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Reverse a tensor along a list of axes."""
    return rawops.reverse_v2(tensor, axis, name=name)


def roll(input: TensorLike, shift: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Shift elements along one axis or several. Those that pass the end come back at the start."""
    return rawops.roll(input, shift, axis, name=name)
