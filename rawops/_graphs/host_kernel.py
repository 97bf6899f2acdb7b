"""Python's side of the ops whose work the C library leaves to its host."""

from __future__ import annotations

import atexit
import functools
from collections.abc import Callable, Sequence
from typing import Any

from .. import errors
from .._binding import library
from .._binding.attrs import get_attr
from .._binding.library import Pointer, ffi, lib
from .._binding.registry import op_def
from .._tensors.convert import convert
from .._tensors.tensor import EagerTensor, Tensor, retain

_Kernel = Callable[[Pointer, Pointer, list[EagerTensor]], Sequence[Tensor]]


@functools.cache
def _kernel_of(op: Pointer) -> _Kernel:
    """Few programs need a kernel, so each is imported at its first use."""
    op_name = library.text(lib.ro_op_name(op))
    if op_name == "PyFunc":
        from .callbacks import run_callback

        return run_callback

    from .._tensors import lapack

    def decompose(_context: Pointer, call: Pointer, inputs: list[EagerTensor]) -> list[Tensor]:
        def attr(name: str) -> Any:
            return get_attr(call, op_def(op_name).attr(name))

        return list(map(convert, lapack.run(op_name, attr, [x.numpy() for x in inputs])))

    return decompose


def _run_kernel(
    context: Pointer,
    call: Pointer,
    inputs: Pointer,
    num_inputs: int,
    outputs: Pointer,
    num_outputs: int,
) -> int:
    tensors = [retain(inputs[i]) for i in range(num_inputs)]
    results = _kernel_of(lib.ro_call_op(call))(context, call, tensors)
    if len(results) != num_outputs:
        raise errors.InvalidArgumentError(f"expected {num_outputs} results, not {len(results)}")

    lib.hand_over(outputs, [tensor.to_ptr() for tensor in results], num_outputs)
    return errors.OK


ffi.def_extern("run_kernel", error=errors.UNKNOWN, onerror=library.keep_exception)(_run_kernel)
lib.ro_set_host_kernel(lib.run_kernel)
atexit.register(lib.ro_set_host_kernel, ffi.NULL)
