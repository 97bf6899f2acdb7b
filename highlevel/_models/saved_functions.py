"""The functions of a model that is being saved: their traces, and its signatures."""

from __future__ import annotations

import collections
import inspect
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from rawops import Tensor, TensorSpec, errors
from rawops._runtime import dtypes, messages, mode
from rawops._runtime.graphs import GraphCore, op_def

from .. import nest
from .._graphs.bodies import call_of
from .._graphs.function import Function, function
from .._graphs.input_signature import UnknownArgument, VariableSpec
from .._graphs.stand_ins import stand_in
from .._graphs.tracing import ConcreteFunction
from .._state.variable import Variable
from . import structures


def is_concrete(value: Any) -> bool:
    """Whether a value is one trace of a function, made here or loaded."""
    return isinstance(value, ConcreteFunction)


def is_polymorphic(value: Any) -> bool:
    """Whether a value is a function that has a trace for each signature."""
    return isinstance(value, Function)


def call(trace: Any, inputs: Sequence[Tensor]) -> Any:
    """Add a node that calls a trace. `inputs` stand for its arguments and then its captures."""
    graph: Any = mode.current_graph()
    return graph._add(call_of(trace.graph), "StatefulPartitionedCall", inputs)


# ---- Traces ----


def _argument_specs(trace: Any) -> list[Any]:
    return nest.flatten(trace.structured_input_signature)


def tensor_specs(trace: Any) -> list[TensorSpec]:
    """A spec for each tensor among a trace's arguments."""
    found = []
    for spec in _argument_specs(trace):
        if isinstance(spec, VariableSpec):
            found.append(TensorSpec([], dtypes.resource))
        elif hasattr(spec, "_components"):
            found += spec._components()
        elif isinstance(spec, TensorSpec):
            found.append(spec)
    return found


def takes_variables(trace: Any) -> bool:
    """Whether there is a variable among a trace's arguments."""
    return any(isinstance(spec, VariableSpec) for spec in _argument_specs(trace))


def refuse_captured_arguments(trace: Any, name: str) -> None:
    """Fail for a concrete function that is tied to a variable which was its argument."""
    if len(trace.inputs) - len(trace.captured_inputs) != len(tensor_specs(trace)):
        raise ValueError(
            f"cannot save {name}, a concrete function that takes a variable: save the `function` "
            "that it came from"
        )


def _with_variables_in_place(polymorphic: Function, trace: Any) -> Any:
    """A file has each variable's handle where the variable is among the arguments, and not last."""
    described, specs = trace.structured_input_signature, _argument_specs(trace)
    likes = {
        i: Variable(None, spec.trainable, dtype=spec.dtype, shape=spec.shape)
        for i, spec in enumerate(specs)
        if isinstance(spec, VariableSpec)
    }

    def forward(*given: Any) -> Any:
        leaves = list(given)
        variables: dict[int, Any] = {}
        for i, like in likes.items():
            leaves[i] = variables.setdefault(specs[i].alias_id, stand_in(like, given[i]))
        args, kwargs = nest.pack_sequence_as(described, leaves)
        return polymorphic(*args, **kwargs)

    forward.__name__ = polymorphic._name
    handle = TensorSpec([], dtypes.resource)
    flat = [handle if isinstance(spec, VariableSpec) else spec for spec in specs]
    forwarded = function(forward, autograph=False).get_concrete_function(*flat)
    forwarded.structured_input_signature = described
    return forwarded


def _openness(trace: Any) -> int:
    shapes = [spec.shape for spec in tensor_specs(trace)]
    return sum(100 if shape.rank is None else shape.as_list().count(None) for shape in shapes)


def traces_of(polymorphic: Any) -> list[Any]:
    """The traces to save. A loader takes the first that fits, so the most specific come first."""
    if hasattr(type(polymorphic), "_traces_to_save"):
        return list(polymorphic._traces_to_save())
    if polymorphic.input_signature is not None:
        polymorphic.get_concrete_function()

    name, traces = polymorphic._name, []
    if reason := polymorphic._fallback:
        raise errors.OperatorNotAllowedInGraphError(
            f"cannot save {name}, which runs eagerly because {reason}"
        )

    for trace in list(polymorphic._traces.values()):
        unknown = [spec for spec in _argument_specs(trace) if isinstance(spec, UnknownArgument)]
        if unknown:
            message = f"the model leaves out a trace of {name}: a file cannot hold {unknown[0]}"
            warnings.warn(message, stacklevel=2)
        elif all(tensor._eager is not None for tensor in trace.captured_inputs):
            is_plain = not takes_variables(trace)
            traces.append(trace if is_plain else _with_variables_in_place(polymorphic, trace))
    return sorted(traces, key=_openness)


def refuse_python(graph: GraphCore, name: str, seen: set[GraphCore]) -> None:
    """Fail if a function, or any that it calls, has a node that only this process can run."""
    seen.add(graph)
    for node in graph.get_operations():
        if node.type == "PyFunc":
            raise ValueError(
                f"cannot save {name}: it calls back into Python (py_function, a dataset or a "
                f"summary) in {node._describe()}"
            )
        attrs = [attr.name for attr in op_def(node.type).attrs if "func" in attr.text.split(":")[1]]
        for body in nest.flatten(list(map(node.get_attr, attrs))):
            if body not in seen:
                refuse_python(body, name, seen)


