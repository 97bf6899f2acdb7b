"""Printing tensors when a graph runs, and not when it is built."""

from __future__ import annotations

import logging
import pprint
import re
import sys
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import Operand, TensorLike, convert, dtypes

from .. import nest
from .._state.trackable import unwrapped
from .tensors import is_tensor

_LEVELS = {logging.INFO: "info", logging.WARNING: "warning", logging.ERROR: "error"}
_PARTS = ("indices", "values", "shape")


class _Blank:
    """Holds a tensor's place in a printed structure. The `repr` of text never has a bare NUL."""

    def __init__(self, leaf: Any, tensors: list[Any]) -> None:
        def mark(tensor: Any) -> str:
            tensors.append(tensor)
            return f"\0{len(tensors) - 1}\0"

        if isinstance(unwrapped(leaf), Operand):
            self._text = mark(leaf)
        else:
            parts = zip(_PARTS, (leaf.indices, leaf.values, leaf.dense_shape), strict=True)
            fields = ", ".join(f"{name}={mark(part)}" for name, part in parts if part is not None)
            self._text = f"'{type(leaf).__name__}({fields})'"

    def __repr__(self) -> str:
        return self._text


def _pieces(value: Any, summarize: int) -> list[TensorLike]:
    """Strings and string tensors that spell a value."""
    if isinstance(value, str):
        return [value]

    tensors: list[Any] = []
    blanked = nest.map_structure(lambda x: _Blank(x, tensors) if is_tensor(x) else x, value)
    pieces: list[Any] = re.split("\0([0-9]+)\0", pprint.pformat(blanked))
    pieces[1::2] = [
        rawops.string_format([tensors[int(number)]], summarize=summarize) for number in pieces[1::2]
    ]
    return pieces


def _stream_name(stream: Any) -> str:
    if stream is sys.stdout or stream is sys.__stdout__:
        return "stdout"
    if stream is None or stream is sys.stderr or stream is sys.__stderr__:
        return "stderr"

    level = _LEVELS.get(stream) if type(stream) is int else getattr(stream, "__name__", None)
    if level not in _LEVELS.values():
        raise ValueError(
            "output_stream must be sys.stdout, sys.stderr, or the info, warning or error level "
            f"of the log, but it is {stream!r:.80}"
        )
    return f"log({level})"


def print(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int | None = 3,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
) -> Any:
    """Print tensors, and Python values that may hold them, by default to standard error.

    A tensor shows `summarize` items at each end of an axis, or all for -1. In a graph this gives
    the op, which prints each time that it runs.
    """
    stream = _stream_name(output_stream)
    only = inputs[0] if len(inputs) == 1 and isinstance(inputs[0], Operand) else None

    if only is not None and only.dtype is dtypes.string and only.shape.rank == 0:
        text: Tensor = convert(only)
    else:
        edge = 3 if summarize is None else summarize
        pieces = [piece for value in inputs for piece in (sep, *_pieces(value, edge))]
        text = rawops.string_join(pieces[1:])

    if text._eager is not None and sys.stdout:  # The op writes past Python's buffer.
        sys.stdout.flush()
    return rawops.print_v2(text, output_stream=stream, end=end, name=name)
