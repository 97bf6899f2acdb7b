"""A session's graph as a MetaGraphDef: its nodes, its collections, and the nodes of a saver."""

from __future__ import annotations

import logging
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import rawops
from rawops import Tensor
from rawops._runtime import Operation, PathLike, dtypes, files, messages

from .. import nest
from .._graphs.context import GraphKeys
from .._graphs.graph import Graph, executing_eagerly, get_default_graph, no_op, placeholder
from .._state.row_tables import RowTable
from .._state.variable import Variable
from .._unsupported import refuse
from .saver_nodes import Stored, StoredTable, add_saver

# The version of what we add to TensorFlow's format. A loader refuses a later one.
_FORMAT = "rawops 1"
_TENSORFLOW_VERSION = "2.22.1"

_IN_THE_SAVER = (GraphKeys.SAVERS, GraphKeys.SAVEABLE_OBJECTS)
_OF_VARIABLES = (
    GraphKeys.GLOBAL_VARIABLES,
    GraphKeys.LOCAL_VARIABLES,
    GraphKeys.TRAINABLE_VARIABLES,
    GraphKeys.MODEL_VARIABLES,
    GraphKeys.METRIC_VARIABLES,
    GraphKeys.MOVING_AVERAGE_VARIABLES,
    GraphKeys.GLOBAL_STEP,
)


def meta_info(tags: Iterable[str] = ()) -> Any:
    """The MetaInfoDef of a graph that we write."""
    return messages.MetaInfoDef(
        meta_graph_version=_FORMAT, tags=tags, tensorflow_version=_TENSORFLOW_VERSION
    )


def write_message(path: PathLike, message: Any, as_text: bool = False) -> None:
    """Replace a file with a message, so that a crash leaves the old one or the new one."""
    data = message.SerializeToString()
    if len(data) >= 2**31:
        raise ValueError(
            f"cannot write {os.fsdecode(path)!r}: a graph has at most 2 GB, but this one has "
            f"{len(data):,} bytes. Keep large values in variables"
        )
    files.make_folders(os.path.dirname(path))
    files.replace_file(
        path, messages.to_text(type(message).__name__, data).encode() if as_text else data
    )


def write_model(folder: str, meta_graphs: Iterable[Any], as_text: bool = False) -> str:
    """Write the file that makes a folder a SavedModel, and give its path."""
    path = os.path.join(folder, "saved_model.pbtxt" if as_text else "saved_model.pb")
    model = messages.SavedModel(saved_model_schema_version=1, meta_graphs=meta_graphs)
    write_message(path, model, as_text)
    return path


def _slice_text(variable: Variable) -> str:
    part = variable._part
    extents = (f"{start},{n}" for start, n in zip(part.offsets, variable.shape, strict=True))
    return " ".join([*map(str, part.shape), ":".join(extents)])


def saver_def_for(
    entries: Mapping[str, Any], reshapes: bool, handle_of: Callable[[Any], Tensor]
) -> Any:
    """Add to the current graph a saver of variables, their parts or tables, under these keys."""

    def describe(key: str, variable: Variable) -> Stored:
        part = _slice_text(variable) if variable._part else ""
        can_reshape = reshapes and variable.shape.is_fully_defined()
        shape = variable.shape.as_list() if can_reshape else None
        return Stored(key, handle_of(variable), variable.dtype, part, shape)

    variables, tables = [], []
    for key, entry in sorted(entries.items()):
        if isinstance(entry, list | Variable):
            variables += [describe(key, part) for part in nest.flatten(entry)]
        else:
            tables.append(StoredTable(key, handle_of(entry), entry))
    return add_saver(variables, tables)


