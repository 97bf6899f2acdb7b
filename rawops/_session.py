"""C sessions, their plans, and how a long run hears of Ctrl-C."""

from __future__ import annotations

import atexit
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _dtypes, _library
from ._dtypes import DType, numpy_dtype
from ._graph import GraphCore
from ._library import Pointer, check, ffi, last_error, lib, owned
from ._nodes import GraphTensor, Operation
from ._tensor import Tensor, adopt

_HAND_OVER_FROM_BYTES = 4096
_SCALAR_TYPES = {"float32": "float", "float64": "double", "bool": "_Bool"}


class SessionCore:
    """A C session."""

    def __init__(self, graph: GraphCore, threads: int) -> None:
        self._pointer = owned(lib.ro_session_new(graph._pointer))
        self._context = lib.ro_session_context(self._pointer)
        check(lib.ro_context_set_threads(self._context, threads))

    def close(self) -> None:
        """Cancel the runs in progress, and free the variables."""
        check(lib.ro_session_close(self._pointer))

    def plan(
        self,
        feeds: Sequence[GraphTensor],
        fetches: Sequence[GraphTensor],
        targets: Sequence[Operation],
    ) -> Plan:
        """The plan for these feeds, fetches and targets."""
        arguments: list[Any] = []
        for parts in (feeds, fetches, targets):
            arguments += [[part._pointer for part in parts], len(parts)]
        return Plan(owned(lib.ro_session_plan(self._pointer, *arguments)), fetches)


class Plan:
    """A pruned graph that runs in one C call."""

    __slots__ = ("_outputs_type", "_pointer", "_readers")

    def __init__(self, pointer: Pointer, fetches: Sequence[GraphTensor]) -> None:
        self._pointer = pointer
        self._outputs_type = ffi.typeof(f"ro_tensor *[{max(len(fetches), 1)}]")
        self._readers = [_reader(fetch.dtype) for fetch in fetches]

    def run(self, values: Sequence[Tensor]) -> list[Any]:
        """Run with eager tensors as feeds. Numbers come back as NumPy's, the rest as tensors."""
        outputs = ffi.new(self._outputs_type)
        inputs = [value._eager for value in values] if values else ffi.NULL
        if lib.ro_plan_run(self._pointer, inputs, outputs):
            raise last_error()

        readers = self._readers
        if len(readers) == 1:
            return [readers[0](outputs[0])]
        return [read(outputs[i]) for i, read in enumerate(readers)]


def _reader(dtype: DType) -> Any:
    """A function that takes over a C tensor of a dtype, and gives what a run returns for it."""
    if not dtype.is_numpy_compatible:
        return adopt

    array_dtype = numpy_dtype(dtype)
    make_scalar = array_dtype.type
    pointer_type = None
    if dtype not in (_dtypes.float16, _dtypes.bfloat16):
        pointer_type = ffi.typeof(_SCALAR_TYPES.get(dtype.name, f"{dtype.name}_t") + " *")

    def read(tensor: Pointer) -> Any:
        rank = lib.ro_tensor_rank(tensor)
        if rank == 0 and pointer_type is not None:
            scalar = make_scalar(ffi.cast(pointer_type, lib.ro_tensor_data(tensor))[0])
            lib.ro_release(tensor)
            return scalar

        # A buffer that nobody else holds can be handed over as it is.
        size = lib.ro_tensor_size(tensor) * dtype.size
        data = size >= _HAND_OVER_FROM_BYTES and lib.ro_tensor_mutable_data(tensor)
        if not data:
            return adopt(tensor).numpy()

        dims = ffi.unpack(lib.ro_tensor_dims(tensor), rank)
        release = lib.ro_release  # The array may outlive this module.
        data = ffi.gc(data, lambda _: release(tensor))
        return np.frombuffer(ffi.buffer(data, size), array_dtype).reshape(dims)

    return read


def read_variable(handle: Tensor) -> Tensor:
    """The value behind a handle that a run gave."""
    return adopt(lib.ro_variable_read(handle._eager))


def temporary_variable(value: Tensor) -> Tensor:
    """The handle of a new variable that holds an eager value."""
    handle = adopt(lib.ro_variable_new(_library.context, value.dtype.as_datatype_enum, ffi.NULL))
    check(lib.ro_variable_assign(_library.context, handle._eager, value._eager, False))
    return handle


def _poll_signals() -> int:
    """Merely entering Python code runs the pending signal handlers, which may raise."""
    return 0


ffi.def_extern("poll_signals", error=1, onerror=_library.keep_exception)(_poll_signals)
lib.ro_set_interrupt_hook(lib.poll_signals)

# A daemon thread must not call into an interpreter that is going away.
atexit.register(lib.ro_set_interrupt_hook, ffi.NULL)
