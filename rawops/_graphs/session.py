"""C sessions and their plans."""

from __future__ import annotations

import types
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from .._binding.dtypes import BY_NUMPY, DType, numpy_dtype, string
from .._binding.library import Pointer, check, checked, collect, ffi, last_error, lib
from .._binding.weak import WeakValues
from .._tensors.tensor import Tensor, adopt, buffer_of
from .graph import GraphCore
from .nodes import GraphTensor, Operation

_SMALL_BYTES = 4096  # Less is copied through a buffer, and more is handed over.
_NO_BUFFER = types.SimpleNamespace(dtype=None)

_ARRAY, _NULL, _run_plan = np.ndarray, ffi.NULL, lib.ro_plan_run_buffered

_by_context = WeakValues()


class SessionCore:
    """A C session."""

    def __init__(self, graph: GraphCore, threads: int) -> None:
        self._pointer = checked(lib.ro_session_new(graph._pointer))
        self._context = lib.ro_session_context(self._pointer)
        check(lib.ro_context_set_threads(self._context, threads))

        # What callbacks keep from run to run, such as the places of iterators.
        self.callback_state: dict[Any, Any] = {}
        _by_context[self._context] = self

    def close(self) -> None:
        """Cancel the runs in progress, and free the variables."""
        check(lib.ro_session_close(self._pointer))
        self.callback_state.clear()

    def plan(
        self,
        feeds: Sequence[GraphTensor],
        fetches: Sequence[GraphTensor],
        targets: Sequence[Operation],
        convert: Callable[[int, Any], Tensor],
    ) -> Plan:
        """The plan for these. `convert` makes an eager tensor of the value for a feed's index."""
        arguments: list[Any] = []
        for parts in (feeds, fetches, targets):
            arguments += [[part._pointer for part in parts], len(parts)]
        return Plan(
            checked(lib.ro_session_plan(self._pointer, *arguments)), feeds, fetches, convert
        )


def session_in(context: Pointer) -> SessionCore | None:
    """The session that a context belongs to."""
    return _by_context.get(context)  # type: ignore[no-any-return]


class _Staging:
    """What one run at a time uses: small tensors to carry its feeds and then its results.

    NumPy fills and reads such a buffer in place, where a new tensor would take several C calls.
    """

    __slots__ = ("_last_shapes", "_tensors", "arrays", "buffers")

    def __init__(self, count: int) -> None:
        self.arrays: list[Any] = [_NO_BUFFER] * count
        self.buffers = ffi.new("ro_tensor *[]", count)
        self._tensors: list[Tensor | None] = [None] * count
        self._last_shapes: list[tuple[int, ...] | None] = [None] * count

    def expect(self, index: int, value: Any, dtype: DType) -> None:
        """Note a value that had no buffer. A second one of the same shape gets one."""
        if value.nbytes >= _SMALL_BYTES:
            return
        if value.shape != self._last_shapes[index]:
            self._last_shapes[index] = value.shape
            return

        tensor = adopt(lib.ro_tensor_new(dtype.as_datatype_enum, value.shape, value.ndim))
        data = ffi.buffer(lib.ro_tensor_mutable_data(tensor._eager), value.nbytes)
        self.arrays[index] = np.ndarray(value.shape, value.dtype, data)
        self.buffers[index] = tensor._eager
        self._tensors[index] = tensor


class Plan:
    """A pruned graph that runs in one C call."""

    __slots__ = ("_convert", "_dtypes", "_fetches", "_idle", "_pointer")

    def __init__(
        self,
        pointer: Pointer,
        feeds: Sequence[GraphTensor],
        fetches: Sequence[GraphTensor],
        convert: Callable[[int, Any], Tensor],
    ) -> None:
        self._pointer = pointer
        self._convert = convert
        self._dtypes = [tensor.dtype for tensor in (*feeds, *fetches)]
        self._fetches = [(i, len(feeds) + i, _reader(t.dtype)) for i, t in enumerate(fetches)]
        self._idle: list[_Staging] = []

    def run(self, values: Collection[Any]) -> list[Any]:
        """Run with a value for each feed. Data comes back as NumPy's, and handles as tensors."""
        try:
            staging = self._idle.pop()
        except IndexError:
            staging = _Staging(len(self._dtypes))

        arrays = staging.arrays
        tensors = self._load(staging, values) if values else None
        inputs = list(map(_pointer_to, tensors)) if tensors else _NULL
        count = len(self._fetches)
        outputs = collect(_run_plan, count, self._pointer, staging.buffers, inputs, ...)
        if outputs is None:
            raise last_error()

        results = []
        for index, place, read in self._fetches:
            if output := outputs[index]:
                result = read(output)
                if not isinstance(result, Tensor) and self._dtypes[place] is not string:
                    staging.expect(place, result, self._dtypes[place])
            else:
                array = arrays[place]
                result = array.copy() if array.ndim else array[()]
            results.append(result)

        self._idle.append(staging)
        return results

    def _load(self, staging: _Staging, values: Collection[Any]) -> list[Tensor | None] | None:
        """Put values in their buffers. If any has none, gives a list with a tensor for those."""
        tensors: list[Tensor | None] | None = None
        index = 0

        for value in values:
            array = staging.arrays[index]
            is_array = type(value) is _ARRAY
            if is_array and value.dtype is array.dtype and value.shape == array.shape:
                array[...] = value
            else:
                tensors = tensors or [None] * len(values)
                tensors[index] = self._convert(index, value)
                if is_array and BY_NUMPY.get(value.dtype) is self._dtypes[index]:
                    staging.expect(index, value, self._dtypes[index])
            index += 1  # noqa: SIM113 (enumerate costs as much as a small feed)
        return tensors


def _pointer_to(tensor: Tensor | None) -> Pointer:
    return _NULL if tensor is None else tensor._eager


def _reader(dtype: DType) -> Any:
    """A function that takes a C tensor of a dtype, and gives what a run returns for it."""
    if not dtype.is_numpy_compatible:
        return adopt
    if dtype is string:
        return lambda tensor: adopt(tensor).numpy()

    array_dtype = numpy_dtype(dtype)

    def read(tensor: Pointer) -> Any:
        # A buffer that nobody else holds can be handed over as it is.
        size = lib.ro_tensor_size(tensor) * dtype.size
        data = size >= _SMALL_BYTES and lib.ro_tensor_mutable_data(tensor)
        if not data:
            return adopt(tensor).numpy()

        dims = ffi.unpack(lib.ro_tensor_dims(tensor), lib.ro_tensor_rank(tensor))
        return np.frombuffer(buffer_of(tensor, data, size), array_dtype).reshape(dims)

    return read
