"""The C library's tapes and gradients, and gradient rules that are written in Python."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from .. import errors
from .._binding import library as _library
from .._binding import mode as _mode
from .._binding.attrs import get_attr
from .._binding.library import Pointer, c_text, check, checked, collect, context, ffi, lib, text
from .._binding.registry import op_def
from .._binding.scopes import on_exit
from .._tensors.tensor import Tensor, adopt, retain
from .graph import GraphCore, build_error, graph_at

# A gradient, or None; and the rows that it is for, if it is sparse.
RawGradient = tuple[Tensor | None, Tensor | None]


def _pointers(graph: GraphCore | None, tensors: Sequence[Tensor | None]) -> list[Pointer]:
    return [
        ffi.NULL if t is None else graph._input_pointers([t])[0] if graph else t.to_ptr()
        for t in tensors
    ]


def _taken(graph: GraphCore | None, pointer: Pointer) -> Tensor | None:
    """A tensor that the C library has handed over."""
    if not pointer:
        return None
    return adopt(pointer) if graph is None else graph._tensor(pointer)


def _gradients(
    graph: GraphCore | None, count: int, compute: Callable[..., int], arguments: list[Any]
) -> list[RawGradient]:
    found = collect(compute, count, *arguments, ..., ...)
    if found is None:
        error = build_error() if graph else _library.last_error()
        raise LookupError(error.message) if type(error) is errors.UnimplementedError else error
    return [(_taken(graph, found[i]), _taken(graph, found[count + i])) for i in range(count)]


def graph_gradients(
    graph: GraphCore,
    name: str,
    targets: Sequence[Tensor],
    seeds: Sequence[Tensor | None],
    sources: Sequence[Tensor],
    stops: Sequence[Tensor],
) -> list[RawGradient]:
    """Add the nodes that compute a gradient for each source."""
    arguments = [graph._pointer, graph._node_name(name)]
    arguments += [_pointers(graph, targets), _pointers(graph, seeds), len(targets)]
    arguments += [_pointers(graph, sources), len(sources), _pointers(graph, stops), len(stops)]
    return _gradients(graph, len(sources), lib.ro_graph_gradients, arguments)


class TapeCore:
    """A C tape, for eager ops or for the nodes of one graph."""

    def __init__(self, graph: GraphCore | None) -> None:
        self.graph = graph
        self._pointer = checked(lib.ro_tape_new(graph._pointer if graph else ffi.NULL))

    def begin(self) -> None:
        """Record, at most until the scope that is being entered is left."""
        on_exit(lib.ro_tape_end, self._pointer)
        check(lib.ro_tape_begin(self._pointer))

    def end(self) -> None:
        """Stop recording."""
        check(lib.ro_tape_end(self._pointer))

    def watch(self, tensor: Tensor) -> None:
        """Record what depends on a tensor, or on the variable behind a handle."""
        if lib.ro_tape_watch(self._pointer, tensor.to_ptr()):
            raise build_error()

    def watched_among(self, pointers: Sequence[Pointer]) -> tuple[int, ...]:
        """The numbers of those C tensors whose ops it records."""
        return tuple(i for i, x in enumerate(pointers) if lib.ro_tape_watches(self._pointer, x) > 0)

    def reset(self) -> None:
        """Forget everything."""
        check(lib.ro_tape_reset(self._pointer))

    def gradient(
        self, targets: Sequence[Tensor], seeds: Sequence[Tensor | None], sources: Sequence[Tensor]
    ) -> list[RawGradient]:
        """A gradient for each source."""
        graph = self.graph and (_mode.current_graph() or self.graph)
        arguments = [self._pointer, graph._pointer if graph else context]
        arguments += [_pointers(graph, targets), _pointers(graph, seeds), len(targets)]
        arguments += [_pointers(graph, sources), len(sources)]
        return _gradients(graph, len(sources), lib.ro_tape_gradient, arguments)


class Step:
    """What a rule is told of the op that it differentiates."""

    def __init__(self, call: Pointer, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        self._call = call
        self.inputs = inputs
        self.outputs = outputs

    @property
    def type(self) -> str:
        """The name of the op."""
        return text(lib.ro_op_name(lib.ro_call_op(self._call)))

    def get_attr(self, name: str) -> Any:
        """The value of an attr. Strings come as bytes."""
        return get_attr(self._call, op_def(self.type).attr(name))


# Takes the step and a gradient or None for each output. Gives the same for each input, or a
# RawGradient.
Rule = Callable[[Step, list[Tensor | None]], Sequence[Tensor | RawGradient | None]]

_rules: dict[Pointer, Rule] = {}
_rule_numbers = itertools.count(1)


def _new_key() -> Pointer:
    return ffi.cast("void *", next(_rule_numbers))


def register_rule(op_name: str, rule: Rule) -> None:
    """Give a rule to an op that has none."""
    name, key = c_text(op_name, "op_type"), _new_key()
    _rules[key] = rule
    check(lib.ro_register_gradient(name, lib.apply_rule, key))


def record_step(inputs: Sequence[Tensor], outputs: Sequence[Tensor], rule: Rule) -> None:
    """Tell this thread's tapes of an eager step whose gradient is `rule`."""
    arguments = _pointers(None, inputs), len(inputs), _pointers(None, outputs), len(outputs)
    key = _new_key()
    _rules[key] = rule
    check(lib.ro_record_step(*arguments, lib.apply_rule, key, lib.release_rule))


def _borrowed(pointers: Pointer, count: int, views: list[GraphCore]) -> list[Any]:
    tensors: list[Tensor | None] = []

    for pointer in ffi.unpack(pointers, count):
        node = pointer and lib.ro_tensor_node(pointer)
        if node:
            views.append(graph_at(lib.ro_node_graph(node)))
            tensors.append(views[-1]._tensor(pointer))
        else:
            tensors.append(retain(pointer) if pointer else None)
    return tensors


def _apply_rule(
    user: Pointer,
    call: Pointer,
    rule_context: Pointer,
    graph_pointer: Pointer,
    inputs: Pointer,
    num_inputs: int,
    outputs: Pointer,
    output_gradients: Pointer,
    num_outputs: int,
    input_gradients: Pointer,
) -> int:
    graph = graph_at(graph_pointer) if graph_pointer else None
    views: list[GraphCore] = []
    step = Step(
        call and _library.retained(call),
        _borrowed(inputs, num_inputs, views),
        _borrowed(outputs, num_outputs, views),
    )

    with graph.as_default() if graph else contextlib.nullcontext():
        results = _rules[user](step, _borrowed(output_gradients, num_outputs, views))
        pairs = [result if isinstance(result, tuple) else (result, None) for result in results]
        pointers = _pointers(graph, [pair[part] for part in (0, 1) for pair in pairs])

    if len(pairs) != num_inputs:
        raise ValueError(f"the rule must give {num_inputs} gradients, but gave {len(pairs)}")
    lib.hand_over(input_gradients, pointers, len(pointers))
    return errors.OK


ffi.def_extern("apply_rule", error=errors.UNKNOWN, onerror=_library.keep_exception)(_apply_rule)
ffi.def_extern("release_rule")(_rules.__delitem__)
