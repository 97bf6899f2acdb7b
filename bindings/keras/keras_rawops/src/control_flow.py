"""Keras's branches and loops. In a trace each is one node."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any

from keras.src import tree

import highlevel as hl
from highlevel import Tensor

from .inference import traced_result
from .ops.arguments import as_length, sliced
from .ops.promotion import promoted
from .tensors import convert_to_tensor, shape

__all__ = [
    *("associative_scan", "cond", "fori_loop", "map", "scan", "switch", "vectorized_map"),
    "while_loop",
]

_Function = Callable[..., Any]


def _tensors(structure: Any) -> Any:
    return tree.map_structure(lambda x: x if x is None else convert_to_tensor(x), structure)


def cond(pred: Any, true_fn: _Function, false_fn: _Function) -> Any:
    """`true_fn()` if `pred` holds, and else `false_fn()`. Only one is traced if that is known."""
    known = hl.get_static_value(pred := convert_to_tensor(pred, "bool"))
    if known is None:
        return hl.cond(pred, true_fn, false_fn)
    return true_fn() if known else false_fn()


def switch(index: Any, branches: Sequence[_Function], *operands: Any) -> Any:
    """`branches[index](*operands)`, with the index clipped."""
    index = hl.clip_by_value(convert_to_tensor(index, "int32"), 0, len(branches) - 1)
    return hl.switch_case(index, [functools.partial(branch, *operands) for branch in branches])


def while_loop(
    cond: _Function, body: _Function, loop_vars: Any, maximum_iterations: Any = None
) -> Any:
    """Repeat `body` while `cond` holds. A list or tuple of variables is passed as arguments."""
    is_single = not isinstance(loop_vars, list | tuple)

    def step(*state: Any) -> tuple[Any, ...]:
        result = body(*state)
        return (result,) if is_single or not isinstance(result, list | tuple) else tuple(result)

    start = _tensors((loop_vars,) if is_single else tuple(loop_vars))
    last = hl.while_loop(cond, step, start, maximum_iterations=maximum_iterations)
    return last[0] if is_single else last


def fori_loop(lower: Any, upper: Any, body_fun: _Function, init_val: Any) -> Any:
    """Repeat `value = body_fun(i, value)` for each `i` from `lower` up to `upper`."""
    if isinstance(upper, numbers.Integral) and abs(int(upper)) < 2**31:
        upper = int(upper)  # NumPy's int64 would widen `i`, and with it the body's result.
    lower, upper = promoted(*_tensors((lower, upper)))
    return while_loop(
        lambda i, _: i < upper, lambda i, value: (i + 1, body_fun(i, value)), (lower, init_val)
    )[1]


def scan(
    f: _Function,
    init: Any,
    xs: Any = None,
    length: Any = None,
    reverse: bool = False,
    unroll: bool | int = 1,
) -> tuple[Any, Any]:
    """Repeat `carry, y = f(carry, x)` over the rows of `xs`; give the last carry and all `y`."""
    if not callable(f):
        raise TypeError(f"`f` should be a callable. Received: f={f}")
    if not isinstance(unroll, int) or (unroll < 1 and unroll is not False):
        raise ValueError(f"`unroll` must be an positive integer or boolean. Received: {unroll}")
    if xs is None and length is None:
        raise ValueError("Got no `xs` to scan over and `length` not provided.")

    length = None if length is None else as_length(length)
    columns = [] if xs is None else tree.flatten(_tensors(xs))
    lengths = {x.shape[0] for x in columns} | {length if isinstance(length, int) else None}
    if len(lengths - {None}) > 1:
        raise ValueError(f"`xs` and `length` must agree, but they give {lengths - {None}}")
    count = shape(columns[0])[0] if length is None else length

    def step(carry: Any, row: Sequence[Tensor]) -> tuple[Any, Any]:
        carry, y = f(carry, None if xs is None else tree.pack_sequence_as(xs, row))
        return _tensors(carry), _tensors(y)

    is_unrolled = (unroll is True or hl.executing_eagerly()) and hl.get_static_value(count)
    loop = _scan_in_python if is_unrolled else _scan_in_graph
    return loop(step, _tensors(init), columns, count, reverse)


def _scan_in_python(
    step: _Function, carry: Any, columns: list[Tensor], count: Any, reverse: bool
) -> tuple[Any, Any]:
    count = int(hl.get_static_value(count))
    rows = [hl.unstack(column, count) for column in columns]
    ys: list[Any] = [None] * count

    for i in reversed(range(count)) if reverse else range(count):
        carry, ys[i] = step(carry, [row[i] for row in rows])
    return carry, tree.map_structure(lambda *y: None if y[0] is None else hl.stack(y), *ys)


def _scan_in_graph(
    step: _Function, init: Any, columns: list[Tensor], count: Any, reverse: bool
) -> tuple[Any, Any]:
    _, sample = traced_result(step, init, [hl.TensorSpec(x.shape[1:], x.dtype) for x in columns])
    kept = [y for y in tree.flatten(sample) if y is not None]

    readers = [hl.TensorArray(x.dtype, count).unstack(x) for x in columns]
    writers = [hl.TensorArray(y.dtype, count, element_shape=y.shape) for y in kept]

    def body(i: Tensor, flat: list[Any], arrays: list[Any]) -> tuple[Any, ...]:
        at = count - 1 - i if reverse else i
        carry, y = step(tree.pack_sequence_as(init, flat), [x.read(at) for x in readers])
        items = [item for item in tree.flatten(y) if item is not None]
        written = [array.write(at, item) for array, item in zip(arrays, items, strict=True)]
        return i + 1, tree.flatten(carry), written

    start = 0, tree.flatten(init), writers
    _, flat, writers = hl.while_loop(lambda i, *_: i < count, body, start)

    stacks = (array.stack() for array in writers)
    ys = [None if y is None else next(stacks) for y in tree.flatten(sample)]
    return tree.pack_sequence_as(init, flat), tree.pack_sequence_as(sample, ys)


def map(f: _Function, xs: Any) -> Any:
    """`f` of each row of `xs`, stacked."""
    return scan(lambda _, x: ((), f(x)), (), xs)[1]


def vectorized_map(function: _Function, elements: Any) -> Any:
    """The same as `map`: the rows are taken one at a time."""
    return map(function, elements)


def associative_scan(f: _Function, elems: Any, reverse: bool = False, axis: int = 0) -> Any:
    """The running combination of `elems` by `f`, in a number of steps that grows as a logarithm."""
    if not callable(f):
        raise TypeError(f"`f` should be a callable. Received: f={f}")

    flat = tree.flatten(_tensors(elems))
    if len({x.shape[axis] for x in flat} - {None}) > 1:
        shapes = [x.shape for x in flat]
        raise ValueError(f"`elems` must have the same first dimension, but they have {shapes}")
    count = shape(flat[0])[axis]

    def doubled(reach: Any, sums: list[Tensor]) -> tuple[Any, list[Tensor]]:
        earlier = tree.pack_sequence_as(elems, [sliced(x, axis, 0, count - reach) for x in sums])
        later = tree.pack_sequence_as(elems, [sliced(x, axis, reach, count) for x in sums])
        pairs = zip(sums, tree.flatten(f(earlier, later)), strict=True)
        return 2 * reach, [hl.concat([sliced(x, axis, 0, reach), rest], axis) for x, rest in pairs]

    reach, flat = 1, [hl.reverse(x, [axis]) if reverse else x for x in flat]
    if isinstance(count, int):
        while reach < count:
            reach, flat = doubled(reach, flat)
    else:
        _, flat = hl.while_loop(lambda reach, _: reach < count, doubled, (reach, flat))
    return tree.pack_sequence_as(elems, [hl.reverse(x, [axis]) if reverse else x for x in flat])
