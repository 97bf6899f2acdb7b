"""What a Keras layer needs to be in a checkpoint, a store, a transaction or a `Module`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from highlevel._for_keras import Trackable

# Keras lists a layer's state in these attributes, whether or not another one names it.
_LISTS = {
    "_sublayers": ("_layers",),
    "_weights": ("_trainable_variables", "_non_trainable_variables"),
}


def _state_in(value: Any) -> Iterator[Any]:
    """The variables, layers and the like in a value, as far as a checkpoint can name them."""
    if hasattr(type(value), "_as_variable") or hasattr(type(value), "_checkpoint_children"):
        yield value
    elif isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        yield from _state_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _state_in(item)
    elif hasattr(type(value), "sparse_read"):
        yield value


def attributes_with_state(owner: Any) -> dict[str, Any]:
    """Those that a checkpoint follows. They have the same names on TensorFlow's backend."""
    return {name: x for name, x in vars(owner).items() if any(True for _ in _state_in(x))}


class BackendLayer(Trackable):
    """The base of every layer and model."""

    weights: list[Any]
    variables: list[Any]
    metrics_variables: list[Any]

    def _checkpoint_children(self) -> dict[str, object]:
        children = attributes_with_state(self)
        listed = {
            kind: [item for name in names for item in children.pop(name, ())]
            for kind, names in _LISTS.items()
        }

        # The rest go by position. A Sequential gains its InputLayer late, so that has none.
        named = set(map(id, _state_in(children)))
        for kind, items in listed.items():
            rest = [x for x in items if id(x) not in named and type(x).__name__ != "InputLayer"]
            children |= {kind: rest} if rest else {}
        return children

    def _module_members(self) -> list[Any]:
        return self.weights

    @property
    def _unsaved_variables(self) -> list[Any]:
        """A step also changes seeds and metrics, so a transaction takes those too."""
        return [*self.variables, *self.metrics_variables]
