"""Every op under TensorFlow's name for it, such as `raw_ops.AssignAddVariableOp`."""

from __future__ import annotations

from typing import Any

import rawops
from rawops._runtime import op_def


def __getattr__(name: str) -> Any:
    if name not in rawops.list_ops() or not hasattr(rawops, op_def(name).function_name):
        raise AttributeError(f"the op {name} is not supported")

    function = globals()[name] = getattr(rawops, op_def(name).function_name)
    return function


def __dir__() -> list[str]:
    return rawops.list_ops()
