"""Adding nodes to a C graph: their names, their control edges and the lines that made them."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from .. import errors
from .._binding import mode as _mode
from .._binding.dtypes import DType
from .._binding.library import (
    Pointer,
    c_text,
    check,
    checked,
    ffi,
    last_error,
    lib,
    retained,
    text,
)
from .._binding.registry import op_def
from .._binding.scopes import assign, scope
from .._binding.shapes import ShapeLike, shape_to_c
from .._binding.weak import WeakValues
from .._tensors.tensor import NO_ORIGIN, Tensor, retain
from .nodes import GraphTensor, Operation

_PACKAGES = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_OUR_FILES = tuple(os.path.join(_PACKAGES, name, "") for name in ("rawops", "highlevel"))
_is_name = re.compile(r"[A-Za-z0-9_.\-/>]+").fullmatch


def user_line() -> tuple[str, int]:
    """The file and the line of the innermost caller that is not ours."""
    frame = sys._getframe(1)
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_OUR_FILES)
        or frame.f_globals is contextlib.__dict__
        or frame.f_code.co_filename.startswith("<rawops")
    ):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def _check_is_text(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a string, but it is {name!r:.80}")


class _Scopes(threading.local):
    """What a thread has open in one graph."""

    name = ""
    controls: tuple[Operation, ...] = ()


class GraphCore:
    """A graph, or the body of a function, branch or loop."""

    _outer: GraphCore | None = None
    building_function = False

    # Whether this is inside `function`, where every update runs.
    _keeps_effects = False

    # Whether this is a body that was finished or abandoned, so that no new node would ever run.
    _is_over = False

    # Whether there is a loop in it, or further in.
    _has_loop = False

    def __init__(self, pointer: Pointer = None) -> None:
        self._pointer = checked(lib.ro_graph_new() if pointer is None else pointer)
        self._operations: dict[int, Operation] = {}
        self._name_counts: dict[str, int] = {}
        self._scopes = _Scopes()
        self._finalized = False
        self._callbacks: set[Any] = set()
        if _by_address.get(_address(self._pointer)) is None:
            _by_address[_address(self._pointer)] = self

    # Finding things.

    def _operation(self, node: Pointer) -> Operation:
        node_id = lib.ro_node_id(node)
        known = self._operations.get(node_id)
        return known or self._operations.setdefault(node_id, Operation(self, node, node_id))

    def _tensor(self, pointer: Pointer) -> GraphTensor:
        operation = self._operation(checked(lib.ro_tensor_node(pointer)))
        index: int = lib.ro_tensor_output_index(pointer)
        return (operation._outputs if index < len(operation._outputs) else operation.outputs)[index]

    def get_operations(self) -> list[Operation]:
        """The nodes, in the order they were built."""
        count = lib.ro_graph_num_nodes(self._pointer)
        return [self._operation(lib.ro_graph_node(self._pointer, i)) for i in range(count)]

    def get_operation_by_name(self, name: str) -> Operation:
        """The node of a name."""
        _check_is_text(name)
        if ":" in name:
            raise ValueError(f"{name!r} is the name of a tensor, not of an operation")

        node = lib.ro_graph_find(self._pointer, c_text(name, "a name"))
        if not node:
            raise KeyError(f"the graph has no operation named {name!r}")
        return self._operation(node)

    def get_tensor_by_name(self, name: str) -> GraphTensor:
        """The tensor of a name such as "loss:0"."""
        _check_is_text(name)
        node_name, _, number = name.rpartition(":")
        if not node_name or not number.isdigit():
            raise ValueError(f"a tensor's name is like '{name}:0', but this one is {name!r}")

        outputs = self.get_operation_by_name(node_name).outputs
        if int(number) >= len(outputs):
            raise KeyError(f"there is no {name!r}: {node_name!r} has {len(outputs)} outputs")
        return outputs[int(number)]

    def _enclosing(self) -> list[GraphCore]:
        """This graph, and then those around it."""
        graphs = [self]
        while (outer := graphs[-1]._outer) is not None:
            graphs.append(outer)
        return graphs

    def _own_callbacks(self, callbacks: set[Any]) -> None:
        """Keep Python functions alive for the nodes that call them, here or further in."""
        for graph in self._enclosing():
            graph._callbacks |= callbacks

    # Scopes.

    def as_default(self) -> contextlib.AbstractContextManager[Any]:
        """A context in which this thread's ops go to this graph."""
        return _mode.building(self)

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """`name` in the current scope, with a suffix if it is taken."""
        base = name = self._scopes.name + name
        count = self._name_counts.get(base, 0)
        while name in self._name_counts:
            name, count = f"{base}_{count}", count + 1

        if mark_as_used:
            self._name_counts[base] = count
            self._name_counts[name] = 1
        return name

    def get_name_scope(self) -> str:
        """The current prefix of names, without its last slash."""
        return self._scopes.name[:-1]

    @scope
    def name_scope(self, name: str | None) -> str:
        """A context that prefixes names. One that ends in "/" is reentered, and "" is the top."""
        if name and not _is_name(name):
            raise ValueError(f"{name!r} is not a valid name for a scope")

        if name and not name.endswith("/"):
            name = self.unique_name(name) + "/"
        assign(self._scopes, "name", name or "")
        return self._scopes.name

    @scope
    def _controlled_by(self, operations: Iterable[Operation] | None) -> None:
        outer = self._scopes.controls
        inner = () if operations is None else (*outer, *filter(self._keeps_control, operations))
        assign(self._scopes, "controls", tuple(dict.fromkeys(inner)))

    def _keeps_control(self, operation: Operation) -> bool:
        """Whether a control input belongs on this graph's own nodes."""
        if operation.graph is not self:
            raise ValueError(f"a control input is from another graph: {operation._describe()}")
        return True

    def finalize(self) -> None:
        """Refuse any more nodes, to catch a loop that builds instead of only running."""
        self._finalized = True

    @property
    def finalized(self) -> bool:
        """Whether `finalize` was called."""
        return self._finalized

    def _inputs(self) -> list[GraphTensor]:
        """The parameters, if this is a function."""
        count = lib.ro_function_num_parameters(self._pointer)
        return [self._tensor(lib.ro_function_parameter(self._pointer, i)) for i in range(count)]

    def _results(self) -> list[GraphTensor]:
        """The results, if this is a function."""
        count = lib.ro_function_num_results(self._pointer)
        return [self._tensor(lib.ro_function_result(self._pointer, i)) for i in range(count)]

    def _on_python_control_flow(self, use: str) -> None:
        """Python asked for the value of one of this graph's tensors."""

    # Adding nodes.

    def _node_name(self, name: str) -> bytes:
        if self._finalized:
            raise RuntimeError("the graph is finalized, so it cannot change")
        if not isinstance(name, str) or not _is_name(name):
            raise ValueError(f"{name!r} is not a valid name for a node")
        return (name[:-1] if name.endswith("/") else self.unique_name(name)).encode()

    def _register(self, node: Pointer) -> Operation:
        """Finish a node that was just added, or raise the failure that NULL reports."""
        if not node:
            raise build_error()

        for earlier in self._scopes.controls:
            check(lib.ro_node_add_control_input(node, earlier._pointer))
        self._note_origin(node)
        return self._operation(node)

    def _note_origin(self, node: Pointer) -> None:
        file, line = user_line()
        check(lib.ro_node_set_origin(node, os.fsencode(f"{file}:{line}")))

    def _input_pointers(self, tensors: Sequence[Tensor]) -> list[Pointer]:
        """A literal becomes a constant. The C library captures any other outside tensor."""
        pointers = []
        for tensor in tensors:
            if hasattr(tensor, "_is_literal"):
                tensor = self._constant(tensor)
            elif hasattr(tensor, "_is_asset"):
                tensor = self._asset(tensor)
            pointers.append(tensor.to_ptr())
        return pointers

    def _asset(self, path: Tensor) -> Tensor:
        """What stands here for the path of an asset."""
        return self._outer._asset(path) if self._outer else path

    def _add(self, call: Pointer, name: str, inputs: Sequence[Tensor]) -> Operation:
        pointers = self._input_pointers(inputs)
        node = lib.ro_graph_add(self._pointer, call, self._node_name(name), pointers, len(pointers))
        if not node:
            error = build_error()
            if lib.ro_call_num_outputs(call, pointers, len(pointers)) < 0:
                raise TypeError(*last_error().args)
            raise error
        return self._register(node)

    def _constant(self, value: Tensor, name: str = "Const") -> GraphTensor:
        call = op_def("Const").prepare((value, value.dtype))
        return self._add(call, name, ()).outputs[0]

    def _capture(self, tensor: Tensor) -> GraphTensor:
        """What stands for a tensor in this graph."""
        if isinstance(tensor, GraphTensor) and tensor.op.graph is self:
            return tensor

        pointer = lib.ro_graph_capture(self._pointer, self._input_pointers([tensor])[0])
        if not pointer:
            raise build_error()
        return self._tensor(pointer)

    def _add_if(self, name: str, predicate: Tensor, then: BodyCore, other: BodyCore) -> Operation:
        (pointer,) = self._input_pointers([predicate])
        with self._controlled_by(then._outer_controls + other._outer_controls):
            arguments = self._node_name(name), pointer, then._pointer, other._pointer
            return self._register(lib.ro_graph_add_if(self._pointer, *arguments))

    def _add_case(self, name: str, index: Tensor, branches: Sequence[BodyCore]) -> Operation:
        (pointer,) = self._input_pointers([index])
        with self._controlled_by(node for branch in branches for node in branch._outer_controls):
            functions = [branch._pointer for branch in branches]
            arguments = self._node_name(name), pointer, functions, len(functions)
            return self._register(lib.ro_graph_add_case(self._pointer, *arguments))

    def _add_while(
        self, name: str, condition: BodyCore, body: BodyCore, initial: Sequence[Tensor]
    ) -> Operation:
        for graph in self._enclosing():
            graph._has_loop = True

        pointers = self._input_pointers(initial)
        with self._controlled_by(condition._outer_controls + body._outer_controls):
            arguments = self._node_name(name), condition._pointer, body._pointer
            return self._register(
                lib.ro_graph_add_while(self._pointer, *arguments, pointers, len(pointers))
            )


