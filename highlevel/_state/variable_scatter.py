"""Reading and updating the parts of a variable that indices pick."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rawops import Tensor
from rawops._runtime import TensorLike, VariableCore, convert, run

from .._ops import indexing
from .._ops.tensors import IndexedSlices

_BOTH_FORMS = """

It takes indices and values, or one `IndexedSlices`. The values have a row for each index, or are
a scalar. The update is atomic, a bad index changes nothing, and the result is the variable.
"""

_AT_COORDINATES = """

The last dimension of `indices` holds coordinates. The update is atomic, a bad index changes
nothing, and the result is the variable.
"""


def indices_and_values(first: Any, second: Any) -> tuple[TensorLike, TensorLike]:
    """After `IndexedSlices`, TensorFlow's second argument is `use_locking`."""
    if isinstance(first, IndexedSlices):
        if second is None or isinstance(second, bool):
            return first.indices, first.values
    elif first is not None and second is not None:
        return first, second
    raise TypeError("a scatter takes either indices and values, or one IndexedSlices")


def _row_update(op_name: str, summary: str) -> Callable[..., Any]:
    def scatter(
        self: VariableCore,
        indices: TensorLike = None,
        values: TensorLike = None,
        name: str | None = None,
        *,
        sparse_delta: IndexedSlices | None = None,
        use_locking: bool | None = None,
    ) -> Any:
        if sparse_delta is not None:
            if indices is not None:
                raise TypeError("a scatter takes either indices or sparse_delta, but not both")
            indices = sparse_delta
        if values is None or not isinstance(indices, Tensor):
            indices, values = indices_and_values(indices, values)
        return self._scatter_rows(op_name, indices, values, name)

    scatter.__doc__ = summary + _BOTH_FORMS
    return scatter


def _coordinate_update(op_name: str, summary: str) -> Callable[..., Any]:
    def scatter_nd(
        self: VariableCore, indices: TensorLike, updates: TensorLike, name: str | None = None
    ) -> Any:
        return _scatter_nd(self, op_name, indices, updates, name)

    scatter_nd.__doc__ = summary + _AT_COORDINATES
    return scatter_nd


def _scatter_nd(
    variable: VariableCore, op_name: str, indices: TensorLike, values: TensorLike, name: str | None
) -> Any:
    defaults = None, None  # Of `use_locking` and `bad_indices_policy`.
    return variable._after(
        run(op_name, (variable, indices, variable._operand(values)), defaults, name)
    )


class Scattering(VariableCore):
    """A variable's gathers and scatters. None of them copies the rest of the variable."""

    __slots__ = ()

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """A snapshot of the rows that `indices` pick."""
        return indexing.gather(self, indices, name=name)

    def gather_nd(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """A snapshot of the parts at the coordinates in the last dimension of `indices`."""
        return indexing.gather_nd(self, indices, name=name)

    scatter_update = _row_update("ResourceScatterUpdate", "Replace rows. The last repeat wins.")
    scatter_add = _row_update("ResourceScatterAdd", "Add to rows. Repeats accumulate.")
    scatter_sub = _row_update("ResourceScatterSub", "Subtract from rows. Repeats accumulate.")
    scatter_mul = _row_update("ResourceScatterMul", "Multiply rows. Repeats accumulate.")
    scatter_div = _row_update("ResourceScatterDiv", "Divide rows. Integers truncate.")
    scatter_min = _row_update("ResourceScatterMin", "Lower rows to the values that are less.")
    scatter_max = _row_update("ResourceScatterMax", "Raise rows to the values that are greater.")

    scatter_nd_update = _coordinate_update("ResourceScatterNdUpdate", "Replace parts.")
    scatter_nd_add = _coordinate_update("ResourceScatterNdAdd", "Add to parts.")
    scatter_nd_sub = _coordinate_update("ResourceScatterNdSub", "Subtract from parts.")
    scatter_nd_min = _coordinate_update("ResourceScatterNdMin", "Lower parts to lesser updates.")
    scatter_nd_max = _coordinate_update("ResourceScatterNdMax", "Raise parts to greater updates.")

    def batch_scatter_update(
        self,
        sparse_delta: TensorLike,
        values: TensorLike = None,
        name: str | None = None,
        *,
        use_locking: bool | None = None,
    ) -> Any:
        """`v[i, ..., indices[i, ..., j]] = values[i, ..., j]`, atomically; return the variable.

        It takes indices and values, or one `IndexedSlices`.
        """
        indices, values = indices_and_values(sparse_delta, values)
        indices = convert(indices)

        rank = indices.shape.rank
        if not rank:
            raise ValueError(
                f"indices must have a known rank of 1 or more, but their shape is {indices.shape}"
            )
        coordinates = indexing.with_batch_coordinates(self, indices[..., None], rank - 1)
        return _scatter_nd(self, "ResourceScatterNdUpdate", coordinates, values, name)
