"""Loops over the rows of tensors: `map_fn`, `scan`, `foldl` and `foldr`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import rawops
from rawops import Tensor, TensorSpec
from rawops._runtime import EagerTensor, TensorLike, convert, graph_for

from .. import nest
from .bodies import Layout
from .control_flow import while_loop
from .tensor_array import PlainArray

__all__ = ["foldl", "foldr", "map_fn", "scan"]


class _Column(PlainArray):
    """What an eager loop needs of an array, on Python's containers. It is written in place."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._items: dict[int, Tensor] = {}

    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> _Column:
        item = self._items[index] = self._converted(value)
        self._element_shape = self._shape_after(item.shape)
        return self

    def stack(self, name: str | None = None) -> Tensor:
        return rawops.pack([self._items[index] for index in range(len(self._items))])


class _Rows:
    """The rows of a nest of tensors that are all as long."""

    def __init__(self, fn: Any, elems: Any, back_prop: bool) -> None:
        if not callable(fn):
            raise TypeError(f"fn must be a function, but it is {fn!r:.80}")

        self._structure, self._back_prop = elems, back_prop
        self.tensors = [convert(leaf) for leaf in nest.flatten(elems)]
        if not self.tensors or any(tensor.shape.rank == 0 for tensor in self.tensors):
            raise ValueError("elems must hold tensors of rank 1 or more; a list is a nest of them")

        lengths = {tensor.shape[0] for tensor in self.tensors} - {None}
        if len(lengths) > 1:
            raise ValueError(f"elems must all have as many rows, but they have {sorted(lengths)}")
        self.count: Any = lengths.pop() if lengths else rawops.shape(self.tensors[0])[0]

        self._is_in_python = graph_for(self.tensors) is None and back_prop and self.count > 0
        self._readers = list(map(self._reader, self.tensors))

    def _reader(self, tensor: Tensor) -> Callable[[Any], Tensor]:
        if self._is_in_python:
            return rawops.unpack(tensor, num=self.count).__getitem__

        # A static shape is only a hint, and rows past the count would be left out unnoticed.
        if isinstance(self.count, int) and tensor.shape.rank:
            open_dims = [None] * (tensor.shape.rank - 1)
            tensor = rawops.ensure_shape(tensor, shape=[self.count, *open_dims])
        return PlainArray(tensor.dtype, self.count).unstack(tensor).identity().read

    def at(self, index: TensorLike) -> Any:
        """One row of each tensor, in their nest."""
        if not nest.is_nested(self._structure):
            return self._readers[0](index)
        return nest.pack_sequence_as(self._structure, [read(index) for read in self._readers])

    def arrays_for(self, specs: Any, infer_shape: bool) -> list[PlainArray]:
        """An array with a place for each row, for each dtype or `TensorSpec` in a nest."""
        kind = _Column if self._is_in_python else PlainArray
        return [
            kind(spec.dtype, self.count, infer_shape=infer_shape, element_shape=spec.shape)
            if isinstance(spec, TensorSpec)
            else kind(spec, self.count, infer_shape=infer_shape)
            for spec in nest.flatten(specs)
        ]

    def start(self, initializer: Any, reverse: bool) -> tuple[int, Any]:
        """How many rows an accumulator's first value uses up, and that value."""
        if initializer is None:
            return 1, self.at(self.count - 1 if reverse else 0)
        return 0, nest.map_structure(convert, initializer)

    def loop(
        self, step: Callable[[Any, Any], Any], state: Any, skipped: int, reverse: bool, name: str
    ) -> Any:
        """Repeat `state = step(index, state)` over the rows."""

        def body(i: Any, state: Any) -> tuple[Any, Any]:
            return i + 1, step(self.count - 1 - i if reverse else i, state)

        if self._is_in_python:
            for i in range(skipped, self.count):
                _, state = body(i, state)
            return state

        options: dict[str, Any] = {"back_prop": self._back_prop, "name": name}
        return while_loop(lambda i, _: i < self.count, body, (skipped, state), **options)[1]


def _carried(first: Any, accumulator: Any) -> Any:
    """An accumulator's next value, in the structure and the dtypes of its first."""
    if type(accumulator) is type(first) is EagerTensor and accumulator.dtype is first.dtype:
        return accumulator

    start = Layout(first)
    later = Layout(accumulator, like=start.tensors)
    start.check_same(later, "the first accumulator and the result of fn")
    return later.rebuilt(later.tensors, start)


def _recorded(arrays: list[PlainArray], index: TensorLike, values: Any) -> list[PlainArray]:
    pairs = zip(arrays, nest.flatten(values), strict=True)
    return [array.write(index, value) for array, value in pairs]


def _stacked(structure: Any, arrays: list[PlainArray]) -> Any:
    return nest.pack_sequence_as(structure, [array.stack() for array in arrays])


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """`fn` of each row of `elems`, stacked. Both may be nests of tensors.

    If `fn` gives another structure or other dtypes than it takes, `fn_output_signature` (or its
    older name `dtype`) is that structure, made of dtypes or `TensorSpec`s.
    """
    rows = _Rows(fn, elems, back_prop)
    signature = dtype if fn_output_signature is None else fn_output_signature
    if signature is None:
        signature = nest.pack_sequence_as(elems, [tensor.dtype for tensor in rows.tensors])

    def step(index: Tensor, arrays: list[PlainArray]) -> list[PlainArray]:
        result = fn(rows.at(index))
        try:
            nest._assert_same_places(signature, result)
        except ValueError as error:
            raise ValueError(f"give fn_output_signature for what fn returns: {error}") from None
        return _recorded(arrays, index, result)

    arrays = rows.arrays_for(signature, infer_shape)
    return _stacked(signature, rows.loop(step, arrays, 0, False, name or "map"))


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Each value of `accumulator = fn(accumulator, row)` over the rows of `elems`, stacked.

    The accumulator starts as `initializer`, or else as the first row. With `reverse` the rows are
    taken from the last to the first, and each result keeps the place of its row.
    """
    rows = _Rows(fn, elems, back_prop)
    skipped, first = rows.start(initializer, reverse)

    arrays = rows.arrays_for([tensor.dtype for tensor in nest.flatten(first)], infer_shape)
    if skipped:
        arrays = _recorded(arrays, rows.count - 1 if reverse else 0, first)

    def step(index: Tensor, state: Any) -> Any:
        accumulator = _carried(first, fn(state[0], rows.at(index)))
        return accumulator, _recorded(state[1], index, accumulator)

    _, arrays = rows.loop(step, (first, arrays), skipped, reverse, name or "scan")
    return _stacked(first, arrays)


def _fold(fn: Any, elems: Any, initializer: Any, reverse: bool, back_prop: bool, name: str) -> Any:
    rows = _Rows(fn, elems, back_prop)
    skipped, first = rows.start(initializer, reverse)

    def step(index: Tensor, last: Any) -> Any:
        return _carried(first, fn(last, rows.at(index)))

    return rows.loop(step, first, skipped, reverse, name)


def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """The last value that `scan` would give."""
    return _fold(fn, elems, initializer, False, back_prop, name or "foldl")


def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """`foldl`, from the last row to the first."""
    return _fold(fn, elems, initializer, True, back_prop, name or "foldr")
