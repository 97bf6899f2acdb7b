"""The arguments of a dataset's methods: checked, and made into tensors or specs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

import rawops
from rawops import Tensor, TensorShape, TensorSpec
from rawops._runtime import Operand, TensorLike, convert, dtypes, static_value

from .. import nest
from .structure import Element, Structure, flatten_like

STRING = Structure(TensorSpec([], dtypes.string))


def count_of(value: TensorLike, default: TensorLike = None) -> Tensor:
    """An integer scalar."""
    value = default if value is None else value
    tensor = convert(value, dtypes.int64 if isinstance(value, int) else None)
    if not tensor.dtype.is_integer or tensor.shape.rank:
        raise TypeError(f"expected an integer, but got {value!r:.80}")
    return tensor


def flag_of(value: TensorLike) -> Tensor:
    """A boolean scalar."""
    return convert(value if isinstance(value, Operand) else bool(value))


def strings_of(paths: Any) -> Tensor:
    """One path or several, as a tensor."""
    plain = nest.map_structure(lambda x: os.fspath(x) if isinstance(x, os.PathLike) else x, paths)
    tensor = convert(plain, dtypes.string)
    if tensor.dtype is not dtypes.string:
        raise TypeError(f"paths must be strings, but they are {tensor.dtype.name}")
    return tensor


def untracked(leaves: Sequence[Any]) -> Element:
    """The same leaves, unknown to any tape: no gradient flows through a dataset."""
    return [rawops.stop_gradient(x) if isinstance(x, Tensor) else x for x in leaves]


def declared(signature: Any, types: Any, shapes: Any) -> Structure:
    """The structure that a generator is said to yield."""
    if (signature is None) == (types is None) or (signature is not None and shapes is not None):
        raise TypeError("pass either output_signature, or output_types and perhaps output_shapes")
    if signature is None:
        return Structure.from_types(types, shapes)

    for spec in nest.flatten(signature):
        if not (spec is None or isinstance(spec, TensorSpec) or hasattr(spec, "_spec")):
            raise TypeError(f"output_signature must hold specs, but it has {spec!r:.80}")
    return Structure(tuple(signature) if isinstance(signature, list) else signature)


def rows_of(structure: Structure, use: str) -> Structure:
    """The structure of one row."""
    rows = TensorShape([None])

    def without_first(shape: TensorShape) -> TensorShape:
        nonlocal rows
        if shape.rank == 0:
            raise ValueError(f"{use} needs tensors that have rows, but one is a scalar")
        if not rows.is_compatible_with(shape[:1]):
            raise ValueError(f"{use} needs one number of rows, but got {rows[0]} and {shape[0]}")
        rows = rows.merge_with(shape[:1])
        return shape[1:]

    if not structure.tensor_specs:
        raise ValueError(f"{use} needs at least one tensor")
    return structure.reshaped(without_first, use)


def batch_dimension(size: Tensor, only_whole: Tensor) -> TensorShape:
    """The first dimension of a batch, as far as it is known."""
    rows = static_value(size) if static_value(only_whole) else None
    return TensorShape([None if rows is None or rows < 1 else int(rows)])


def padded_shapes(structure: Structure, given: Any) -> tuple[list[TensorShape], list[Tensor]]:
    """For each leaf the shape to pad it to: as far as it is known, and as a vector."""
    if not structure.is_dense:
        raise TypeError(f"only dense tensors can be padded, not {structure.spec}")

    own = [spec.shape for spec in structure.specs]
    if given is None and any(shape.rank is None for shape in own):
        raise ValueError("padded_shapes is needed, since the rank of a tensor is unknown")

    vectors = list(map(_dims_of, own if given is None else flatten_like(structure.spec, given)))
    shapes = list(map(_shape_in, vectors))
    for before, after in zip(own, shapes, strict=True):
        if not _can_hold(after, before):
            raise ValueError(f"the shape {before} cannot be padded to {after}")
    return shapes, vectors


def _dims_of(shape: Any) -> Tensor:
    if isinstance(shape, Operand):
        return convert(shape)
    dims = [shape] if isinstance(shape, int) else shape
    return convert([-1 if dim is None else dim for dim in dims] or np.zeros(0, int), dtypes.int64)


def _shape_in(vector: Tensor) -> TensorShape:
    dims, rank = static_value(vector), vector.shape.with_rank(1).num_elements()
    if dims is None:
        return TensorShape(None if rank is None else [None] * rank)
    return TensorShape([None if dim < 0 else dim for dim in dims.tolist()])


def _can_hold(padded: TensorShape, shape: TensorShape) -> bool:
    if padded.rank is None or shape.rank is None:
        return True
    pairs = zip(padded.as_list(), shape.as_list(), strict=False)
    return padded.rank == shape.rank and all(a is None or b is None or a >= b for a, b in pairs)


def padding_values(structure: Structure, given: Any) -> list[Tensor]:
    """For each leaf the scalar to pad it with."""
    is_shared = not nest.is_nested(given)
    values = [given] * len(structure.specs) if is_shared else flatten_like(structure.spec, given)
    fills = []

    for value, spec in zip(values, structure.specs, strict=True):
        if value is None:
            value = b"" if spec.dtype is dtypes.string else np.zeros((), spec.dtype.as_numpy_dtype)
        fills.append(convert(value, spec.dtype))
        if not TensorSpec([], spec.dtype).is_compatible_with(fills[-1]):
            raise TypeError(f"the padding must be a scalar of {spec.dtype.name}, not {value!r:.80}")
    return fills
