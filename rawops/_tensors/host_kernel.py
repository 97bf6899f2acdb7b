"""Python's side of the ops whose work the C library leaves to its host."""

from __future__ import annotations

import atexit
from typing import Any

from .. import errors
from .._binding import library
from .._binding.attrs import get_attr
from .._binding.library import Pointer, ffi, lib
from .._binding.registry import op_def
from .convert import convert
from .tensor import adopt


def _run_kernel(
    call: Pointer, inputs: Pointer, num_inputs: int, outputs: Pointer, num_outputs: int
) -> int:
    from . import lapack  # Few programs need it.

    op_name = library.text(lib.ro_op_name(lib.ro_call_op(call)))

    def attr(name: str) -> Any:
        return get_attr(call, op_def(op_name).attr(name))

    arrays = [adopt(library.retained(inputs[i])).numpy() for i in range(num_inputs)]
    results = [convert(array) for array in lapack.run(op_name, attr, arrays)]
    lib.hand_over(outputs, [tensor.to_ptr() for tensor in results], num_outputs)
    return errors.OK


ffi.def_extern("run_kernel", error=errors.UNKNOWN, onerror=library.keep_exception)(_run_kernel)
lib.ro_set_host_kernel(lib.run_kernel)
atexit.register(lib.ro_set_host_kernel, ffi.NULL)
