"""What a staged `for` can go over: rows, a dataset, and `zip` and `enumerate` of those."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import rawops
from rawops import DType, Tensor
from rawops._runtime import GraphTensor, convert, dtypes, static_value

from .._graphs.tensor_array import PlainArray
from .values import is_symbolic


class Items(NamedTuple):
    """Functions of the iteration's number, which is of the dtype `counter`.

    `has` tells ahead whether there may be an item. `take` gives whether there was one, and that.
    """

    counter: DType
    has: Callable[[Tensor], Any]
    take: Callable[[Tensor], tuple[Any, Any]]


class Combined:
    """A call of `zip` or `enumerate` that a staged loop can go over. Python can too."""

    def __init__(self, plain: Callable[[], Iterator[Any]], staged: Callable[[], Items]) -> None:
        self._plain, self.staged = functools.cache(plain), staged

    def __iter__(self) -> Iterator[Any]:
        return self._plain()

    def __next__(self) -> Any:
        return next(self._plain())


def _is_stream(source: Any) -> bool:
    return hasattr(type(source), "_iterate_in_graph")


def is_staged(source: Any) -> bool:
    """Whether a loop over this becomes a node."""
    return is_symbolic(source) or isinstance(source, Combined) or _is_stream(source)


def items_of(source: Any) -> Items:
    """Prepare a loop over a source that `is_staged`, or over an eager tensor."""
    if isinstance(source, Combined):
        return source.staged()
    if _is_stream(source):
        step = source._iterate_in_graph()
        return Items(dtypes.int64, lambda _: True, lambda _: step())

    tensor = convert(source)
    if tensor.shape.rank == 0:
        raise TypeError("a scalar has no length, and cannot be iterated over")
    if isinstance(tensor, GraphTensor) and tensor.op.type == "Range" and tensor.dtype.is_integer:
        return _counting(*tensor.op.inputs)

    length = rawops.shape(tensor)[0]
    rows = PlainArray(tensor.dtype, length).unstack(tensor).identity()
    return Items(dtypes.int32, lambda i: i < length, lambda i: (True, rows.read(i)))


def _counting(start: GraphTensor, limit: GraphTensor, delta: GraphTensor) -> Items:
    """A range that is never stored."""
    is_constant = start.op.type == delta.op.type == "Const"
    if is_constant and (static_value(start), static_value(delta)) == (0, 1):
        return Items(start.dtype, lambda i: i < limit, lambda i: (True, i))

    first, end, step = (_as(bound, dtypes.int64) for bound in (start, limit, delta))
    length = -((first - end) // step)
    return Items(
        dtypes.int64, lambda i: i < length, lambda i: (True, _as(first + i * step, start.dtype))
    )


def _as(i: Tensor, dtype: DType) -> Tensor:
    return i if i.dtype is dtype else rawops.cast(i, DstT=dtype)


def enumerated(source: Any, start: Any) -> Items:
    """`enumerate(source, start)`."""
    inner = items_of(source)
    dtype = dtypes.int64 if _is_stream(source) else dtypes.int32

    def take(i: Tensor) -> tuple[Any, Any]:
        is_there, item = inner.take(i)
        return is_there, (_as(i, dtype) + _as(convert(start), dtype), item)

    return inner._replace(take=take)


def zipped(sources: tuple[Any, ...]) -> Items:
    """`zip(*sources)`."""
    parts = list(map(items_of, sources))

    def take(i: Tensor) -> tuple[Any, Any]:
        answers, item = zip(*[part.take(_as(i, part.counter)) for part in parts], strict=True)
        return all_of(answers), item

    return Items(parts[0].counter, lambda i: all_of(p.has(_as(i, p.counter)) for p in parts), take)


def all_of(answers: Iterable[Any]) -> Any:
    """Whether all hold, with no node for Python's True."""
    tensors = [answer for answer in answers if answer is not True]
    return functools.reduce(rawops.logical_and, tensors) if tensors else True
