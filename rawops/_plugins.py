"""Loading custom ops, and finding the headers to build them with."""

from __future__ import annotations

import functools
import os
import types
from collections.abc import Callable
from typing import Any

from . import _ops
from ._binding.library import ffi, last_error, lib, text
from ._binding.registry import op_def
from ._files.paths import c_path

_modules: dict[str, types.ModuleType] = {}


def get_include() -> str:
    """The folder that holds rawops.h and rawops_plugin.h."""
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "include")


@functools.cache
def op_function(name: str) -> Callable[..., Any]:
    """The function of a registered op. That of a plugin's op is written on first use."""
    from ._binding.codegen import function_source

    op = op_def(name)
    if not op.library:
        built_in: Callable[..., Any] = getattr(_ops, op.function_name)
        return built_in

    made: dict[str, Callable[..., Any]] = {}
    exec(function_source(op, attrs_by_position=True), vars(_ops), made)
    return made[op.function_name]


def load_op_library(library_filename: str | os.PathLike[str]) -> Any:
    """Load a plugin, and return a module that has a snake_case function for each of its ops.

    Loading runs the library's code. Loading it again gives the same module.
    """
    path = c_path(library_filename)
    count = lib.ro_load_op_library(path, ffi.NULL, 0)
    pointers = ffi.new("ro_op *[]", max(count, 0))
    if count < 0 or lib.ro_load_op_library(path, pointers, count) < 0:
        raise last_error()

    ops = [op_def(text(lib.ro_op_name(pointer))) for pointer in pointers if pointer]
    file = ops[0].library
    module = types.ModuleType(os.path.basename(file).partition(".")[0], f"The ops of {file}.")
    module.__file__ = file

    for op in ops:
        name = op.function_name
        while hasattr(module, name):
            name += "_"
        setattr(module, name, op_function(op.name))
    return _modules.setdefault(ops[0].name, module)
