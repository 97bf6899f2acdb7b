"""Cutting a GraphDef down to what some nodes need, and turning its variables into constants."""

from __future__ import annotations

import collections
from collections.abc import Iterable
from typing import Any

from rawops._runtime import dtypes, messages, shortcuts
from rawops._runtime.graphs import GraphDef

from .._graphs.graph_def import as_graph_def
from .._ops.protos import make_tensor_proto
from .structures import MAX_NESTING

_VARIABLES = ("VarHandleOp", "VariableV2", "Variable")

# The ops that take a handle into functions: the inputs before the arguments, and the attr of types.
CALLERS = {
    **dict.fromkeys(("PartitionedCall", "StatefulPartitionedCall"), (0, "Tin")),
    **dict.fromkeys(("If", "StatelessIf", "Case", "StatelessCase"), (1, "Tin")),
    **dict.fromkeys(("While", "StatelessWhile"), (0, "T")),
}

# The ops that only pass a handle on, with the number of their outputs that may be it.
_PASSERS = {"Identity": 1, "Enter": 1, "Switch": 2}

_Output = tuple[str, int]


def _output(reference: str) -> _Output:
    """An input is like "x" or "x:1", and in a function like "x:output:1"."""
    name, *rest = reference.lstrip("^").split(":")
    return name, int(rest[-1]) if rest and rest[-1].isdecimal() else 0


def _message(graph_def: Any) -> Any:
    return messages.GraphDef.FromString(as_graph_def(graph_def).SerializeToString())


def _needed(graph: Any, names: Iterable[str]) -> list[Any]:
    if isinstance(names, str):
        raise TypeError(f"expected a list of the names of nodes, but got {names!r}")

    by_name, waiting = {node.name: node for node in graph.node}, list(names)
    found = set(waiting)
    for name in found - by_name.keys():
        raise AssertionError(f"the graph has no node named {name!r}")

    while waiting:
        fresh = {_output(source)[0] for source in by_name[waiting.pop()].input} - found
        found |= fresh
        waiting += fresh
    return [node for node in graph.node if node.name in found]


def extract_sub_graph(graph_def: Any, dest_nodes: Iterable[str]) -> GraphDef:
    """The nodes of these names, and all that they depend on."""
    graph = _message(graph_def)
    graph.node = _needed(graph, dest_nodes)
    return as_graph_def(graph)


class _Thawing:
    """Rewrites the users of tensors that were handles and are now values."""

    def __init__(self, library: Any) -> None:
        self._library = library
        self._functions = {function.signature.name: function for function in library.function}
        self._copies: dict[Any, str] = {}

    def rewrite(self, nodes: Any, values: dict[_Output, int], depth: int = 0) -> None:
        """`values` has the dtype of each such tensor, and gains those that pass one on."""
        if depth > MAX_NESTING:
            raise ValueError(f"the graph's functions are nested more than {MAX_NESTING} deep")

        users = collections.defaultdict(list)
        for node in nodes:
            for index, source in enumerate(node.input):
                if not source.startswith("^"):
                    users[_output(source)].append((node, index))

        taken: dict[str, tuple[Any, dict[int, int]]] = {}
        waiting = list(values)
        for output in waiting:
            for node, index in users[output]:
                taken.setdefault(node.name, (node, {}))[1][index] = values[output]
                for passed in _passed_on(node, index):
                    waiting += [passed] if passed not in values else []
                    values[passed] = values[output]

        for node, inputs in taken.values():
            for name in [name for name in node.attr if name.startswith("_")]:
                del node.attr[name]
            if node.op in CALLERS:
                self._rewrite_caller(node, inputs, depth)
            else:
                _rewrite_reader(node, inputs[min(inputs)], nodes, is_top=depth == 0)

    def _rewrite_caller(self, node: Any, inputs: dict[int, int], depth: int) -> None:
        skipped, types = CALLERS[node.op]
        arguments = {index - skipped: dtype for index, dtype in inputs.items()}
        for index, dtype in arguments.items():
            node.attr[types].list.type[index] = dtype
        if types == "T" and (shapes := node.attr["output_shapes"].list.shape):
            for index in arguments:
                shapes[index] = {"unknown_rank": True}

        for key, attr in node.attr.items():
            for callee in [attr.func] if attr.HasField("func") else attr.list.func:
                callee.name = self._copy(callee.name, arguments, key == "body", depth)

    def _copy(self, name: str, arguments: dict[int, int], is_body: bool, depth: int) -> str:
        """The name of a function like another, that takes values for these arguments."""
        key = name, tuple(sorted(arguments.items())), is_body
        if key in self._copies:
            return self._copies[key]

        function = messages.FunctionDef.FromString(self._functions[name].SerializeToString())
        function.attr.pop("_input_shapes", None)
        values = {}
        for index, dtype in arguments.items():
            function.arg_attr.pop(index, None)
            function.resource_arg_unique_id.pop(index, None)
            values[_retyped(function.signature.input_arg[index], dtype), 0] = dtype

        reads = {node.name for node in function.node_def if node.op == "ReadVariableOp"}
        self.rewrite(function.node_def, values, depth + 1)
        _rename_outputs(function, {n.name for n in function.node_def if n.op == "Identity"} & reads)

        for result in function.signature.output_arg:
            if (output := _output(function.ret[result.name])) in values:
                if not is_body:
                    raise ValueError(f"cannot freeze a variable that the function {name!r} returns")
                _retyped(result, values[output])

        function.signature.name = self._copies[key] = f"{name}_frozen_{len(self._copies)}"
        self._library.function.append(function)
        return self._copies[key]


