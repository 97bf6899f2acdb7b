"""Tables and JSON, for the commands."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .. import _ops
from .._binding import dtypes as _dtypes
from .._tensors.tensor import EagerTensor


def shown(tensor: EagerTensor) -> Any:
    """An array, or for strings a flat list of text."""
    if tensor.dtype.name == "string":
        return [text.decode(errors="backslashreplace") for text in tensor._to_array().flat]
    if tensor.dtype is _dtypes.bfloat16:  # NumPy may lack it.
        return _ops.cast(tensor, DstT=_dtypes.float32).numpy()
    return tensor.numpy()


def abridged(items: list[Any]) -> str:
    """A long list loses its middle, as NumPy prints the rows beside it."""
    if len(items) <= 1000:
        return str(items)
    return f"{str(items[:3])[:-1]}, ..., {str(items[-3:])[1:]}"


def as_json_value(value: Any) -> Any:
    """JSON has no infinity or NaN, so those become strings."""
    if isinstance(value, list):
        return [as_json_value(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def printable(name: str) -> str:
    """A name from a file, which cannot steer the terminal."""
    return name if name.isprintable() else repr(name)


def print_rows(rows: list[list[str]], align_last: Callable[[str, int], str]) -> None:
    """Print a table."""
    *widths, last = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join([*map(str.ljust, row, widths), align_last(row[-1], last)]).rstrip())
