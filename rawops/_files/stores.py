"""A store's C handle, with a method for each function of rawops.h."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._binding.dtypes import DType, as_dtype
from .._binding.library import c_text, c_texts, check, checked, collect, ffi, last_error, lib
from .._tensors.tensor import EagerTensor, Tensor, adopt, texts_of
from .paths import PathLike, c_path


class StoreCore:
    """An open store. A negative timeout is no limit."""

    def __init__(self, path: PathLike, read_only: bool, timeout: float) -> None:
        flags = read_only * lib.RO_STORE_READ_ONLY
        self._pointer = checked(lib.ro_store_open(c_path(path), flags, timeout))

    def names(self) -> list[str]:
        """The names of the variables, in order."""
        return texts_of(adopt(lib.ro_store_names(self._pointer)))

    def handle(self, name: str, initial: Tensor | None = None) -> EagerTensor:
        """A variable, which is made if it is absent and there is a value for it."""
        value = ffi.NULL if initial is None else initial.to_ptr()
        return adopt(lib.ro_store_variable(self._pointer, c_text(name, "a name"), value))

    def attach(self, names: Sequence[str], handles: Sequence[Tensor], is_open: list[bool]) -> None:
        """Move variables in. Those whose shapes are open take whatever shape the store has."""
        texts = c_texts(names, "a name")
        pointers = [handle.to_ptr() for handle in handles]
        check(lib.ro_store_attach(self._pointer, texts, pointers, is_open, len(texts)))

    def remove(self, name: str) -> None:
        """Remove a variable for every process."""
        check(lib.ro_store_remove(self._pointer, c_text(name, "a name")))

    def sync(self) -> None:
        """Put what has changed on the disk."""
        check(lib.ro_store_sync(self._pointer))

    def verify(self) -> None:
        """Fail if a file is damaged."""
        check(lib.ro_store_verify(self._pointer))

    def close(self) -> None:
        """Sync, and stop using it."""
        check(lib.ro_store_close(self._pointer))


def variable_dtype(handle: Tensor) -> DType | None:
    """What the variable behind a handle holds, or None if it is another kind of resource."""
    number = lib.ro_variable_dtype(handle.to_ptr())
    return as_dtype(number) if number else None


def keyed_options(handle: Tensor) -> dict[str, Any]:
    """What a keyed variable was made with, as keywords for `KeyedHandleOp`."""
    numbers = ffi.new("int64_t[5]")
    start = collect(lib.ro_keyed_variable_options, 2, handle.to_ptr(), numbers, ...)
    if start is None:
        raise last_error()

    initial, scale = map(adopt, start)
    return {
        "initial": initial,
        "scale": scale,
        "row_shape": initial.shape,
        "key_dtype": as_dtype(numbers[0]),
        "max_rows": numbers[1],
        "min_count": numbers[2],
        "distribution": ["none", "uniform", "normal", "truncated_normal"][numbers[3]],
        "seed": numbers[4],
    }
