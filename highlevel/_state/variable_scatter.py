"""Reading and updating the parts of a variable that indices pick, with no copy of the rest."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rawops import Tensor
from rawops._runtime import EagerTensor, TensorLike, convert, mode, shortcuts
from rawops._runtime.tensors import run

from .._ops import indexing
from .._ops.tensors import IndexedSlices

if TYPE_CHECKING:
    from .variable import Variable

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


def of_rows(op_name: str, summary: str) -> Callable[..., Any]:
    """The method for a scatter of rows."""

    def scatter(
        self: Variable,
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

        handle = self._shortcut() if mode.interceptors else self._eager
        is_eager = handle is not None and type(indices) is type(values) is EagerTensor
        if is_eager and not shortcuts.scatter(op_name, handle, indices._eager, values._eager):
            return self
        return self._after(run(op_name, (self, indices, self._operand(values)), (), name))

    scatter.__doc__ = summary + _BOTH_FORMS
    return scatter


def at_coordinates(op_name: str, summary: str) -> Callable[..., Any]:
    """The method for a scatter at coordinates."""

    def scatter_nd(
        self: Variable, indices: TensorLike, updates: TensorLike, name: str | None = None
    ) -> Any:
        return _scatter_nd(self, op_name, indices, updates, name)

    scatter_nd.__doc__ = summary + _AT_COORDINATES
    return scatter_nd


def _scatter_nd(
    variable: Variable, op_name: str, indices: TensorLike, values: TensorLike, name: str | None
) -> Any:
    defaults = None, None  # Of `use_locking` and `bad_indices_policy`.
    return variable._after(
        run(op_name, (variable, indices, variable._operand(values)), defaults, name)
    )


def sparse_read(self: Variable, indices: TensorLike, name: str | None = None) -> Tensor:
    """A snapshot of the rows that `indices` pick."""
    return indexing.gather(self, indices, name=name)


def gather_nd(self: Variable, indices: TensorLike, name: str | None = None) -> Tensor:
    """A snapshot of the parts at the coordinates in the last dimension of `indices`."""
    return indexing.gather_nd(self, indices, name=name)


def batch_scatter_update(
    self: Variable,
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
