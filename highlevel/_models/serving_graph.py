"""The graph of a SavedModel, which a session runs with no knowledge of the model's objects."""

from __future__ import annotations

import re
from typing import Any

import rawops
from rawops import Tensor, TensorSpec
from rawops._runtime import dtypes, files, messages

from .. import nest
from .._graphs.graph import Graph, control_dependencies, group, placeholder
from .._state.slots import plain_name
from .._state.variable import Variable
from .asset import Asset, AssetFiles
from .constants import PREDICT_METHOD_NAME
from .saved_functions import call, tensor_specs
from .saved_objects import SavedObjects, is_resource
from .saver_nodes import Stored, add_saver
from .tensor_infos import INIT_OP, tensor_info


def node_name(text: str) -> str:
    """Text as the name of a node that TensorFlow accepts."""
    name = re.sub(r"[^\w.\-/]", "_", text, flags=re.ASCII).rstrip("/")
    return name if re.match(r"[A-Za-z0-9.]", name) else "v" + name


class ServingGraph:
    """Builds the graph, and fills in all of a MetaGraphDef that refers to it.

    `bound` has the numbers of the objects that each trace captures, by the id of the trace.
    """

    def __init__(self, saved: SavedObjects, bound: dict[int, list[int]], meta_graph: Any) -> None:
        self.graph = Graph()
        self.assets = AssetFiles()
        self.tensors: dict[int, Any] = {}  # What stands for each object, by its number.
        self.asset_indices: dict[int, int] = {}

        self._saved, self._bound, self._meta_graph = saved, bound, meta_graph
        self._asset_updates: list[Any] = []
        self._creations: dict[str, Any] = {}  # The traces that make resources, by their calls.
        self._numbers = {id(value): number for number, value in enumerate(saved.objects)}

    def build(self, signatures: dict[str, Any], object_graph: Tensor) -> None:
        """Add the state, the signatures, the op that initializes, and the saver."""
        objects = self._saved.objects
        with self.graph.as_default():
            for number, value in enumerate(objects):
                if isinstance(value, Variable | Asset | Tensor):
                    self.tensors[number] = self._tensor_for(number, value)

            resources = [number for number, value in enumerate(objects) if is_resource(value)]
            for number in reversed(resources):  # One may be made from those that it holds.
                self.tensors[number] = self._create(objects[number])

            for key in sorted(signatures):
                self._add_signature(key, signatures[key])
            self._add_initializer([objects[number] for number in resources])
            self._add_saver(object_graph)

    def _tensor_for(self, number: int, value: Any) -> Tensor:
        if isinstance(value, Tensor):
            return self.graph._constant(value)
        if isinstance(value, Variable):
            name = node_name(plain_name(value))
            return rawops.var_handle_op(dtype=value.dtype, shape=value.shape, name=name)

        # A loader feeds the path only while it initializes, so a variable keeps it.
        path = placeholder(dtypes.string, [], name="asset_path_initializer")
        self.asset_indices[number] = len(self._meta_graph.asset_file_def)
        self._meta_graph.asset_file_def.add(
            tensor_info=tensor_info(path), filename=self.assets.add(value.asset_path)
        )
        kept = rawops.var_handle_op(dtype=dtypes.string, shape=[], name="asset_path")
        self._asset_updates.append(rawops.assign_variable_op(kept, path))
        return kept

    def _captures(self, trace: Any) -> list[Tensor]:
        return [
            rawops.read_variable_op(self.tensors[number], dtype=dtypes.string)
            if number in self.asset_indices
            else self.tensors[number]
            for number in self._bound[id(trace)]
        ]

    def _create(self, resource: Any) -> Tensor:
        trace = self._saved.maker(resource, "_create_resource")
        with self.graph.name_scope("resource"):  # The calls of signatures have the plain names.
            node = call(trace, self._captures(trace))
        self._creations[node.name] = trace
        return node.outputs[0]  # type: ignore[no-any-return]

    def _add_signature(self, key: str, trace: Any) -> None:
        def fed(name: str, spec: TensorSpec) -> Tensor:
            return placeholder(spec.dtype, spec.shape, node_name(f"{key}_{name}"))

        names = trace._keywords
        inputs = dict(zip(names, map(fed, names, tensor_specs(trace)), strict=True))
        node = call(trace, [*inputs.values(), *self._captures(trace)])
        outputs = nest.pack_sequence_as(trace.structured_outputs, node.outputs, True)

        self._meta_graph.signature_def[key] = messages.SignatureDef(
            inputs={name: tensor_info(tensor) for name, tensor in inputs.items()},
            outputs={name: tensor_info(tensor) for name, tensor in outputs.items()},
            method_name=PREDICT_METHOD_NAME,
        )

    def _add_initializer(self, resources: list[Any]) -> None:
        with control_dependencies(self._asset_updates):
            traces = [self._saved.maker(resource, "_initialize") for resource in resources]
            done = group([call(trace, self._captures(trace)) for trace in traces], name="NoOp")

        info = {"name": done.name, "tensor_shape": {"unknown_rank": True}}
        self._meta_graph.signature_def[INIT_OP] = {"outputs": {INIT_OP: info}}

    def _add_saver(self, object_graph: Tensor) -> None:
        def handle(value: Any) -> Tensor:
            return self.tensors[self._numbers[id(value)]]  # type: ignore[no-any-return]

        held = self._saved.graph.variables.items()
        variables = [Stored(k, handle(v), v.dtype) for k, v in held if isinstance(v, Variable)]
        tables = [stored._replace(handle=handle(stored.table)) for stored in self._saved.tables()]
        with self.graph.name_scope("saver"):
            fixed = {files.OBJECT_GRAPH: object_graph}
            self._meta_graph.saver_def = add_saver(variables, tables, fixed)

    def export(self, traces: list[Any]) -> dict[int, str]:
        """Write the GraphDef with these traces in its library, and give their names there, by id.

        Export writes only the functions that are called, so calls are added, and then cut off.
        """
        with self.graph.as_default(), self.graph.name_scope("unused") as scope:
            calls = [call(t, [placeholder(x.dtype) for x in t.inputs]).name for t in traces]

        graph_def = messages.GraphDef.FromString(self.graph.as_graph_def().SerializeToString())
        nodes = {node.name: node for node in graph_def.node}
        functions = _own_functions([nodes[n].attr["f"].func.name for n in calls], graph_def.library)
        by_trace = dict(zip(map(id, traces), functions, strict=True))

        for number, (name, trace) in enumerate(self._creations.items()):
            _name_resource(by_trace[id(trace)], f"resource_{number}")
            nodes[name].attr["f"].func.name = by_trace[id(trace)].signature.name

        graph_def.node = [node for name, node in nodes.items() if not name.startswith(scope)]
        self._meta_graph.graph_def = graph_def
        return {key: function.signature.name for key, function in by_trace.items()}


def _own_functions(names: list[str], library: Any) -> list[Any]:
    """Equal traces share a FunctionDef, but may capture different objects. So each gets a copy."""
    unclaimed = {function.signature.name: function for function in library.function}
    by_name, functions = dict(unclaimed), []

    for number, name in enumerate(names):
        if name not in unclaimed:
            library.function.append(by_name[name])
            library.function[-1].signature.name = f"{name}_{number}"
        functions.append(unclaimed.pop(name, None) or library.function[-1])
    return functions


def _name_resource(creator: Any, shared_name: str) -> None:
    """Two resources must differ in name, and one must be the same however often it is asked for."""
    for node in creator.node_def:
        if node.op.startswith("Anonymous") and "HashTable" in node.op:
            node.op = node.op.removeprefix("Anonymous") + "V2"
            node.attr["shared_name"].SetInParent()
        if "shared_name" in node.attr:
            node.attr["shared_name"].s = shared_name.encode()