class Additions:
    """The nodes that TensorFlow expects beside a graph's own, which an export leaves unchanged.

    They are built in a graph apart, where a placeholder of the same name stands for each variable.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = Graph()
        self._taken = {node.name for node in graph.get_operations()}
        self._handles: dict[str, Tensor] = {}
        self._variable_defs: dict[str, Any] = {}

        self._source = graph
        self._graph._name_counts = dict.fromkeys(self._taken, 1)
        self._graph._name_counts |= {name.partition("/")[0]: 1 for name in self._taken}

    def _handle(self, state: Any) -> Any:
        handle = (state._root() if isinstance(state, Variable) else state)._handle
        if handle._eager is not None or handle.graph is not self._source:
            raise ValueError(f"{state.name!r} is not in the graph that is exported")

        if handle.name not in self._handles:
            self._handles[handle.name] = placeholder(dtypes.resource, [], handle.op.name + "/")
        return self._handles[handle.name]

    def saver_def(self, entries: Mapping[str, Any], reshapes: bool) -> Any:
        """Add a saver, as `saver_def_for` does."""
        with self._graph.as_default(), self._graph.name_scope("save"):
            return saver_def_for(entries, reshapes, self._handle)

    def variable_def(self, variable: Variable) -> Any:
        """Describe a variable. TensorFlow needs a read of it, and an initializer."""
        variable = variable._root()
        with self._graph.as_default():
            handle = self._handle(variable)
            if handle.name not in self._variable_defs:
                self._variable_defs[handle.name] = self._describe(variable, handle)
        return self._variable_defs[handle.name]

    def _describe(self, variable: Any, handle: Any) -> Any:
        name = handle.op.name
        read: Any = rawops.read_variable_op(
            handle, dtype=variable.dtype, name=f"{name}/Read/ReadVariableOp"
        )
        initializer = variable.initializer or no_op(f"{name}/Assign")
        described = messages.VariableDef(
            variable_name=handle.name,
            initializer_name=initializer.name,
            initial_value_name=getattr(variable._initial_value, "name", None),
            snapshot_name=read.name,
            is_resource=True,
            trainable=variable.trainable,
        )
        if part := variable._part:
            described.save_slice_info_def = {
                "full_name": part.name,
                "full_shape": part.shape.as_list(),
                "var_offset": part.offsets,
                "var_shape": variable.shape.as_list(),
            }
        return described

    def serialized(self) -> bytes:
        """The new nodes, as bytes that can follow those of the graph's own GraphDef."""
        graph_def = messages.GraphDef.FromString(self._graph.as_graph_def().SerializeToString())
        nodes = [node for node in graph_def.node if node.name not in self._taken]
        return messages.GraphDef(node=nodes).SerializeToString()  # type: ignore[no-any-return]


def _collection_def(key: str, items: list[Any], additions: Additions) -> dict[str, Any] | None:
    def are(kind: Any) -> bool:
        return all(isinstance(item, kind) for item in items)

    if key in _OF_VARIABLES and are(Variable):
        values = [additions.variable_def(item).SerializeToString() for item in items]
        return {"bytes_list": {"value": values}}
    if are(Tensor | Operation | Variable):
        nodes = [item._root()._handle if isinstance(item, Variable) else item for item in items]
        in_graph = all(hasattr(node, "graph") for node in nodes)
        return {"node_list": {"value": [node.name for node in nodes]}} if in_graph else None
    if are(str | bytes):
        return {"bytes_list": {"value": [x.encode() if isinstance(x, str) else x for x in items]}}
    if are(numbers.Integral):
        return {"int64_list": {"value": list(map(int, items))}}
    if are(numbers.Real):
        return {"float_list": {"value": list(map(float, items))}}
    return {"any_list": {"value": items}} if {type(x).__name__ for x in items} == {"Any"} else None


def meta_graph_of(
    graph: Graph | None,
    saver: Any = None,
    collection_list: Iterable[str] | None = None,
    graph_def: Any = None,
) -> Any:
    """A graph with its collections, and with the nodes of a `Saver` if it has none for it yet."""
    if graph is None and executing_eagerly():
        raise RuntimeError("in eager mode there is no graph to export: use `saved_model.save`")

    graph = graph or get_default_graph()
    additions, meta_graph = Additions(graph), messages.MetaGraphDef(meta_info_def=meta_info())
    if saver is not None:
        meta_graph.saver_def = saver._def_with(additions)

    for key in graph.get_all_collection_keys() if collection_list is None else collection_list:
        items = [item for item in graph.get_collection(key) if not isinstance(item, RowTable)]
        if not items or not isinstance(key, str) or key in _IN_THE_SAVER:
            continue
        if (collection := _collection_def(key, items, additions)) is not None:
            meta_graph.collection_def[key] = collection
        else:
            logging.getLogger("rawops").warning(
                "a meta graph leaves out the collection %r, since it cannot hold its items", key
            )

    graph_def = graph.as_graph_def() if graph_def is None else graph_def
    meta_graph.graph_def = graph_def.SerializeToString() + additions.serialized()
    return meta_graph


def export_meta_graph(
    filename: PathLike | None = None,
    meta_info_def: Any = None,
    graph_def: Any = None,
    saver_def: Any = None,
    collection_list: Iterable[str] | None = None,
    as_text: bool = False,
    graph: Graph | None = None,
    export_scope: str | None = None,
    clear_devices: bool = False,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
    save_debug_info: bool = False,
) -> Any:
    """A graph and its collections as a MetaGraphDef, which is also written to any `filename`."""
    refuse(export_scope=export_scope or None)
    meta_graph = meta_graph_of(graph, None, collection_list, graph_def)
    if saver_def is not None:
        meta_graph.saver_def = saver_def
    if meta_info_def is not None:
        meta_graph.meta_info_def.MergeFrom(meta_info_def)
    if filename:
        write_message(filename, meta_graph, as_text)
    return meta_graph
