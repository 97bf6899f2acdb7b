"""The parts of a function that stay with the executor, as functions of their own."""

from __future__ import annotations

from collections.abc import Sequence

from .._binding.library import check, last_error, lib
from .._graphs.graph import BodyCore
from .._graphs.nodes import GraphTensor, Operation
from .._tensors.tensor import element_dtype
from .values import NotCompilable, Place, Value, full_shape


class Part:
    """Neighbouring nodes that one call runs, so that they still share buffers and are fused."""

    def __init__(self) -> None:
        self.function = BodyCore(None, "part", keeps_effects=False)
        self.has_nodes = False
        self.arguments: list[Value] = []
        self.results: list[Value] = []
        self.symbols: dict[Place | None, GraphTensor] = {}
        self._parameters: dict[tuple[Place | None, object, int], GraphTensor] = {}

    def _symbol(self, value: Value, original: GraphTensor) -> GraphTensor:
        if value.constant is not None:
            return self.function._constant(value.constant)
        if value.place in self.symbols:
            return self.symbols[value.place]

        key = value.place, value.shape, value.offset
        if key not in self._parameters:
            parameter = self._parameters[key] = self.function._add_parameter(
                value.dtype, value.shape
            )
            if value.dtype.name in ("resource", "variant"):
                parameter._set_element(element_dtype(original), original._element_shape)
            self.arguments.append(value)
        return self._parameters[key]

    def add(self, node: Operation, inputs: Sequence[Value]) -> list[GraphTensor]:
        """Add a copy of a node, whose outputs have the shapes that these inputs give."""
        pointers = [symbol.to_ptr() for symbol in map(self._symbol, inputs, node.inputs)]
        graph, name = self.function._pointer, lib.ro_node_name(node._pointer)
        added = lib.ro_graph_add(graph, node._call(), name, pointers, len(pointers))
        if not added:  # It would fail only if a run got there.
            raise NotCompilable(str(last_error()))

        check(lib.ro_node_set_origin(added, lib.ro_node_origin(node._pointer)))
        check(lib.ro_function_add_target(graph, added))
        self.has_nodes, copy = True, self.function._operation(added)

        for output, hint in zip(copy.outputs, node.outputs, strict=True):
            if output.shape.is_compatible_with(hint.shape):
                output.set_shape(hint.shape)
        return copy.outputs

    def finish(self, results: Sequence[GraphTensor]) -> BodyCore:
        """The function that gives these tensors."""
        self.function._set_results(results)
        self.function._finish()
        return self.function


def describe(symbol: GraphTensor) -> Value:
    """A value of a tensor's dtype and static shape, which has no place yet."""
    return Value(symbol.dtype, full_shape(symbol.shape))
