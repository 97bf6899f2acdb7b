"""Running an op by name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from . import _mode
from ._attrs import get_attr, set_attr
from ._graph import graph_for
from ._inputs import flatten, to_tensors
from ._library import Pointer, check, context, ffi, last_error, lib
from ._registry import OpDef, op_def
from ._tensor import EagerTensor, Tensor, adopt

_apply = lib.ro_apply


def run(op_name: str, inputs: Sequence[Any], attrs: tuple[Any, ...], name: str | None) -> Any:
    """Run an op, with a value for each input and for each of its `parameters`."""
    op = op_def(op_name)
    call = op.call(attrs) if attrs else op.plain_call

    if op.is_plain and not _mode.graphs:
        pointers = []
        for value in inputs:
            if type(value) is not EagerTensor:
                break
            pointers.append(value._eager)
        else:
            return adopt(_apply(context, call, pointers, len(pointers)))
    return _run(op, call, inputs, attrs, name)


def execute(op_name: str, inputs: Sequence[Any] = (), /, **attrs: Any) -> Any:
    """Run an op by name, such as `execute("AssignAddVariableOp", [handle, value])`.

    `inputs` has one item for each input of the op's signature, which for a list input is a list.
    The result is what the op's own function gives: None, a tensor, a list or a named tuple.
    """
    op = op_def(op_name)
    name = attrs.pop("name", None)
    if not isinstance(inputs, list | tuple) or len(inputs) != len(op.inputs):
        expected = ", ".join(arg.name for arg in op.inputs)
        raise TypeError(f"{op_name} takes the list of inputs [{expected}], not {inputs!r:.80}")

    values = tuple(map(attrs.pop, op.omitted, op.omitted.values()))
    if not attrs:
        return run(op_name, inputs, values, name)

    call = op.prepare(values)
    for attr in op.attrs:
        if attr.name in attrs:
            set_attr(call, attr, attrs.pop(attr.name))
    if attrs:
        known = ", ".join(attr.name for attr in op.attrs) or "none"
        raise TypeError(f"{op_name} has no attr {next(iter(attrs))!r}; its attrs are: {known}")
    return _run(op, call, inputs, None, name)


def _run(
    op: OpDef,
    call: Pointer,
    inputs: Sequence[Any],
    shared: tuple[Any, ...] | None,
    name: str | None,
) -> Any:
    """`shared` holds the attrs of `call` if that is a shared one, which must not be changed."""
    lengths: dict[str, int] = {}
    if op.list_inputs:
        args, values, lengths = flatten(op, inputs)
        tensors = to_tensors(op, args, values)
        if len(lengths) > 1:
            call = call if shared is None else op.prepare(shared)
            _set_lengths(op, call, args, tensors)
    else:
        tensors = to_tensors(op, op.inputs, inputs)

    pointers = [tensor._eager for tensor in tensors]
    if (_mode.graphs or None in pointers) and (graph := graph_for(tensors)):
        node = graph._add(call, name or op.name, tensors)
        return _structured(op, call, lengths, node.outputs) if op.outputs else node

    if op.has_one_output:
        return adopt(lib.ro_apply(context, call, pointers, len(pointers)))

    count = lib.ro_call_num_outputs(call, pointers, len(pointers)) if op.outputs else 0
    if count < 0:
        raise last_error()

    return _structured(op, call, lengths, run_now(call, pointers, count))


def run_now(call: Pointer, pointers: list[Pointer], count: int) -> list[Tensor]:
    """Run a call that has `count` outputs on C tensors."""
    if count == 1:
        return [adopt(lib.ro_apply(context, call, pointers, len(pointers)))]

    outputs = ffi.new("ro_tensor *[]", count) if count else ffi.NULL
    check(lib.ro_execute(context, call, pointers, len(pointers), outputs, count))
    return [adopt(outputs[i]) for i in range(count)]


def run_prepared(call: Pointer, name: str, tensors: Sequence[Tensor], count: int) -> list[Tensor]:
    """Run a call that has `count` outputs, or add it to a graph."""
    pointers = [tensor._eager for tensor in tensors]
    if (_mode.graphs or None in pointers) and (graph := graph_for(tensors)):
        return list(graph._add(call, name, tensors).outputs)
    return run_now(call, pointers, count)


def _set_lengths(op: OpDef, call: Pointer, args: Sequence[Any], tensors: list[Tensor]) -> None:
    """The C library cannot tell lists of unrelated lengths apart by itself."""
    for arg in op.inputs:
        if arg.length_attr:
            dtypes = [t.dtype for other, t in zip(args, tensors, strict=True) if other is arg]
            set_attr(call, arg.length_attr, dtypes if arg.length_attr.is_list else len(dtypes))


def _structured(
    op: OpDef, call: Pointer, lengths: dict[str, int], outputs: Sequence[Tensor]
) -> Any:
    if not op.outputs:
        return None
    if len(op.outputs) == 1:
        return list(outputs) if op.outputs[0].length_attr else outputs[0]

    fields: list[Any] = []
    rest = iter(outputs)
    for arg in op.outputs:
        if arg.length_attr is None:
            fields.append(next(rest))
            continue

        length = lengths.get(arg.length_attr.name)
        if length is None:
            value = get_attr(call, arg.length_attr)
            length = len(value) if arg.length_attr.is_list else value
        fields.append([next(rest) for _ in range(length)])
    return op.result_type(*fields)
