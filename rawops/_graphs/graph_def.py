"""GraphDef: a graph as TensorFlow's protocol buffer, which the C library reads and writes."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._binding.library import c_text, c_texts, checked, ffi, lib
from .._tensors.tensor import EagerTensor, Tensor, adopt, strings_of, texts_of
from .graph import GraphCore, build_error
from .nodes import Operation


class NodeDef(NamedTuple):
    """A node of a `GraphDef`. An input is like "x", "x:1" or, for a control input, "^x"."""

    name: str
    op: str
    input: list[str]


class GraphDef:
    """A serialized graph, with the methods of TensorFlow's message that read and write one."""

    def __init__(self) -> None:
        self.ParseFromString(b"")

    @classmethod
    def FromString(cls, serialized: bytes) -> GraphDef:
        """The GraphDef that these bytes hold."""
        graph_def = cls()
        graph_def.ParseFromString(serialized)
        return graph_def

    @classmethod
    def from_text(cls, text: str | bytes) -> GraphDef:
        """The GraphDef that the contents of a .pbtxt file describe. It needs `protobuf`."""
        from .._messages.text import from_text

        data = text.encode() if isinstance(text, str) else text
        return cls.FromString(from_text("GraphDef", data).SerializeToString())

    def to_text(self) -> str:
        """The contents of a .pbtxt file. It needs `protobuf`."""
        from .._messages.text import to_text

        return to_text("GraphDef", self._data)

    def ParseFromString(self, serialized: bytes) -> int:
        """Replace the contents with those of the bytes, and give their length."""
        if not isinstance(serialized, bytes | bytearray | memoryview):
            raise TypeError(f"expected bytes, but got {serialized!r:.80}")

        data = bytes(serialized)
        self._pointer = checked(lib.ro_graph_def_parse(data, len(data)))
        self._data = data
        vars(self).pop("node", None)
        return len(data)

    def SerializeToString(self, deterministic: bool = True) -> bytes:
        """The bytes of the protocol buffer, which are always the same for one graph."""
        return self._data

    def ByteSize(self) -> int:
        """The length of those bytes."""
        return len(self._data)

    @functools.cached_property
    def node(self) -> tuple[NodeDef, ...]:
        """The nodes outside any function, for reading."""
        nodes = []
        for index in range(lib.ro_graph_def_num_nodes(self._pointer)):
            name, op, *inputs = texts_of(adopt(lib.ro_graph_def_node(self._pointer, index)))
            nodes.append(NodeDef(name, op, inputs))
        return tuple(nodes)

    def _find(self, name: str) -> int:
        """The number of a node."""
        index: int = lib.ro_graph_def_find(self._pointer, c_text(name, "a node's name"))
        if index < 0:
            raise ValueError(f"the GraphDef has no node named {name!r}")
        return index

    def _constant(self, name: str) -> EagerTensor:
        return adopt(lib.ro_graph_def_constant(self._pointer, self._find(name)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GraphDef) and self._data == other._data

    def __reduce__(self) -> Any:
        return GraphDef.FromString, (self._data,)

    def __repr__(self) -> str:
        return f"<GraphDef of {len(self.node)} nodes in {len(self._data):,} bytes>"


def export_graph(graph: GraphCore) -> GraphDef:
    """A graph, or the graph of a function, as it is now."""
    message = lib.ro_graph_export(graph._pointer)
    if not message:
        raise build_error()
    return GraphDef.FromString(strings_of(adopt(message))[0])


def import_graph(
    graph: GraphCore,
    graph_def: GraphDef,
    prefix: str,
    mapped: Mapping[str, Tensor | Operation],
    required: Sequence[str],
) -> list[Operation | None]:
    """Add all of the nodes or none, and give them in the order of `graph_def.node`.

    A node inside a loop of TensorFlow 1 gives None. `required` names tensors, or like "^x" nodes,
    that the GraphDef must have outside any loop.
    """
    if graph.finalized:
        raise RuntimeError("the graph is finalized, so it cannot change")

    names = c_texts([*mapped, *required], "a key of input_map")
    replacements = [
        value._pointer if isinstance(value, Operation) else graph._input_pointers([value])[0]
        for value in mapped.values()
    ] + [ffi.NULL] * len(required)
    controls = [operation._pointer for operation in graph._scopes.controls]
    nodes = ffi.new("ro_node *[]", lib.ro_graph_def_num_nodes(graph_def._pointer))

    mappings = names, replacements, len(names)
    arguments = prefix.encode(), True, *mappings, controls, len(controls), nodes
    if lib.ro_graph_import(graph._pointer, graph_def._pointer, *arguments):
        raise build_error()

    operations = [graph._operation(node) if node else None for node in nodes]
    for operation in filter(None, operations):
        graph._name_counts.setdefault(operation.name, 1)
        graph._note_origin(operation._pointer)
    return operations
