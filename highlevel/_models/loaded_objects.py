"""The objects of a model that TensorFlow 2 or `saved_model.save` wrote."""

from __future__ import annotations

import functools
import types
from typing import Any

from rawops import Tensor, errors
from rawops._runtime import files, messages
from rawops._runtime.models import Model

from .._checkpoints.object_graph import attribute_as_slot
from .._state.keyed import KeyedVariable
from .._state.resources import SavedResource
from .._state.trackable import Trackable
from .._state.variable import Variable
from .asset import Asset
from .graph_tables import TableOfNode, makes_table
from .loaded_functions import Library, LoadedFunction, LoadedTrace
from .structures import dtype_of, shape_of

_LISTS = ("trackable_list_wrapper", "trackable_tuple_wrapper")
_MOST_GAPS = 10_000_000  # Items of lists that were not saved, and come back as None.


class LoadedObject(Trackable):
    """An object of a loaded model. It has the saved attributes, and none of its class's code."""


class CallableObject(LoadedObject):
    """One whose `__call__` was saved."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return vars(self)["__call__"](*args, **kwargs)


class LoadedOptimizer(LoadedObject):
    """An optimizer's state, which is saved again with the model. It takes no steps."""

    __slots__ = ("_slots",)  # Apart from the attributes, which a checkpoint follows.

    def __init__(self) -> None:
        self._slots: dict[str, dict[int, Variable]] = {}

    def get_slot_names(self) -> list[str]:
        """The names of what it keeps for each variable."""
        return list(self._slots)

    def get_slot(self, var: Variable, slot_name: str) -> Variable | None:
        """What it keeps for a variable under a name, or None."""
        return self._slots.get(slot_name, {}).get(var._serial)

    def _create_slot_for_restore(self, variable: Variable, name: str, shape: Any) -> Any:
        return self.get_slot(variable, name)


class LoadedResource(LoadedObject):
    """A table or the like. Its attributes include the functions that make it."""

    __slots__ = ("_library", "_number")

    def __init__(self, library: Library, number: int) -> None:
        self._library, self._number = library, number

    @property
    def resource_handle(self) -> Tensor:
        """The handle, which raw ops take."""
        return self._library.tensor(self._number)

    _handle = resource_handle


class LoadedTable(LoadedResource, TableOfNode, SavedResource):
    """A table that can change, so checkpoints and later saves hold its contents."""

    @functools.cached_property
    def _maker(self) -> Any:  # type: ignore[override]
        (trace,) = vars(self)["_create_resource"].concrete_functions
        return next(filter(makes_table, trace.graph.get_operations()))


def _keyed_options(children: dict[str, Any]) -> dict[str, Any]:
    """The arguments of the op that makes a keyed variable."""
    traces = getattr(children.get("_create_resource"), "concrete_functions", ())
    for node in (node for trace in traces for node in trace.graph.get_operations()):
        if node.type == "KeyedHandleOp":
            names = "key_dtype row_shape initial scale max_rows min_count distribution seed"
            return {name: node.get_attr(name) for name in names.split()}
    raise errors.DataLossError("the model has a keyed variable, but nothing that makes it")


def _slots_of(node: Any) -> list[tuple[str, int, int]]:
    """Each slot's name, variable and own number. Ours are attributes, for TensorFlow's sake."""
    saved = node.slot_variables
    slots = [(s.slot_name, s.original_variable_node_id, s.slot_variable_node_id) for s in saved]
    for child in node.children:
        link = attribute_as_slot(files.Link(child.local_name, 0, child.node_id))
        if link.variable >= 0:
            slots.append((link.name, link.variable, link.target))
    return slots


