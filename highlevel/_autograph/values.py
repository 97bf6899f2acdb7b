"""Python's values as the results of a branch and the variables of a loop."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

import rawops
from rawops import Tensor
from rawops._runtime import GraphTensor, Operand, convert, dtypes
from rawops._runtime.graphs import element_dtype

from .. import nest
from .._graphs.bodies import Layout, is_composite
from .._graphs.tracing import PythonControlFlow
from .state import Unbound, Unsettled, current

CONSTANTS = (bool, int, float, str, bytes, np.generic)


class Partial(Unsettled):
    """A value that only some runs have bound."""

    def __init__(self, name: str, value: Any, is_bound: Tensor) -> None:
        self.name, self.value, self.is_bound = name, value, is_bound


class Conflict(Unsettled):
    """Values that no one tensor can hold. That matters only if the variable is read."""

    def __init__(self, reason: PythonControlFlow) -> None:
        self.reason = reason


class Mismatch(Exception):
    """Two values cannot take each other's place in a graph. The message says how they differ."""


def is_symbolic(value: Any) -> bool:
    """Whether this is a tensor or a variable whose value only a run has."""
    if isinstance(value, Tensor):
        return isinstance(value, GraphTensor) and value._truth is None
    return isinstance(value, Operand)


def is_same(a: Any, b: Any) -> bool:
    """Whether two leaves are one, as far as a program can tell."""
    return a is b or (type(a) is type(b) and isinstance(a, CONSTANTS) and repr(a) == repr(b))


def can_be_tensors(leaf: Any) -> bool:
    """Whether a graph can hold a leaf."""
    return isinstance(leaf, (Operand, np.ndarray, *CONSTANTS)) or is_composite(leaf)


def opened(value: Any) -> tuple[Any, Any]:
    """What a variable holds if it is bound, and whether it is."""
    if isinstance(value, Partial):
        return value.value, value.is_bound
    return value, not isinstance(value, Unbound)


def closed(name: str, value: Any, is_bound: Any) -> Any:
    """The inverse of `opened`."""
    return value if isinstance(is_bound, bool) else Partial(name, value, is_bound)


def leaves_of(value: Any) -> list[Any]:
    """A value's leaves."""
    try:
        return nest.flatten(value)
    except TypeError as error:
        raise Mismatch(str(error)) from None


def packed(structure: Any, leaves: list[Any]) -> Any:
    """A structure with these leaves: itself if they are its own, so that its aliases stay so."""
    if all(map(operator.is_, leaves_of(structure), leaves)):
        return structure

    value, conversion = nest.pack_sequence_as(structure, leaves), current()
    assert conversion
    conversion.note_structure(value)
    return value


def paired(first: Any, second: Any) -> list[tuple[Any, Any]]:
    """The matching leaves of two values."""
    try:
        nest.assert_same_structure(first, second)
    except (TypeError, ValueError) as error:
        raise Mismatch(str(error)) from None
    return list(zip(leaves_of(first), leaves_of(second), strict=True))


def laid_out(leaf: Any, like: Layout | None = None) -> Layout:
    """A leaf's tensors in the current graph. A Python number takes the dtype of `like`."""
    if not can_be_tensors(leaf):
        raise Mismatch(f"{leaf!r:.40} is no tensor")
    try:
        return Layout(leaf, like.tensors if like and not isinstance(leaf, bool) else ())
    except (TypeError, ValueError, OverflowError) as error:
        raise Mismatch(str(error)) from None


def check_alike(first: Layout, second: Layout) -> None:
    """Refuse layouts of other kinds or dtypes."""
    kinds = [_describe(layout) for layout in (first, second)]
    if kinds[0] != kinds[1]:
        raise Mismatch(" and ".join(kinds))


def _describe(layout: Layout) -> str:
    names = ", ".join(tensor.dtype.name for tensor in layout.tensors)
    leaf = layout._leaves[0]
    if not is_composite(leaf):
        return names
    return f"{type(leaf).__name__} of {getattr(leaf, 'dtype', dtypes.variant).name} ({names})"


def blank(tensor: Tensor) -> Tensor:
    """A tensor like this one, for the runs in which nothing reads it."""
    if tensor.dtype is dtypes.resource:
        raise Mismatch("a resource and no value")
    if tensor.dtype is dtypes.variant:
        items = element_dtype(tensor) or dtypes.float32
        return rawops.tensor_list_reserve(-1, 0, element_dtype=items)

    dims = [dim or 0 for dim in tensor.shape] if tensor.shape.rank else []
    zero = convert("") if tensor.dtype is dtypes.string else rawops.cast(0, DstT=tensor.dtype)
    return rawops.fill(dims, zero) if dims else zero
