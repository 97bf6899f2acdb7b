"""Giving an imported graph the collections of its MetaGraphDef, and so its variables."""

from __future__ import annotations

from typing import Any

from rawops import TensorShape
from rawops._runtime import Operation, dtypes, messages
from rawops._runtime.graphs import element_dtype

from .._checkpoints.by_name import Part
from .._graphs.graph import Graph
from .._state.variable import Variable

_OF_VARIABLES = frozenset(
    {"variables", "local_variables", "trainable_variables", "model_variables", "global_step"}
    | {"metric_variables", "moving_average_variables", "trainable_resource_variables"}
    | {"concatenated_variables"}
)

# These describe Python objects of TensorFlow's that have no counterpart here.
_LEFT_OUT = frozenset({"cond_context", "while_context", "queue_runners", "savers"})


class _Finder:
    """Finds what the names of a MetaGraphDef mean. One inside a loop means None."""

    def __init__(self, graph: Graph, prefix: str, variable_class: type[Variable]) -> None:
        self._graph, self._prefix, self._variable_class = graph, prefix, variable_class
        self._variables: dict[str, Variable | None] = {}

    def element(self, name: str) -> Any:
        try:
            return self._graph.as_graph_element(self._prefix + name) if name else None
        except KeyError:
            return None

    def variable(self, serialized: bytes, is_trainable: bool) -> Variable | None:
        saved = messages.VariableDef.FromString(serialized)
        if saved.variable_name not in self._variables:
            self._variables[saved.variable_name] = self._new_variable(saved)

        variable = self._variables[saved.variable_name]
        if variable is not None:
            variable._trainable |= is_trainable  # An old file says so only by the collection.
        return variable

    def _new_variable(self, saved: Any) -> Variable | None:
        """A reference variable has become a handle, and a read that has its name."""
        named = handle = self.element(saved.variable_name)
        if named is not None and named.op.type == "ReadVariableOp":
            (handle,) = named.op.inputs
        if handle is None or handle.dtype is not dtypes.resource or not element_dtype(handle):
            return None

        name = named.op.name.removesuffix("/VarHandleOp")
        described: Any = element_dtype(handle), handle._element_shape, name, saved.trainable
        variable = self._variable_class._around(handle, *described)

        variable._imported = self.element(name.removeprefix(self._prefix)) or named.op
        variable._initializer = self.element(saved.initializer_name)
        variable._initial_value = _assigned_by(variable._initializer)
        if saved.HasField("save_slice_info_def"):
            variable._part = self._part(saved.save_slice_info_def)
        return variable

    def _part(self, info: Any) -> Part | None:
        sizes = zip(info.var_shape, info.full_shape, strict=False)
        axes = [axis for axis, (size, whole) in enumerate(sizes) if size != whole] or [0]
        if len(axes) > 1 or len(info.var_offset) <= axes[0]:
            return None

        shape = TensorShape(list(info.full_shape))
        return Part(self._prefix + info.full_name, shape, axes[0], info.var_offset[axes[0]])


def _assigned_by(initializer: Any) -> Any:
    """The initial value. The initializer of a reference variable is a read after the update."""
    nodes = [initializer, *initializer.control_inputs] if isinstance(initializer, Operation) else []
    return next((node.inputs[1] for node in nodes if node.type == "AssignVariableOp"), None)


def restore_collections(
    graph: Graph, meta_graph: Any, prefix: str, variable_class: type[Variable]
) -> list[Variable]:
    """Add to a graph's collections, and give the new global variables.

    `prefix` is what the import put before the names of the nodes.
    """
    count = graph._count("variables")
    finder = _Finder(graph, prefix, variable_class)

    for key, collection in sorted(meta_graph.collection_def.items()):
        kind = collection.WhichOneof("kind")
        if kind is None or key in _LEFT_OUT:
            continue

        items = getattr(collection, kind).value
        if kind == "node_list":
            items = map(finder.element, items)
        elif kind == "bytes_list" and key in _OF_VARIABLES:
            items = [finder.variable(item, key == "trainable_variables") for item in items]
        graph.get_collection_ref(key).extend(item for item in items if item is not None)
    return graph.get_collection("variables")[count:]