class _Revival:
    """Makes every object first and then links them, so cycles need no care and nothing recurses."""

    def __init__(self, model: Model, variable_class: type[Variable]) -> None:
        object_graph = messages.SavedObjectGraph.FromString(model.object_graph)
        self._nodes = list(object_graph.nodes)
        self._library = Library(model, object_graph.concrete_functions)
        self._variable_class = variable_class
        self._gaps = 0

        self._names = {c.node_id: c.local_name for n in self._nodes[::-1] for c in n.children}
        self.objects = [self._made(number, node) for number, node in enumerate(self._nodes)]
        self._views = {
            number: types.MappingProxyType(self.objects[number])
            for number, node in enumerate(self._nodes)
            if node.user_object.identifier == "signature_map"
        }
        for node, value in zip(self._nodes, self.objects, strict=True):
            self._link(node, value)

    def _made(self, number: int, node: Any) -> Any:
        library, kind = self._library, node.WhichOneof("kind")
        if kind == "variable":
            return self._variable(number, node.variable)
        if kind == "function":
            return LoadedFunction(library, self._names.get(number, "function"), node.function)
        if kind == "bare_concrete_function":
            saved = node.bare_concrete_function
            flat = saved.argument_keywords, saved.allowed_positional_arguments
            return LoadedTrace(library, saved.concrete_function_name, saved.function_spec, *flat)
        if kind == "asset":
            return Asset(library.tensor(number))
        if kind == "constant":
            return library.tensor(number)
        if kind == "resource" and KeyedVariable._attribute in node.saveable_objects:
            keyed: Any = object.__new__(KeyedVariable)
            library.variables[number] = keyed
            keyed._handle, keyed._name = library.tensor(number), self._names.get(number, "keyed")
            return keyed
        if kind == "resource":
            return (LoadedTable if node.saveable_objects else LoadedResource)(library, number)

        identifier = node.user_object.identifier
        if identifier in _LISTS:
            return []
        if identifier in ("trackable_dict_wrapper", "signature_map"):
            return {}
        if _slots_of(node):
            return LoadedOptimizer()
        is_callable = any(child.local_name == "__call__" for child in node.children)
        return CallableObject() if is_callable else LoadedObject()

    def _variable(self, number: int, saved: Any) -> Variable:
        handle, name = self._library.tensor(number), saved.name or "Variable"
        described = dtype_of(saved.dtype), shape_of(saved.shape), name, saved.trainable
        variable = self._library.variables[number] = self._variable_class._around(
            handle, *described
        )
        return variable

    def _object(self, number: int) -> Any:
        if not 0 <= number < len(self.objects):
            raise errors.DataLossError(f"the model has no object number {number}")
        return self._views.get(number, self.objects[number])

    def _link(self, node: Any, value: Any) -> None:
        children = {child.local_name: self._object(child.node_id) for child in node.children}
        if isinstance(value, LoadedObject):
            vars(value).update(children)
        elif isinstance(value, KeyedVariable):
            value._describe(_keyed_options(children), "_frozen" not in children)
        elif isinstance(value, LoadedFunction) and "signatures" in children:  # It is the root.
            vars(value)["signatures"] = children["signatures"]
        elif isinstance(value, dict):
            value.update(children)
        elif isinstance(value, list):
            self._fill(value, children)

        for name, number, slot in _slots_of(node) if isinstance(value, LoadedOptimizer) else ():
            vars(value).pop(f"_slot_{name}_{number}", None)
            if isinstance(variable := self._object(number), Variable):
                value._slots.setdefault(name, {})[variable._serial] = self._object(slot)

    def _fill(self, items: list[Any], children: dict[str, Any]) -> None:
        """A named tuple has its items under their names too, which a list does without."""
        placed = {int(name[:20]): child for name, child in children.items() if name.isdecimal()}
        length = max(placed, default=-1) + 1

        self._gaps += length - len(placed)
        if self._gaps > _MOST_GAPS:
            raise errors.InvalidArgumentError(
                f"the model's lists lack more than {_MOST_GAPS:,} of their items"
            )
        items += map(placed.get, range(length))


def revived(model: Model, variable_class: type[Variable]) -> Any:
    """The root object of a model that has been started."""
    return _Revival(model, variable_class).objects[0]
