"""The stages that put elements together along a first axis, or take them apart along it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

import rawops
from rawops import Tensor, errors
from rawops._runtime import convert

from .._ops.shapes import concat
from .._sparse.tensor import SparseTensor
from .pipeline import Loader, Pipeline, at_least
from .structure import Element


def slices(*leaves: Any) -> Pipeline:
    """The rows of some leaves. The items are their numbers, so a batch is one gather."""
    sizes = {_num_rows(leaf) for leaf in leaves if leaf is not None}
    if len(sizes) != 1:
        raise errors.InvalidArgumentError(
            f"the tensors to slice must have one number of rows, but they have {sorted(sizes)}"
        )

    (size,) = sizes
    columns = [leaf if isinstance(leaf, Tensor) else _other_rows(leaf, size) for leaf in leaves]

    def gather(rows: list[int]) -> Element:
        indices = convert(np.array(rows, np.int64))
        return [
            rawops.gather_v2(column, indices, 0)
            if isinstance(column, Tensor)
            else _stacked([column[row] for row in rows])
            for column in columns
        ]

    loader = Loader(lambda row: [column[row] for column in columns], gather)
    return Pipeline(range(size).__iter__, size, loader)


def _num_rows(leaf: Any) -> int:
    if not leaf.shape.rank:
        raise errors.InvalidArgumentError("a scalar cannot be sliced into rows")
    return int(leaf.shape[0])


def _other_rows(leaf: SparseTensor | None, size: int) -> list[Any]:
    if leaf is None:
        return [None] * size

    indices, values, shape = (np.asarray(part) for part in leaf._components())
    order = np.argsort(indices[:, 0], kind="stable")
    bounds = np.searchsorted(indices[order, 0], range(size + 1))
    rows = (order[start:end] for start, end in itertools.pairwise(bounds))
    return [
        SparseTensor(indices[row, 1:], convert(values[row], leaf.dtype), shape[1:]) for row in rows
    ]


def _stacked(leaves: Sequence[Any]) -> Any:
    if leaves[0] is None:
        return None
    if isinstance(leaves[0], SparseTensor):
        return _stacked_sparse(leaves)

    try:
        return rawops.pack(leaves)
    except errors.InvalidArgumentError:
        shapes = list(dict.fromkeys(str(leaf.shape) for leaf in leaves))
        raise errors.InvalidArgumentError(
            f"the tensors of a batch must have one shape, but they have {', '.join(shapes[:2])}: "
            "use `padded_batch`"
        ) from None


def _stacked_sparse(leaves: Sequence[SparseTensor]) -> SparseTensor:
    shapes = np.asarray(_stacked([leaf.dense_shape for leaf in leaves]))
    indices = [np.insert(leaf.indices.numpy(), 0, row, axis=1) for row, leaf in enumerate(leaves)]

    values = concat([leaf.values for leaf in leaves], 0)
    return SparseTensor(np.concatenate(indices), values, [len(leaves), *shapes.max(0).tolist()])


def _batches(
    source: Pipeline, size: int, only_whole: bool, join: Callable[[list[Any]], Element]
) -> Pipeline:
    at_least(1, batch_size=size)
    least = size if only_whole else 1

    def items() -> Iterator[Element]:
        rest = source.items()

        def advance() -> Element | None:
            group = list(itertools.islice(rest, size))
            return join(group) if len(group) >= least else None

        return iter(advance, None)

    return Pipeline(items, source.size if source.size < 0 else (source.size + size - least) // size)


def batch(source: Pipeline, size: int, only_whole: bool) -> Pipeline:
    """Elements stacked in groups."""

    def stack(elements: list[Element]) -> Element:
        return [_stacked(column) for column in zip(*elements, strict=True)]

    return _batches(source, size, only_whole, source.loader.many if source.loader else stack)


def padded_batch(
    source: Pipeline, size: int, only_whole: bool, shapes: list[list[int]], fills: Sequence[Tensor]
) -> Pipeline:
    """The same, padded to a shape for each leaf. There -1 stands for the largest in the batch."""

    def pad(elements: list[Element]) -> Element:
        return list(map(_padded, zip(*elements, strict=True), shapes, fills))

    return _batches(Pipeline(source.elements, source.size), size, only_whole, pad)


def _padded(tensors: Sequence[Tensor], shape: list[int], fill: Tensor) -> Tensor:
    arrays = list(map(np.asarray, tensors))
    for array in arrays:
        if array.ndim != len(shape):
            raise errors.InvalidArgumentError(
                f"the shape {array.shape} cannot be padded to {shape}"
            )

    largest = map(max, zip(*(array.shape for array in arrays), strict=True))
    dims = []
    for wanted, needed in zip(shape, largest, strict=True):
        if 0 <= wanted < needed:
            raise errors.DataLossError(f"a dimension of {needed} cannot be padded to {wanted}")
        dims.append(max(wanted, needed))

    result = np.full([len(arrays), *dims], np.asarray(fill))
    for row, array in enumerate(arrays):
        corner: Any = (*map(slice, array.shape), ...)
        result[row, ...][corner] = array
    return convert(result, fill.dtype)
