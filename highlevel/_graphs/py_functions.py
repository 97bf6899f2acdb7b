"""Ops that run a Python function. What it raises reaches the caller of the graph unchanged."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import rawops
from rawops import DType, Tensor, TensorSpec, as_dtype, errors
from rawops._runtime import Operand, convert, dtypes, graph_for
from rawops._runtime.callbacks import add_callback, handle_for, object_in

from .._autodiff.custom_gradient import custom_gradient
from .._autodiff.tape import GradientTape

_Function = Callable[..., Any]
_Flat = Callable[..., list[Tensor]]


def _called(func: _Function, arguments: Sequence[Any], count: int) -> Sequence[Any]:
    """The function's results, of which there must be `count`."""
    try:
        result = func(*arguments)
    except StopIteration:
        raise errors.OutOfRangeError("the Python function raised StopIteration") from None

    results = [] if result is None else result if isinstance(result, list | tuple) else [result]
    if count == 1 and len(results) != 1 and result is not None:
        return [result]
    if count and len(results) != count:
        raise errors.InvalidArgumentError(
            f"the Python function must give {count} values, but it gave {len(results)}"
        )
    return results[:count]


def _checked(tensor: Tensor, dtype: DType) -> Tensor:
    if tensor.dtype is not dtype:
        raise errors.InvalidArgumentError(
            f"the Python function must give {dtype.name}, but it gave {tensor.dtype.name}"
        )
    return tensor


def _on_tensors(func: _Function, types: list[DType], *inputs: Tensor) -> list[Tensor]:
    results = _called(func, inputs, len(types))
    return [_checked(convert(x, dtype), dtype) for x, dtype in zip(results, types, strict=True)]


def _on_arrays(func: _Function, types: list[DType], *inputs: Tensor) -> list[Tensor]:
    def tensor(value: Any, dtype: DType) -> Tensor:
        is_text = dtype is dtypes.string and not isinstance(value, Operand)
        return _checked(convert(value if is_text else np.asarray(value)), dtype)

    return list(map(tensor, _called(func, [x.numpy() for x in inputs], len(types)), types))


def _add_node(flat: _Flat, inputs: Sequence[Tensor], types: list[DType], name: str) -> Any:
    graph: Any = graph_for(inputs)
    node = add_callback(graph, flat, inputs, [TensorSpec(None, dtype) for dtype in types], name)
    return node.outputs if types else node


def _floats(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [tensor for tensor in tensors if tensor.dtype.is_floating]


def _taped(flat: _Flat, *inputs: Tensor) -> list[Tensor]:
    """The results, and then a handle with all that their gradient needs."""
    own = list(map(rawops.identity, inputs))  # The same tensor may come twice.
    with GradientTape(persistent=True, watch_accessed_variables=False) as tape:
        tape.watch(_floats(own))
        results = flat(*own)
    return [*results, handle_for((tape, _floats(results), _floats(own)))]


def _backward(handle: Tensor, *seeds: Tensor) -> list[Tensor]:
    tape, results, inputs = object_in(handle)
    return list(map(convert, tape.gradient(results, inputs, list(seeds), "zero")))


def _add_differentiable(flat: _Flat, inputs: list[Tensor], types: list[DType], name: str) -> Any:
    sources = _floats(inputs)
    if not sources or not any(dtype.is_floating for dtype in types):
        return _add_node(flat, inputs, types, name)

    taped = functools.partial(_taped, flat)
    *outputs, handle = _add_node(taped, inputs, [*types, dtypes.variant], name)

    def gradient(*seeds: Tensor) -> list[Tensor]:
        found = _add_node(_backward, [handle, *seeds], [x.dtype for x in sources], "PyFuncGrad")
        for result, source in zip(found, sources, strict=True):
            result.set_shape(source.shape)

        return _without_gradient(found, [*sources, *seeds])

    linked = iter(custom_gradient(lambda *_: (_floats(outputs), gradient))(*sources))
    return [next(linked) if x.dtype.is_floating else x for x in outputs]


def _without_gradient(values: list[Tensor], inputs: list[Tensor]) -> list[Tensor]:
    """The same values, whose gradient for the inputs is an error and not silently zero."""
    message = "in a graph, py_function has only a first derivative"
    guarded = [rawops.prevent_gradient(x, message=message) for x in inputs]
    link = custom_gradient(lambda *_: (values, lambda *_: list(map(rawops.zeros_like, inputs))))
    return link(*guarded)  # type: ignore[no-any-return]


def _applied(
    run: Callable[..., list[Tensor]], add: Any, func: _Function, inp: Any, Tout: Any, name: str
) -> Any:
    if not callable(func):
        raise TypeError(f"func must be a function, but it is {func!r:.80}")
    if not isinstance(inp, list | tuple):
        raise TypeError(f"inp must be a list of tensors, but it is {inp!r:.80}")

    is_list = isinstance(Tout, list | tuple)
    listed = Tout if is_list else [] if Tout is None else [Tout]
    types = [as_dtype(x.dtype if isinstance(x, TensorSpec) else x) for x in listed]
    inputs, flat = list(map(convert, inp)), functools.partial(run, func, types)

    outputs = add(flat, inputs, types, name) if graph_for(inputs) else flat(*inputs) or None
    if not types:
        return outputs

    for output, spec in zip(outputs, listed, strict=True):  # type: ignore[arg-type]
        if isinstance(spec, TensorSpec):
            output.set_shape(spec.shape)
    return outputs if is_list else outputs[0]  # type: ignore[index]


def _call_or_decorator(apply: _Function, func: _Function | None, inp: Any) -> Any:
    if func is None:
        return functools.partial(_call_or_decorator, apply, inp=inp)
    if inp is None:
        return functools.wraps(func)(lambda *args: apply(func, args))
    return apply(func, inp)


def py_function(
    func: _Function | None = None, inp: Any = None, Tout: Any = None, name: str | None = None
) -> Any:
    """`func(*inp)` on eager tensors, also when a graph runs. Gradients flow to the inputs.

    `Tout` is a dtype or a `TensorSpec` for each result. Without `func` this is a decorator.
    """

    def apply(func: _Function, inp: Any) -> Any:
        return _applied(_on_tensors, _add_differentiable, func, inp, Tout, name or "EagerPyFunc")

    return _call_or_decorator(apply, func, inp)


def numpy_function(
    func: _Function | None = None,
    inp: Any = None,
    Tout: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """As `py_function` on NumPy arrays, with no gradient. It runs every time, even if stateless."""

    def apply(func: _Function, inp: Any) -> Any:
        return _applied(_on_arrays, _add_node, func, inp, Tout, name or "PyFunc")

    return _call_or_decorator(apply, func, inp)


def py_func(
    func: _Function, inp: Any, Tout: Any, stateful: bool = True, name: str | None = None
) -> Any:
    """TensorFlow 1's name for `numpy_function`."""
    return _applied(_on_arrays, _add_node, func, inp, Tout, name or "PyFunc")