def _rename_outputs(function: Any, reads: set[str]) -> None:
    """In a function an output goes by its name, which differs between a read and an `Identity`."""

    def renamed(source: str) -> str:
        name = source.partition(":")[0]
        return f"{name}:output:0" if name in reads and ":" in source else source

    for node in function.node_def:
        node.input[:] = map(renamed, node.input)
    function.ret = {key: renamed(source) for key, source in function.ret.items()}


def _retyped(argument: Any, dtype: int) -> str:
    argument.type = dtype
    argument.ClearField("handle_data")
    argument.ClearField("experimental_full_type")
    return str(argument.name)


def _passed_on(node: Any, index: int) -> list[_Output]:
    if node.op in ("While", "StatelessWhile"):
        return [(node.name, index)]
    return [(node.name, output) for output in range(_PASSERS.get(node.op, 0))]


def _become(node: Any, op: str, **attrs: Any) -> None:
    node.op, node.attr = op, attrs
    node.ClearField("experimental_type")


def _rewrite_reader(node: Any, dtype: int, nodes: Any, is_top: bool) -> None:
    """Replace an op on a variable by its twin on a tensor."""
    attr, typed = node.attr, {"type": dtype}
    if node.op in _PASSERS:
        _become(node, node.op, **{**attr, "T": typed})
    elif node.op == "ReadVariableOp":
        _become(node, "Identity", T=typed)
    elif node.op == "VariableShape":
        _become(node, "Shape", T=typed, out_type=attr.get("out_type", {"type": dtypes.int32}))
    elif node.op == "ResourceGatherNd":
        _become(node, "GatherNd", Tparams=typed, Tindices=attr["Tindices"])
    elif node.op == "ResourceGather":
        batch_dims, axis = attr["batch_dims"].i, f"{node.name}/frozen_axis"
        nodes.append(constant_node(axis, batch_dims))
        node.input.insert(2, axis if is_top else f"{axis}:output:0")

        types = {"Tparams": typed, "Tindices": attr["Tindices"], "Taxis": {"type": dtypes.int32}}
        _become(node, "GatherV2", batch_dims={"i": batch_dims}, **types)
    else:
        raise ValueError(
            f"cannot freeze a variable that the node {node.name!r} ({node.op}) does more than "
            "read: leave that node out, or name the variable in variable_names_blacklist"
        )


def constant_node(name: str, value: Any) -> dict[str, Any]:
    """The fields of a NodeDef that gives a value."""
    tensor = make_tensor_proto(value)
    attr = {"dtype": {"type": tensor.dtype}, "value": {"tensor": tensor}}
    return {"name": name, "op": "Const", "attr": attr}


def convert_variables_to_constants(
    sess: Any,
    input_graph_def: Any,
    output_node_names: Iterable[str],
    variable_names_whitelist: Iterable[str] | None = None,
    variable_names_blacklist: Iterable[str] | None = None,
) -> GraphDef:
    """What some nodes need of a graph, with constants for its variables' values in a session.

    The two lists name the only variables to convert, and those to keep as they are.
    """
    only = None if variable_names_whitelist is None else set(variable_names_whitelist)
    kept = set(variable_names_blacklist or ())

    def is_frozen(node: Any) -> bool:
        names = {node.name, node.name.removesuffix("/VarHandleOp")}
        return node.op in _VARIABLES and not names & kept and (only is None or bool(names & only))

    graph = _message(input_graph_def)
    graph.node = _needed(graph, output_node_names)
    variables = list(filter(is_frozen, graph.node))

    values: dict[_Output, int] = {}
    for node, value in zip(variables, sess.run([f"{v.name}:0" for v in variables]), strict=True):
        if node.op == "VarHandleOp":
            value = shortcuts.value_of(value)
            values[node.name, 0] = value.dtype.as_datatype_enum
        node.CopyFrom(constant_node(node.name, value))

    _Thawing(graph.library).rewrite(graph.node, values)
    return as_graph_def(graph)
