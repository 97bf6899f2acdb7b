"""A function's calls through machine code, one for each set of its arguments' shapes."""

from __future__ import annotations

import hashlib
import os
import warnings
from collections.abc import Sequence

from .. import errors
from .._binding.library import Pointer, ffi, last_error, lib
from .._binding.registry import op_def
from .._graphs.graph import GraphCore, user_line
from . import toolchain
from .generator import generate
from .values import NotCompilable, Shape, full_shape

_MOST_VERSIONS = 16  # Of one function with open shapes. Further shapes run uncompiled.

_loaded: set[str] = set()
_warnings: set[str] = set()


def source_of(function: GraphCore, shapes: Sequence[Shape]) -> str:
    """The C of a function for arguments of these shapes."""
    try:
        return _complete(generate(function, shapes)[0])[1]
    except NotCompilable as reason:
        raise ValueError(f"the function cannot be compiled: {reason}") from None


def _complete(code: str) -> tuple[str, str]:
    """The name of the op that runs some code, and the whole source of its plugin."""
    name = f"Compiled_{hashlib.sha256(code.encode()).hexdigest()[:24]}"
    return name, f'{code}\nGENERATED_OP("{name}", run)\n'


def _load(name: str, source: str) -> None:
    """A cached file may be damaged, or be evicted just now, so a failed load builds it anew."""
    for again in (False, True):
        if (
            name in _loaded
            or lib.ro_load_op_library(os.fsencode(toolchain.build(source, again)), ffi.NULL, 0) > 0
        ):
            _loaded.add(name)
            return
    raise last_error()


def _warn_once(message: str) -> None:
    if message not in _warnings:
        _warnings.add(message)
        warnings.warn_explicit(message, RuntimeWarning, *user_line())


def _shape(pointer: Pointer) -> Shape:
    return tuple(lib.ro_tensor_dims(pointer)[axis] for axis in range(lib.ro_tensor_rank(pointer)))


class Compiled:
    """Chooses the call for a finished function's arguments: a compiled one, or else `plain`."""

    def __init__(self, function: GraphCore, plain: Pointer) -> None:
        self._function = function
        self._plain = plain
        self._calls: dict[tuple[Shape, ...], Pointer] = {}

        known = [full_shape(parameter.shape) for parameter in function._inputs()]
        self._open = [i for i, shape in enumerate(known) if shape is None]

    def call_for(self, pointers: Sequence[Pointer]) -> Pointer:
        """The call for these C tensors. The first one of each shape compiles it."""
        key = tuple(_shape(pointers[i]) for i in self._open) if self._open else ()
        call = self._calls.get(key)
        if call is None and len(self._calls) < _MOST_VERSIONS:
            call = self._calls[key] = self._compile(list(map(_shape, pointers)))
        return call or self._plain

    def _compile(self, shapes: Sequence[Shape]) -> Pointer:
        try:
            toolchain.find_compiler()
            code, functions = generate(self._function, shapes)
            name, source = _complete(code)
            _load(name, source)
        except (NotCompilable, OSError, errors.OpError) as reason:
            _warn_once(f"jit_compile is not used, since {reason}")
            return self._plain

        types = [tensor.dtype for tensor in self._function._results()]
        return op_def(name).prepare((types, functions))
