"""Values that may come from any of several branches, or from any iteration of a loop."""

from __future__ import annotations

import copy
import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import rawops
from rawops._runtime import dtypes
from rawops._runtime.graphs import GraphCore

from .._ops.tensors import IndexedSlices
from .bodies import Body, Layout


def _with_leaves(layout: Layout, leaves: Iterable[Any]) -> Layout:
    changed = copy.copy(layout)
    changed._leaves = list(leaves)
    return changed


def either(first: Layout, second: Layout) -> Layout:
    """The first of two like layouts, whose arrays know only what also holds in the second."""
    pairs = zip(first._leaves, second._leaves, strict=True)
    return _with_leaves(
        first,
        (a._either(b) if hasattr(a, "_either") and hasattr(b, "_either") else a for a, b in pairs),
    )


def in_any_iteration(start: Layout) -> Layout:
    """A loop's variables, whose arrays know only what no body can change."""
    return _with_leaves(
        start, (x._in_any_iteration() if hasattr(x, "_either") else x for x in start._leaves)
    )


def _indices_in(layout: Layout, dtype: rawops.DType) -> list[int]:
    """Which of the tensors are the indices of `IndexedSlices`, and of this dtype."""
    pairs = zip(layout._leaves, itertools.accumulate(layout._counts, initial=0), strict=False)
    places = [first + 1 for leaf, first in pairs if isinstance(leaf, IndexedSlices)]
    return [place for place in places if layout.tensors[place].dtype is dtype]


def traced_branches(
    graph: GraphCore, functions: dict[str, Callable[[], Any]], what: str
) -> tuple[list[Body], Layout]:
    """A body of each name, and the layout of a result that may come from any of them."""
    bodies = [Body(graph, name) for name in functions]
    layouts: list[Layout] = []

    for body, function in zip(bodies, functions.values(), strict=True):
        with body.as_default():
            layouts.append(Layout(function(), like=layouts[0].tensors if layouts else ()))

    wide = {place for layout in layouts for place in _indices_in(layout, dtypes.int64)}
    for body, layout in zip(bodies, layouts, strict=True):
        with body.as_default():
            for place in wide.intersection(_indices_in(layout, dtypes.int32)):
                layout.tensors[place] = rawops.cast(layout.tensors[place], DstT=dtypes.int64)
            layouts[0].check_same(layout, what)
            body._set_results(layout.tensors)

    return bodies, functools.reduce(either, layouts)
