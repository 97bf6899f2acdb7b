"""The C library, its eager context, and the one place where a status becomes an exception.

A handle that a C function returns is released when Python drops it; see handles.c.
"""

from __future__ import annotations

import atexit
from collections.abc import Iterable
from typing import Any, TypeAlias

from .. import errors
from .._native import collect, ffi, keep_exception, lib, retained

Pointer: TypeAlias = Any

MAX_RANK: int = lib.RO_MAX_RANK


def text(characters: Pointer) -> str:
    """A C string as a Python one."""
    result: str = ffi.string(characters).decode(errors="replace")
    return result


def c_text(value: str, what: str) -> bytes:
    """A Python string for a C function that takes no length."""
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a string, but it is {value!r}")
    if "\0" in value:
        raise ValueError(f"{what} must not hold a NUL character, but it is {value!r}")
    return value.encode()


def c_texts(values: Iterable[str], what: str) -> list[Pointer]:
    """The same for an array of strings. The list keeps them alive."""
    return [ffi.new("char[]", c_text(value, what)) for value in values]


def last_error() -> BaseException:
    """The exception for this thread's latest failure."""
    error_class = errors.exception_type_from_error_code(lib.ro_error_code())
    return error_class(text(lib.ro_error_message()))


def check(status: int) -> None:
    """Raise the failure that a status reports."""
    if status:
        raise last_error()


def checked(pointer: Pointer) -> Pointer:
    """Raise the failure that NULL reports."""
    if not pointer:
        raise last_error()
    return pointer


# It is never released, so daemon threads can go on running ops while the process exits.
context: Pointer = checked(lib.ro_context_new())
lib.ro_retain(context)

lib.ro_set_interrupt_hook(ffi.addressof(lib, "poll_signals"))
atexit.register(lib.ro_set_interrupt_hook, ffi.NULL)  # Nor must they call a dying interpreter.


def set_num_threads(threads: int) -> None:
    """Cap the threads that an eager op uses. 1 starts none, and 0 restores the default."""
    check(lib.ro_context_set_threads(context, threads))


def get_num_threads() -> int:
    """The most threads that an eager op uses."""
    threads: int = lib.ro_context_threads(context)
    return threads


def reset_random_streams() -> None:
    """Start the stream of each pair of seeds again, for the random ops of eager mode."""
    check(lib.ro_context_reset_random(context))


def instruction_set() -> str:
    """The instruction set of the kernels in use: "baseline", "avx2" or "avx512"."""
    return text(lib.ro_instruction_set())
