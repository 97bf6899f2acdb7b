"""Gradients of a graph, and the sources, seeds and results that a tape has too."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any

import numpy as np

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, graph_for, mode
from rawops._runtime.gradients import RawGradient, graph_gradients

from .._ops.tensors import IndexedSlices, Sparse, constant, values_of, with_values
from .._state.row_tables import RowTable
from .._state.trackable import unwrapped
from .._state.variable import Variable

__all__ = [
    "AggregationMethod",
    "UnconnectedGradients",
    "gradients",
    "stop_gradient",
]


class AggregationMethod:
    """The ways that TensorFlow offers to add gradients up. Here they are all one."""

    ADD_N = DEFAULT = 0
    EXPERIMENTAL_TREE = 1
    EXPERIMENTAL_ACCUMULATE_N = 2


class UnconnectedGradients(enum.Enum):
    """What a source gets when no target depends on it."""

    NONE = "none"
    ZERO = "zero"


def stop_gradient(input: TensorLike, name: str | None = None) -> Tensor:
    """The same value, which gradients treat as a constant."""
    stopped = rawops.stop_gradient(values_of(input), name=name)
    return with_values(input, stopped)  # type: ignore[no-any-return]


def is_keyed(source: Any) -> bool:
    """Whether a source is a keyed variable of this process."""
    return isinstance(source, RowTable) and hasattr(source, "_handle")


def source_tensor(source: Any) -> Tensor:
    """What stands for a source in the C library. For a variable, that is its handle."""
    if isinstance(source, Variable) or is_keyed(source):
        return source._root()._handle  # type: ignore[no-any-return]
    if isinstance(source, Sparse):
        source = source.values
    if not isinstance(source, Tensor):
        raise TypeError(f"a source must be a tensor or a variable, but it is {source!r:.80}")
    return source


def seeds_for(given: Any, targets: Sequence[Tensor]) -> list[Tensor | None]:
    """A seed for each target, where None stands for ones."""
    if given is None:
        return [None] * len(targets)
    if len(given) != len(targets):
        raise ValueError(f"there are {len(targets)} targets, but {len(given)} gradients for them")

    pairs = zip(given, targets, strict=True)
    return [None if seed is None else convert(seed, target.dtype) for seed, target in pairs]


def finished_gradient(raw: RawGradient, source: Any, unconnected: Any) -> Any:
    """A gradient as the user gets it: a tensor, `IndexedSlices`, None, or like a sparse source."""
    if isinstance(source, Sparse):
        dense = finished_gradient(raw, source.values, unconnected)
        return None if dense is None else with_values(source, convert(dense))

    values, indices = raw
    if values is None and UnconnectedGradients(unconnected) is UnconnectedGradients.NONE:
        return None
    if isinstance(source, RowTable):
        return source._gradient(values, indices)  # type: ignore[attr-defined]
    if values is None:
        return rawops.zeros_like(source)

    graph = mode.current_graph()
    if graph is not None and graph._scopes.controls:
        values = rawops.identity(values)
    if indices is None:
        return values

    if source.shape.is_fully_defined():
        return IndexedSlices(values, indices, constant(source.shape))

    measure = rawops.variable_shape if isinstance(source, Variable) else rawops.shape
    return IndexedSlices(values, indices, measure(source))


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: Any = UnconnectedGradients.NONE,
) -> list[Any]:
    """In a graph, the gradient of the sum of `ys` for each of `xs`, which may be variables.

    `grad_ys` weights `ys`, and `stop_gradients` are taken as constants. Nodes run in order, so the
    two options on scheduling change nothing.
    """
    UnconnectedGradients(unconnected_gradients)
    targets, sources = list(map(convert, _listed(ys))), list(map(unwrapped, _listed(xs)))
    graph = graph_for(targets)
    if graph is None:
        raise RuntimeError("`gradients` needs a graph: in eager mode, use a `GradientTape`")

    if grad_ys is not None:
        is_list = isinstance(ys, list | tuple) or holds_one_seed(grad_ys, targets[0])
        grad_ys = _listed(grad_ys) if is_list else [grad_ys]
    stops = [] if stop_gradients is None else list(map(source_tensor, _listed(stop_gradients)))

    with graph.as_default():
        seeds, tensors = seeds_for(grad_ys, targets), list(map(source_tensor, sources))
        found = graph_gradients(graph, name or "gradients", targets, seeds, tensors, stops)
        return [
            finished_gradient(*pair, unconnected_gradients)
            for pair in zip(found, sources, strict=True)
        ]


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def holds_one_seed(seeds: Any, target: Tensor) -> bool:
    """Whether this is a list around one target's seed, and not that seed's own elements."""
    if not isinstance(seeds, list | tuple) or len(seeds) != 1:
        return False
    return not isinstance(seeds[0], int | float | list) or np.ndim(seeds) != target.shape.rank
