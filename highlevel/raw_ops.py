"""Every op under TensorFlow's name for it, such as `raw_ops.AssignAddVariableOp`."""

from __future__ import annotations

import typing as _typing

import rawops as _rawops
from rawops._runtime.tensors import op_function as _op_function


def __getattr__(name: str) -> _typing.Any:
    if name not in _rawops.list_ops():
        raise AttributeError(f"the op {name} is not supported")

    function = globals()[name] = _op_function(name)
    return function


def __dir__() -> list[str]:
    return _rawops.list_ops()
