"""Every op under TensorFlow's name for it, such as `raw_ops.AssignAddVariableOp`."""

from __future__ import annotations

import typing  # Not `from typing import Any`: an op has that name.

import rawops
from rawops._runtime import op_function


def __getattr__(name: str) -> typing.Any:
    if name not in rawops.list_ops():
        raise AttributeError(f"the op {name} is not supported")

    function = globals()[name] = op_function(name)
    return function


def __dir__() -> list[str]:
    return rawops.list_ops()
