"""Python functions as nodes of a graph, and Python objects as tensors."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

from .. import errors
from .._binding import library, mode
from .._binding.attrs import set_attr
from .._binding.library import Pointer, checked, ffi, lib
from .._binding.registry import op_def
from .._binding.shapes import TensorSpec
from .._binding.weak import WeakValues
from .._tensors.tensor import EagerTensor, Tensor, adopt
from .graph import GraphCore
from .nodes import Operation
from .session import SessionCore, session_in

Callback = Callable[..., Sequence[Tensor]]

# The graphs own the callbacks. A token is random, so that no loaded file can name one by chance.
_callbacks = WeakValues()

_objects: dict[Pointer, Any] = {}
_object_numbers = itertools.count(1)
_UNCHANGED = contextlib.nullcontext()


class _Running(threading.local):
    context: Pointer = library.context


_running = _Running()


def add_callback(
    graph: GraphCore,
    function: Callback,
    inputs: Sequence[Tensor],
    outputs: Sequence[TensorSpec],
    name: str,
) -> Operation:
    """Add a node that calls `function(*inputs)` in eager mode, for a tensor for each output."""
    token, callback = f"pyfunc_{os.urandom(12).hex()}", functools.partial(function)
    _callbacks[token.encode()] = callback
    graph._own_callbacks({callback})

    op = op_def("PyFunc")
    call = op.prepare((token, [spec.dtype for spec in outputs]))
    set_attr(call, op.attr("Tin"), [tensor.dtype for tensor in inputs])

    node = graph._add(call, name, inputs)
    for output, spec in zip(node.outputs, outputs, strict=True):
        output.set_shape(spec.shape)
    return node


def run_callback(context: Pointer, call: Pointer, inputs: list[EagerTensor]) -> Sequence[Tensor]:
    """The kernel of PyFunc."""
    callback = _callbacks.get(ffi.string(lib.ro_call_get_string(call, b"token", 0, ffi.NULL)))
    if callback is None:
        raise errors.InvalidArgumentError(
            "PyFunc: this process lacks the Python function of this node. A graph that has a "
            "py_function, a dataset or a summary runs those only in the process that built it"
        )

    outer = _running.context
    try:
        _running.context = context
        with eagerly():
            return callback(*inputs)  # type: ignore[no-any-return]
    finally:
        _running.context = outer


def eagerly() -> contextlib.AbstractContextManager[Any]:
    """A context whose ops run at once. Where they would anyway, it slows no shortcut."""
    return _UNCHANGED if mode.current_graph() is None else mode.building(None)


def running_session() -> SessionCore | None:
    """The session whose run this thread's callback is a part of."""
    return session_in(_running.context)


def thread_cap() -> int:
    """The most threads that the running callback, or else an eager op, may use."""
    return int(lib.ro_context_threads(_running.context))


def handle_for(value: Any) -> EagerTensor:
    """A scalar of dtype variant that keeps an object alive."""
    key = ffi.cast("void *", next(_object_numbers))
    _objects[key] = value
    return adopt(lib.ro_tensor_from_host(key, lib.release_object))


def object_in(handle: Tensor) -> Any:
    """The object in what `handle_for` gave."""
    return _objects[checked(lib.ro_tensor_host(handle._eager))]


ffi.def_extern("release_object")(_objects.__delitem__)
