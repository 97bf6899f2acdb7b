"""The graph of objects that a checkpoint follows from its root to the variables."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from rawops._runtime import files

from .._state.remote import RemoteTable
from .._state.resources import SavedResource
from .._state.trackable import unwrapped
from .._state.variable import Variable

# What has contents in a checkpoint. The functions here call all of them variables.
Saved = Variable | SavedResource


def value_suffix(value: Saved) -> str:
    """What follows an object's path in the key of its contents."""
    return "/.ATTRIBUTES/" + ("VARIABLE_VALUE" if isinstance(value, Variable) else value._attribute)


def tensor_keys(key: str, value: Saved) -> list[str]:
    """The keys of the tensors that may hold an object's contents. The first is always there."""
    return [key] if isinstance(value, Variable) else [key + end for end in value._suffixes]


def is_saved_in(reader: files.Reader, key: str, value: Saved) -> bool:
    """Whether a checkpoint has an object's contents under this key."""
    return tensor_keys(key, value)[0] in reader


def is_container(value: Any) -> bool:
    """Whether a checkpoint looks inside a value that cannot report its own changes."""
    return isinstance(value, list | tuple | Mapping) and not hasattr(value, "_checkpoint_children")


def is_followed(value: Any) -> bool:
    """Whether a checkpoint holds a value, or looks inside it."""
    followed = isinstance(unwrapped(value), Variable | RemoteTable | list | tuple | Mapping)
    return followed or hasattr(type(value), "_checkpoint_children")


def children(value: Any, follows: Callable[[Any], bool] = is_followed) -> dict[Any, Any]:
    """What a checkpoint follows from an object, by name."""
    items: Any = ()
    if hasattr(type(value), "_checkpoint_children"):
        items = value._checkpoint_children().items()
    elif isinstance(value, Mapping):
        items = value.items()
    elif isinstance(value, list | tuple):
        items = [*zip(getattr(value, "_fields", ()), value, strict=False)]
        items += [(str(i), item) for i, item in enumerate(value) if follows(item)]
    return {name: unwrapped(child) for name, child in items if follows(child)}


def child_finder(value: Any) -> Callable[[str], Any]:
    """A function that gives one of `children` or None, at a cost that their number does not set."""

    def item(name: str) -> Any:
        if name in getattr(value, "_fields", ()):
            return getattr(value, name)
        return value[int(name)] if name.isdecimal() and int(name) < len(value) else None

    find: Callable[[str], Any] = dict[str, Any]().get
    if hasattr(type(value), "_checkpoint_children"):
        find = value._checkpoint_children().get
    elif isinstance(value, Mapping):
        find = value.get
    elif isinstance(value, list | tuple):
        find = item
    return lambda name: unwrapped(child) if is_followed(child := find(name)) else None


def is_optimizer(value: Any) -> bool:
    """Whether an object is an optimizer of any kind, Keras's included."""
    return hasattr(type(value), "apply_gradients")


def has_slots(value: Any) -> bool:
    """Whether an object is an optimizer that keeps its state by variable and slot name."""
    return hasattr(value, "_create_slot_for_restore")


def slot_as_attribute(link: files.Link) -> files.Link:
    """A link as a SavedModel has it. TensorFlow loads a slot only as its optimizer's attribute."""
    name, owner, slot, variable = link
    return link if variable < 0 else files.Link(f"_slot_{name}_{variable}", owner, slot)


def attribute_as_slot(link: files.Link) -> files.Link:
    """The reverse of `slot_as_attribute`."""
    found = link.target >= 0 and re.fullmatch(r"_slot_(.+)_([0-9]{1,9})", link.name)
    return files.Link(found[1], link.owner, link.target, int(found[2])) if found else link


def _key(path: tuple[str, ...]) -> str:
    return "/".join(name.replace(".", "..").replace("/", ".S") for name in path)


class ObjectGraph:
    """The objects that a root reaches, numbered breadth first, each with its shortest path.

    `extra` holds more children for the root, and `children` finds those of any object.
    """

    def __init__(
        self,
        root: Any,
        extra: Mapping[str, Any] | None = None,
        children: Callable[[Any], dict[Any, Any]] = children,
    ) -> None:
        self.links: list[files.Link] = []
        self.variables: dict[str, Any] = {}  # By their keys in a TensorFlow checkpoint.
        self.paths: list[tuple[str, ...]] = [()]
        self.objects = [root]  # It also keeps them alive, so that their ids stay distinct.

        numbers = {id(root): 0}
        for owner, value in enumerate(self.objects):
            found = children(value) | dict(extra or {}) if owner == 0 else children(value)
            for name, child in found.items():
                if isinstance(child, RemoteTable):
                    message = "this leaves out a sharded table: use its own `save` and `restore`"
                    warnings.warn(message, stacklevel=2)
                    continue
                if not isinstance(name, str):
                    self._refuse_variables_in(child, name, owner)
                    continue
                if id(child) not in numbers:
                    numbers[id(child)] = len(self.objects)
                    self.objects.append(child)
                    self.paths.append((*self.paths[owner], name))
                self.links.append(files.Link(name, owner, numbers[id(child)]))

        variables = [i for i, value in enumerate(self.objects) if isinstance(value, Saved)]
        for number in variables:
            self._add_value(number, _key(self.paths[number]))
        for number, value in enumerate(list(self.objects)):
            if has_slots(value):
                self._add_slots(
                    number, [i for i in variables if isinstance(self.objects[i], Variable)]
                )

    def _refuse_variables_in(self, child: Any, key: Any, owner: int) -> None:
        if ObjectGraph(child).variables:
            raise ValueError(
                f"the dict at '{'/'.join(self.paths[owner])}' holds variables under the key "
                f"{key!r:.80}, but a checkpoint needs keys that are strings"
            )

    def _add_value(self, number: int, key: str) -> None:
        key += value_suffix(self.objects[number])
        self.variables[key] = self.objects[number]
        self.links.append(files.Link(key, number))

    def _add_slots(self, owner: int, variables: list[int]) -> None:
        optimizer = self.objects[owner]
        for name in optimizer.get_slot_names():
            for number in variables:
                slot = optimizer.get_slot(self.objects[number], name)
                if slot is None:
                    continue

                self.links.append(files.Link(name, owner, len(self.objects), number))
                self.objects.append(slot)
                key = _key(self.paths[number]), ".OPTIMIZER_SLOT", _key((*self.paths[owner], name))
                self._add_value(len(self.objects) - 1, "/".join(key))
