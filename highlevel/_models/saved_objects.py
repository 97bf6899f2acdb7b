"""The objects that a SavedModel holds: all that a checkpoint follows, and functions besides."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from rawops import Tensor, TensorSpec
from rawops._runtime import dtypes, shortcuts
from rawops._runtime.tensors import address_of

from .._checkpoints.object_graph import ObjectGraph, children, is_followed, slot_as_attribute
from .._graphs.function import Function, function
from .._state.variable import Variable
from .asset import Asset
from .saved_functions import is_concrete, is_polymorphic, refuse_captured_arguments, traces_of
from .saver_nodes import StoredTable


class Signatures(dict[str, Any]):
    """A model's signatures, by their keys."""


def is_resource(value: Any) -> bool:
    """Whether a value is a table, or anything else that a loader makes by calling functions."""
    return hasattr(value, "_create_resource")


def unbound(value: Any) -> Any:
    """A method is a new object at each use, but the function that holds its traces is not."""
    return value._function if hasattr(type(value), "_is_bound_method") else value


def _identity(tensor: Tensor) -> int:
    """A number for what an eager tensor stands for. All the handles of a resource share one."""
    return shortcuts.resource_id(tensor) or address_of(tensor)


def _is_function(value: Any) -> bool:
    return is_polymorphic(unbound(value)) or is_concrete(value)


def _is_saved(value: Any) -> bool:
    return is_followed(value) or _is_function(value)


def _methods(value: Any) -> dict[str, Any]:
    members = ((name, inspect.getattr_static(value, name, None)) for name in dir(type(value)))
    return {
        name: getattr(value, name)
        for name, member in members
        if isinstance(getattr(member, "__func__", member), Function)
    }


def functions_of(value: Any) -> dict[str, Any]:
    """The functions among an object's attributes and methods."""
    found = _methods(value) if hasattr(type(value), "_checkpoint_children") else {}
    found |= children(value, _is_function)
    return {name: unbound(child) for name, child in found.items()}


def _making(resource: Any) -> dict[str, Any]:
    """What a loader calls to make a resource again."""

    def create() -> Tensor:
        return resource._create_resource()  # type: ignore[no-any-return]

    def initialize() -> int:
        resource._initialize()
        return 1

    ours = {"_create_resource": create, "_initialize": initialize}
    wrapped = {name: function(body, (), autograph=False) for name, body in ours.items()}
    return wrapped | {name: f for name, f in functions_of(resource).items() if name in ours}


def _moving(stored: StoredTable) -> tuple[Any, Any]:
    """What TensorFlow calls to move a table's contents to a checkpoint, and back."""

    def save_table(checkpoint_key: Tensor) -> list[dict[str, Any]]:
        names = (checkpoint_key + end for end in stored.table._suffixes)
        pairs = zip(names, stored.export(), strict=True)
        return [{"name": name, "slice_spec": "", "tensor": tensor} for name, tensor in pairs]

    def restore_table(*tensors: Tensor) -> int:
        stored.table._import(stored.handle, tensors)
        return 1

    contents = [TensorSpec(None, dtype) for dtype in stored.table._saved_dtypes()]
    return (
        function(save_table, autograph=False).get_concrete_function(TensorSpec([], dtypes.string)),
        function(restore_table, autograph=False).get_concrete_function(*contents),
    )


class SavedObjects:
    """The numbered objects that a root reaches, with every function among them traced."""

    def __init__(self, root: Any, signatures: Signatures) -> None:
        self.traces: dict[int, list[Any]] = {}  # By the id of a function.
        self._makers: dict[int, dict[str, Any]] = {}
        self._sharers: dict[int, Variable] = {}  # These two go by `_identity`.
        self._numbers: dict[int, int] = {}

        # A trace may make variables and attach more functions, so the last walk must find no news.
        count = -1
        while count < len(self.traces):
            count = len(self.traces)
            self.graph = ObjectGraph(root, {"signatures": signatures}, self._children)
            for value in self.graph.objects:
                if is_polymorphic(value) and id(value) not in self.traces:
                    self.traces[id(value)] = traces_of(value)

        self.objects = list(self.graph.objects)
        self.names = [".".join(path) or "the root" for path in self.graph.paths]
        for value, name in zip(self.objects, self.names, strict=False):
            if is_concrete(value):
                refuse_captured_arguments(value, name)

        self.names += ["a slot"] * (len(self.objects) - len(self.names))
        self.graph.links = list(map(slot_as_attribute, self.graph.links))
        self.table_functions = {
            id(stored.table): [self._add(f, stored.key) for f in _moving(stored)]
            for stored in self.tables()
        }
        self._number_tensors()

    def _children(self, value: Any) -> dict[Any, Any]:
        found = children(value, _is_saved) | functions_of(value)
        if is_resource(value):
            found |= self._makers.setdefault(id(value), _making(value))
        return {name: self._first_sharer(child) for name, child in found.items()}

    def _first_sharer(self, value: Any) -> Any:
        """Variables that share their storage must come back as one."""
        if not isinstance(value, Variable) or value._eager is None:
            return value
        return self._sharers.setdefault(_identity(value._handle), value)

    def _add(self, value: Any, name: str) -> int:
        self.objects.append(value)
        self.names.append(name)
        return len(self.objects) - 1

    def tables(self) -> list[StoredTable]:
        """The tables whose contents are saved."""
        held = self.graph.variables.items()
        return [
            StoredTable(k, t.resource_handle, t) for k, t in held if not isinstance(t, Variable)
        ]

    def _number_tensors(self) -> None:
        for number, value in enumerate(self.objects):
            if isinstance(value, Variable):
                self._note(value._handle, number)
            elif isinstance(value, Asset):
                self._note(value.asset_path, number)
            elif is_resource(value):
                self._note(value.resource_handle, number)

    def _note(self, tensor: Tensor, number: int) -> None:
        if tensor._eager is None:
            raise ValueError(
                f"cannot save {self.names[number]}, which belongs to a session's graph: use "
                "`compat.v1.saved_model.simple_save` or its `Builder`"
            )
        self._numbers.setdefault(_identity(tensor), number)

    def maker(self, resource: Any, name: str) -> Any:
        """The trace of a resource's `_create_resource` or `_initialize`."""
        return self.traces[id(self._makers[id(resource)][name])][0]

    def traces_by_number(self) -> Mapping[int, list[Any]]:
        """The traces of each object that is a function."""
        return {
            number: self.traces.get(id(value), [value])
            for number, value in enumerate(self.objects)
            if _is_function(value)
        }

    def captured_by(self, trace: Any, name: str) -> list[int]:
        """The numbers of the objects that a trace captures. Constants and assets get new ones."""
        for tensor in trace.captured_inputs:
            if _identity(tensor) in self._numbers:
                continue
            if not tensor.dtype.is_numpy_compatible:
                raise _untracked(trace, tensor, name)
            value = Asset(tensor) if hasattr(tensor, "_is_asset") else tensor
            self._note(tensor, self._add(value, f"what {name} captures"))
        return [self._numbers[_identity(tensor)] for tensor in trace.captured_inputs]


def _untracked(trace: Any, handle: Tensor, name: str) -> AssertionError:
    variables = (v for v in trace.variables if _identity(v._handle) == _identity(handle))
    what = next((f"the variable {v.name!r}" for v in variables), "a table or another resource")
    return AssertionError(
        f"cannot save {name}: it uses {what}, which is untracked. A model holds only the "
        "variables and tables that the attributes of the saved object lead to"
    )
