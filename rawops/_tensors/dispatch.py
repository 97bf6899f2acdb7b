"""Running an op by name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._binding import mode as _mode
from .._binding.attrs import get_attr, set_attr
from .._binding.library import Pointer, collect, context, ffi, last_error, lib
from .._binding.registry import KNOWN, ArgDef, OpDef, op_def
from .._binding.scopes import acquire
from .._graphs.graph import graph_for
from .inputs import flatten, input_tensor
from .tensor import EagerTensor, Tensor, adopt
from .values import LISTS

_apply = lib.ro_apply
_execute = lib.ro_execute


def run(
    op_name: str,
    inputs: Sequence[Any],
    attrs: tuple[Any, ...],
    name: str | None = None,
    inferred: dict[str, Any] | None = None,
) -> Any:
    """Run an op or add it to a graph, with a value for each input and each of its `parameters`.

    `inferred` has values for attrs that the inputs would decide. Every op comes this way, so it
    makes few calls.
    """
    try:
        op = KNOWN[op_name]
        call = op.calls[attrs]
    except (KeyError, TypeError):
        op = op_def(op_name)
        call = op.call(attrs)

    args, lengths = op.inputs, None
    if op.has_list_inputs:
        args, inputs, lengths = flatten(op, inputs)

    tensors = [*inputs]
    pointers: list[Pointer] = []
    may_build: object = _mode.graphs
    for value in inputs:
        if type(value) is not EagerTensor:
            place = len(pointers)
            value = tensors[place] = input_tensor(op, args, tensors, place)
            may_build = may_build or value._eager is None
        pointers.append(value._eager)

    if inferred or (lengths and len(lengths) > 1):
        call = _own_call(op, attrs, inferred or {}, args, tensors)
    if may_build and (graph := graph_for(tensors)):
        node = graph._add(call, name or op.name, tensors)
        return _structured(op, call, lengths, node.outputs) if op.outputs else node

    if op.has_one_output:
        return adopt(_apply(context, call, pointers, len(pointers)))
    if not op.outputs:
        if _execute(context, call, pointers, len(pointers), ffi.NULL, 0):
            raise last_error()
        return None

    count = lib.ro_call_num_outputs(call, pointers, len(pointers))
    if count < 0:
        raise last_error()
    return _structured(op, call, lengths, run_now(call, pointers, count))


def execute(op_name: str, inputs: Sequence[Any] = (), /, **attrs: Any) -> Any:
    """Run an op by name, such as `execute("AssignAddVariableOp", [handle, value])`.

    `inputs` has one item for each input of the op's signature, which for a list input is a list.
    The result is what the op's own function gives: None, a tensor, a list or a named tuple.
    """
    op = op_def(op_name)
    name = attrs.pop("name", None)
    if not isinstance(inputs, LISTS) or len(inputs) != len(op.inputs):
        expected = ", ".join(arg.name for arg in op.inputs)
        raise TypeError(f"{op_name} takes the list of inputs [{expected}], not {inputs!r:.80}")

    values = tuple(map(attrs.pop, op.omitted, op.omitted.values())) if op.omitted else ()
    if attrs and (unknown := [key for key in attrs if key not in op.attr_names]):
        known = ", ".join(op.attr_names) or "none"
        raise TypeError(f"{op_name} has no attr {unknown[0]!r}; its attrs are: {known}")
    return run(op_name, inputs, values, name, attrs)


def run_now(call: Pointer, pointers: list[Pointer], count: int) -> list[Tensor]:
    """Run a call that has `count` outputs on C tensors."""
    if count == 1:
        return [adopt(_apply(context, call, pointers, len(pointers)))]

    outputs = collect(_execute, count, context, call, pointers, len(pointers), ..., count)
    if outputs is None:
        raise last_error()
    return list(map(adopt, outputs))


def run_prepared(call: Pointer, name: str, tensors: Sequence[Tensor], count: int) -> list[Tensor]:
    """Run a call that has `count` outputs, or add it to a graph."""
    pointers = [tensor._eager for tensor in tensors]
    if (_mode.graphs or None in pointers) and (graph := graph_for(tensors)):
        return list(graph._add(call, name, tensors).outputs)
    return run_now(call, pointers, count)


def hold(
    op_name: str, inputs: Sequence[Tensor], attrs: tuple[Any, ...], let_go: Callable[[Tensor], Any]
) -> Tensor:
    """Run an op that takes a lock, as a scope is entered. Leaving it gives `let_go` the result."""
    pointers = [tensor._eager for tensor in inputs]
    arguments = context, op_def(op_name).call(attrs), pointers, len(pointers)
    return adopt(acquire(_apply, arguments, lambda pointer: let_go(adopt(pointer))))


def _own_call(
    op: OpDef,
    attrs: tuple[Any, ...],
    inferred: dict[str, Any],
    args: Sequence[ArgDef],
    tensors: list[Tensor],
) -> Pointer:
    """A call with more than its parameters set, which therefore is not shared."""
    call = op.prepare(attrs)
    for attr_name, value in inferred.items():
        set_attr(call, op.attr(attr_name), value)

    # The C library cannot tell lists of unrelated lengths apart by itself.
    lists = [(arg, arg.length_attr) for arg in op.inputs if arg.length_attr]
    if len({attr for _, attr in lists}) > 1:
        for arg, attr in lists:
            dtypes = [t.dtype for other, t in zip(args, tensors, strict=True) if other is arg]
            set_attr(call, attr, dtypes if attr.is_list else len(dtypes))
    return call


def _structured(
    op: OpDef, call: Pointer, lengths: dict[str, int] | None, outputs: Sequence[Tensor]
) -> Any:
    if len(op.outputs) == 1:
        return list(outputs) if op.outputs[0].length_attr else outputs[0]

    fields: list[Any] = []
    rest = iter(outputs)
    for arg in op.outputs:
        if arg.length_attr is None:
            fields.append(next(rest))
            continue

        length = lengths.get(arg.length_attr.name) if lengths else None
        if length is None:
            value = get_attr(call, arg.length_attr)
            length = len(value) if arg.length_attr.is_list else value
        fields.append([next(rest) for _ in range(length)])
    return op.result_type(*fields)
