"""The bodies of functions, branches and loops, and how nested values cross into and out of them."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterable
from typing import Any

import rawops
from rawops import Tensor, TensorShape
from rawops._runtime import GraphTensor, Operation, convert, mode
from rawops._runtime.graphs import BodyCore, GraphCore, element_dtype, op_def

from .. import nest
from .context import eager_context
from .graph import Graph, control_dependencies

# Each open body takes a dozen of Python's frames, so the deepest need more than it allows at first.
_SHALLOW, _FRAMES_FOR_DEEP = 30, 3000


class Body(BodyCore, Graph):
    """A function that is being built. It shares the collections of the graph around it."""

    def __init__(self, outer: GraphCore | None, name: str, keeps_effects: bool = False) -> None:
        BodyCore.__init__(self, outer, name, keeps_effects or bool(outer and outer._keeps_effects))
        self._around: Any = outer or eager_context
        self.seed = getattr(self._around, "seed", None)
        self._collections = getattr(outer, "_collections", {})

        if sum(1 for _ in self._enclosing()) > _SHALLOW:
            sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_FOR_DEEP))

        self._has_new_variables = False

        # Whether Python's control flow has become nodes in it.
        self._has_staged = False

        # Whether this is a trace that will run as soon as it is complete.
        self._is_called = False

        # The values of the parameters in the call that is being traced, if there is one.
        self._arguments: dict[GraphTensor, Tensor] = {}

        # The values that were computed ahead of any run, as parts of initial values.
        self._lifted: dict[GraphTensor, Tensor] = {}

    def _number_random_op(self) -> int:
        number: int = self._around._number_random_op()
        return number

    def _parameter_like(
        self, tensor: Tensor, shape: TensorShape | None = None, name: str = "argument"
    ) -> GraphTensor:
        """Add a parameter for such a tensor. `shape` replaces its shape."""
        parameter = self._add_parameter(
            tensor.dtype, tensor.shape if shape is None else shape, name
        )
        if not tensor.dtype.is_numpy_compatible:
            parameter._set_element(element_dtype(tensor), getattr(tensor, "_element_shape", None))
        return parameter


def open_bodies() -> list[Body]:
    """The functions, branches and loops that this thread is building, from the innermost on."""
    graph = mode.current_graph()
    return [body for body in graph._enclosing() if isinstance(body, Body)] if graph else []


def call_of(function: GraphCore) -> Any:
    """The op that runs a finished function, ready for its inputs."""
    types = [tensor.dtype for tensor in function._results()]
    return op_def("StatefulPartitionedCall").prepare((types, function, None, None, None))


def note_new_variable() -> None:
    """Tell the open bodies that a variable was made in them."""
    for body in open_bodies():
        body._has_new_variables = True


def note_staging() -> None:
    """Tell the open bodies that Python's control flow has become nodes in them."""
    for body in open_bodies():
        body._has_staged = True


class UsedVariables:
    """A listener that lists the variables."""

    def __init__(self) -> None:
        self.found: dict[int, Any] = {}

    def _saw(self, variable: Any) -> None:
        self.found[id(variable)] = variable

    def _watches(self, variable: Any) -> bool:
        return False


def is_composite(value: Any) -> bool:
    """Whether a value is made of tensors, as a `TensorArray` or `IndexedSlices` is."""
    return hasattr(value, "_components")


class Layout:
    """A nested value taken apart into tensors, and how to put others in their places."""

    def __init__(self, value: Any, like: Iterable[Tensor] = ()) -> None:
        """Python numbers take the dtypes of `like`, in order."""
        self._value = value
        self._leaves = nest.flatten(value)
        self._counts: list[int] = []
        self.tensors: list[Tensor] = []

        dtypes = [tensor.dtype for tensor in like]
        for leaf in self._leaves:
            position = len(self.tensors)
            self.tensors += _tensors_in(leaf, dtypes[position] if position < len(dtypes) else None)
            self._counts.append(len(self.tensors) - position)

    def loop_shapes(self) -> list[TensorShape]:
        """The shapes that the tensors keep in a loop. A sparse tensor may gain and lose values."""
        shapes = [tensor.shape for tensor in self.tensors]
        for leaf, end in zip(self._leaves, itertools.accumulate(self._counts), strict=True):
            if hasattr(leaf, "_spec"):
                parts = leaf._spec()._components()
                shapes[end - len(parts) : end] = [part.shape for part in parts]
        return shapes

    def check_same(self, other: Layout, what: str) -> None:
        """Refuse another structure, or other dtypes."""
        try:
            nest._assert_same_places(self._value, other._value)
        except ValueError as error:
            raise ValueError(f"{what} must have one structure: {error}") from None

        ours, theirs = ([tensor.dtype for tensor in x.tensors] for x in (self, other))
        if ours != theirs or self._counts != other._counts:
            raise TypeError(f"{what} must have the same dtypes, but they have {ours} and {theirs}")

    def rebuilt(self, tensors: Iterable[Tensor], structure: Layout | None = None) -> Any:
        """The same value made of other tensors, in the containers of `structure` if given."""
        rest = iter(tensors)
        leaves = []

        for leaf, count in zip(self._leaves, self._counts, strict=True):
            parts = [next(rest) for _ in range(count)]
            if is_composite(leaf):
                leaves.append(leaf._with_components(parts))
            else:
                leaves.append(parts[0] if parts else None)
        return nest.pack_sequence_as((structure or self)._value, leaves)


def _tensors_in(leaf: Any, dtype: rawops.DType | None) -> list[Tensor]:
    if leaf is None:
        return []
    if is_composite(leaf):
        return list(leaf._components())
    if isinstance(leaf, Operation):  # A body gives only tensors, so one stands for "it has run".
        with control_dependencies([leaf]):
            return [rawops.identity(True)]

    update = getattr(leaf, "_updated", None)
    if update is not None:
        return [update.value]
    try:
        return [convert(leaf, dtype if isinstance(leaf, int | float) else None)]
    except TypeError:
        return [convert(leaf)]