# ---- Messages ----


def _default(value: Any) -> Any:
    """A default that a file cannot hold becomes one that no trace takes."""
    try:
        structures.encode(value)
    except TypeError:
        return f"<a {type(value).__name__} that was not saved>"
    return value


def function_spec(signature: inspect.Signature, input_signature: Any = None) -> Any:
    """The FunctionSpec that tells a loader how to bind arguments."""
    by_kind = collections.defaultdict(list)
    for parameter in signature.parameters.values():
        by_kind[max(parameter.kind, parameter.POSITIONAL_OR_KEYWORD)].append(parameter)

    def names(kind: Any) -> list[str]:
        return [parameter.name for parameter in by_kind[kind]]

    def defaults(kind: Any) -> dict[str, Any]:
        return {p.name: _default(p.default) for p in by_kind[kind] if p.default is not p.empty}

    kinds = inspect.Parameter
    fields: Any = (
        names(kinds.POSITIONAL_OR_KEYWORD),
        next(iter(names(kinds.VAR_POSITIONAL)), None),
        next(iter(names(kinds.VAR_KEYWORD)), None),
        tuple(defaults(kinds.POSITIONAL_OR_KEYWORD).values()) or None,
        names(kinds.KEYWORD_ONLY),
        defaults(kinds.KEYWORD_ONLY) or None,
        {},
    )
    return messages.FunctionSpec(
        fullargspec=structures.encode(inspect.FullArgSpec(*fields)),
        input_signature=structures.encode(input_signature),
    )


def _spec_of(result: Any) -> Any:
    if isinstance(result, Tensor):
        return TensorSpec.from_tensor(result)
    return result._spec() if hasattr(result, "_spec") else result


def saved_trace(trace: Any, name: str, bound_inputs: Sequence[int]) -> Any:
    """The SavedConcreteFunction of a trace, whose captures are the objects of these numbers."""
    try:
        return messages.SavedConcreteFunction(
            bound_inputs=bound_inputs,
            canonicalized_input_signature=structures.encode(trace.structured_input_signature),
            output_signature=structures.encode(
                nest.map_structure(_spec_of, trace.structured_outputs)
            ),
        )
    except TypeError as error:
        raise TypeError(f"cannot save the arguments and results of {name}: {error}") from None


# ---- Signatures ----


def _named_results(results: Any, key: str) -> dict[str, Any]:
    if hasattr(results, "_asdict"):
        results = results._asdict()
    if not isinstance(results, Mapping):
        listed = results if isinstance(results, Sequence) else [results]
        results = {f"output_{i}": result for i, result in enumerate(listed)}

    for name, result in results.items():
        if not isinstance(name, str) or not (
            isinstance(result, Tensor | TensorSpec) or hasattr(result, "_spec")
        ):
            raise ValueError(
                f"the signature {key!r} must give a tensor, or a flat list or dict of them, but "
                f"its result {name!r} is {result!r:.80}"
            )
    return dict(results)


def _signature_trace(value: Any, key: str) -> Any:
    """The trace behind a signature, which must be able to be one."""
    if is_polymorphic(value) and value.input_signature is not None:
        value = value.get_concrete_function()
    if not is_concrete(value):
        raise ValueError(
            f"the signature {key!r} must be a concrete function, or a `function` that has an "
            f"input_signature, but it is {value!r:.80}"
        )
    if takes_variables(value):
        raise ValueError(f"the signature {key!r} cannot take a variable as an argument")

    _named_results(value.structured_outputs, key)
    return value


def as_signature(value: Any, key: str) -> Any:
    """A trace that takes each tensor by a keyword and gives a flat dict, as a signature does."""
    trace = _signature_trace(value, key)
    names, results = trace._keywords, trace.structured_outputs
    args, kwargs = trace.structured_input_signature
    is_flat = all(isinstance(spec, TensorSpec) for spec in kwargs.values())
    if is_flat and not args and sorted(kwargs) == names and type(results) is dict:
        return trace

    def signature_wrapper(**given: Tensor) -> dict[str, Any]:
        node = call(trace, [*(given[name] for name in names), *trace.captured_inputs])
        return _named_results(nest.pack_sequence_as(results, node.outputs, True), key)

    specs = dict(zip(names, map(TensorSpec.from_spec, tensor_specs(trace)), strict=True))
    return function(signature_wrapper, autograph=False).get_concrete_function(**specs)


def only_signature(functions: Mapping[str, Any]) -> Any:
    """The one among an object's functions that can be a signature, or None."""
    if "_default_save_signature" in functions:
        return functions["_default_save_signature"]

    able = []
    for name, candidate in functions.items():
        try:
            able.append(_signature_trace(candidate, name))
        except ValueError:
            continue
    return able[0] if len(able) == 1 else None