class BodyCore(GraphCore):
    """A function that is being built. It captures what it uses of the graphs around it."""

    building_function = True

    def __init__(self, outer: GraphCore | None, name: str, keeps_effects: bool) -> None:
        around = outer._pointer if outer else ffi.NULL
        pointer = lib.ro_function_new(around, c_text(name, "a name"), keeps_effects)
        if not pointer:
            raise build_error()

        GraphCore.__init__(self, pointer)
        self._outer = outer
        self._keeps_effects = keeps_effects

        # Control inputs from outside, which go on the node that calls this function.
        self._outer_controls: list[Operation] = []

    def _keeps_control(self, operation: Operation) -> bool:
        if operation.graph is self or operation.graph not in self._enclosing():
            return super()._keeps_control(operation)

        self._outer_controls.append(operation)
        return False

    def _on_python_control_flow(self, use: str) -> None:
        if self._outer:
            self._outer._on_python_control_flow(use)

    def _add_parameter(self, dtype: DType, shape: ShapeLike, name: str = "argument") -> GraphTensor:
        arguments = self._node_name(name), dtype.as_datatype_enum, *shape_to_c(shape)
        return self._tensor(checked(lib.ro_function_add_parameter(self._pointer, *arguments)))

    def _set_results(self, results: Sequence[Tensor]) -> None:
        pointers = self._input_pointers(results)
        if lib.ro_function_set_results(self._pointer, pointers, len(pointers)):
            raise build_error()

    def _captures(self) -> dict[GraphTensor, Tensor]:
        """What each parameter that is a capture stands for. It works until `_finish`."""
        found: dict[GraphTensor, Tensor] = {}

        for i in range(lib.ro_function_num_parameters(self._pointer)):
            if pointer := lib.ro_function_captured(self._pointer, i):
                parameter = self._tensor(lib.ro_function_parameter(self._pointer, i))
                found[parameter] = self._outside_tensor(pointer)
        return found

    def _outside_tensor(self, pointer: Pointer) -> Tensor:
        node = lib.ro_tensor_node(pointer)
        if not node:
            return retain(pointer)

        return graph_at(lib.ro_node_graph(node))._tensor(pointer)

    def _finish(self) -> None:
        self._is_over = True
        check(lib.ro_function_finish(self._pointer))

        # A slice can update nothing from now on, so it lets go of its variable.
        for operation in self._operations.values():
            for output in operation._outputs:
                output._origin = NO_ORIGIN


