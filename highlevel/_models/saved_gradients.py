"""The rules of `custom_gradient` in a model that TensorFlow saved.

There an `IdentityN` names its rule, which is a function of the library, and the object graph says
what that function captures. Each such node becomes our `CustomGradient`, which takes those itself.
"""

from __future__ import annotations

import functools
from typing import Any

from rawops import errors
from rawops._runtime.graphs import op_def

from .. import nest
from .freezing import CALLERS, constant_node
from .structures import MAX_NESTING, decode

_RULE = "_gradient_op_type"


class _Unreachable(Exception):
    """A rule captures a tensor that the function with its node does not have."""


def _marked(messages: Any) -> list[Any]:
    """Those that may name a rule. Searching their bytes spares decoding the others."""
    return [message for message in messages if _RULE.encode() in message.SerializeToString()]


class _Attaching:
    def __init__(self, meta_graph: Any) -> None:
        self._library, objects = meta_graph.graph_def.library, meta_graph.object_graph_def
        self._objects, self._described = objects.nodes, objects.concrete_functions
        self._functions = {function.signature.name: function for function in self._library.function}
        self._nodes: dict[str, dict[str, Any]] = {}

    @functools.cached_property
    def _callers(self) -> dict[str, tuple[str, list[str]]]:
        """For each function, one that calls it, and the arguments there."""
        found = {}
        for name, function in self._functions.items():
            for node in (node for node in function.node_def if node.op in CALLERS):
                arguments = node.input[CALLERS[node.op][0] :]
                for attr in node.attr.values():
                    for callee in (attr.func, *attr.list.func):
                        found[callee.name] = name, arguments
        return found

    def _output(self, function: Any, tensor: str) -> str:
        """How a function spells the tensor that a graph calls "node:index"."""
        name, _, index = tensor.rpartition(":")
        if any(argument.name == name for argument in function.signature.input_arg):
            return name

        key = function.signature.name
        if key not in self._nodes:
            self._nodes[key] = {node.name: node for node in function.node_def}
        try:
            outputs = op_def(self._nodes[key][name].op).outputs
            if len(outputs) == 1:
                return f"{name}:{outputs[0].name}:{index}"
            return f"{name}:{outputs[int(index)].name}:0"
        except (LookupError, ValueError, errors.NotFoundError):
            raise _Unreachable from None

    def _captured(self, name: str, number: int, depth: int = 0) -> str:
        """How a function spells an object that a rule captures, which its caller may pass."""
        function, saved = self._functions[name], self._objects[number].captured_tensor
        parameters = [argument.name for argument in function.signature.input_arg]
        bound = list(self._described[name].bound_inputs) if name in self._described else []

        if saved.concrete_function == name:
            return self._output(function, saved.name)
        if number in bound:
            return str(parameters[bound.index(number) - len(bound)])
        if name not in self._callers or depth > MAX_NESTING:
            raise _Unreachable

        caller, arguments = self._callers[name]
        return str(parameters[arguments.index(self._captured(caller, number, depth + 1))])

    def _attach(self, function: Any, node: Any, rule: str) -> None:
        count = len(node.attr["T"].list.type)
        described, parameters = self._described.get(rule), self._functions[rule].signature.input_arg
        if described is None or len(parameters) != count + len(described.bound_inputs):
            raise _Unreachable

        saved = [self._captured(function.signature.name, n) for n in described.bound_inputs]
        types = [parameter.type for parameter in parameters[count:]]
        results = nest.flatten(decode(described.output_signature))
        receivers = [i for i, result in enumerate(results) if result is not None]
        _give_rule(node, rule, receivers, saved, types)

    def _refuse(self, node: Any) -> None:
        """The values still flow, but no other gradient may take the place of the saved one."""
        types = list(node.attr["T"].list.type)
        name = f"refuse_gradient_{len(self._library.function)}"
        self._library.function.append(_failing_rule(name, types))
        _give_rule(node, name, list(range(len(types))), [], [])

    def run(self) -> None:
        rules = {
            entry.registered_op_type.encode(): entry.gradient_func
            for entry in self._library.registered_gradients
        }
        for function in _marked(self._library.function):
            for node in _marked(function.node_def):
                if node.op == "IdentityN" and _RULE in node.attr and node.attr[_RULE].s in rules:
                    try:
                        self._attach(function, node, rules[node.attr[_RULE].s])
                    except (_Unreachable, LookupError, ValueError):
                        self._refuse(node)


def _give_rule(
    node: Any, rule: str, receivers: list[int], saved: list[str], saved_types: list[int]
) -> None:
    """The inputs of the `IdentityN` are both the values and the sources."""
    types = list(node.attr["T"].list.type)
    values, controls = node.input[: len(types)], node.input[len(types) :]

    node.op, node.input = "CustomGradient", [*values, *values, *saved, *controls]
    node.attr = {
        "T": {"list": {"type": types}},
        "Tsources": {"list": {"type": types}},
        "Tsaved": {"list": {"type": saved_types}},
        "backward": {"func": {"name": rule}},
        "receivers": {"list": {"i": receivers}},
    }


def _failing_rule(name: str, types: list[int]) -> dict[str, Any]:
    reason = "the model's custom gradient uses a tensor that was not saved with it"
    check = {"name": "check", "op": "Assert", "input": ["no:output:0", "reason:output:0"]}
    nodes = [constant_node("no", False), constant_node("reason", reason), check]
    for i in range(len(types)):
        nodes.append({"name": f"dx{i}", "op": "Identity", "input": [f"dy{i}", "^check"]})

    signature = {
        "name": name,
        "input_arg": [{"name": f"dy{i}", "type": dtype} for i, dtype in enumerate(types)],
        "output_arg": [{"name": f"out{i}", "type": dtype} for i, dtype in enumerate(types)],
    }
    results = {f"out{i}": f"dx{i}:output:0" for i in range(len(types))}
    return {"signature": signature, "node_def": nodes, "ret": results}


def attach_gradients(meta_graph: Any) -> bool:
    """Rewrite a MetaGraphDef if it has any such rules, and say whether it had."""
    if not meta_graph.graph_def.library.registered_gradients:
        return False
    _Attaching(meta_graph).run()
    return True