class FunctionView(GraphCore):
    """A function that the C library gave, such as a node's attr."""

    building_function = True

    @property
    def name(self) -> str:
        """The function's name."""
        return text(lib.ro_function_name(self._pointer))

    @property
    def inputs(self) -> list[GraphTensor]:
        """The parameters."""
        return self._inputs()

    @property
    def outputs(self) -> list[GraphTensor]:
        """The results."""
        return self._results()


_by_address = WeakValues()


def _address(pointer: Pointer) -> int:
    return int(ffi.cast("intptr_t", pointer))


def graph_at(pointer: Pointer) -> GraphCore:
    """The object for a borrowed C graph. One that the C library made gets a view."""
    return _by_address.get(_address(pointer)) or FunctionView(retained(pointer))


def build_error() -> BaseException:
    """The latest failure. As in TensorFlow, a node that cannot be built is a ValueError."""
    error = last_error()
    return ValueError(error.message) if isinstance(error, errors.InvalidArgumentError) else error


def _refuse_if_leaked(tensor: GraphTensor) -> None:
    """Fail for a tensor that Python kept from a body that is no longer being built."""
    if any(graph._is_over for graph in tensor.graph._enclosing()):
        raise TypeError(
            "a tensor that was made inside a `function`, branch or loop has no value outside it: "
            f"return it, or assign it to a variable. This one comes from {tensor.op._describe()}"
        )


def graph_for(tensors: Iterable[Any]) -> GraphCore | None:
    """The innermost open graph, else that of a graph tensor here, else the default for the mode."""
    opened = _mode.thread.graphs
    if opened and opened[-1] is not None:
        return opened[-1]

    for tensor in tensors:
        if type(tensor) is GraphTensor:
            graph = tensor.op.graph
            if graph.building_function:
                _refuse_if_leaked(tensor)
            return graph
    return _mode.current_graph()
