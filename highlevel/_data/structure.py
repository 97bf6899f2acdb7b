"""What a dataset's elements look like. Inside a pipeline, an element is the list of its leaves."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rawops import Tensor, TensorShape, TensorSpec
from rawops._runtime import convert

from .. import nest
from .._graphs.bodies import is_composite

# Each leaf is a tensor, a sparse tensor, a dataset or None.
Element = list[Any]


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    """As `nest.map_structure`, but a list is a leaf, since a dataset makes one tensor of it."""
    if not isinstance(value, Mapping | tuple):
        return function(value)

    kind = nest._kind(type(value), False)
    items = [map_leaves(function, item) for item in nest._children(value, kind)]
    return nest._rebuilt(value, kind, items)


def as_element(value: Any) -> Any:
    """A structure whose leaves have all become tensors, or were made of them."""

    def leaf(item: Any) -> Any:
        if hasattr(item, "dense_shape") and not hasattr(item, "_components"):
            from .._sparse.tensor import as_sparse

            return as_sparse(item)
        return item if item is None or hasattr(item, "_spec") else convert(item)

    return map_leaves(leaf, value)


def flatten_like(model: Any, value: Any) -> list[Any]:
    """The parts of a value that lie where the model has leaves, however those are nested."""
    if not nest.is_nested(model):
        return [value]

    is_mapping = isinstance(model, Mapping)
    if is_mapping:
        fits = isinstance(value, Mapping) and value.keys() == model.keys()
    else:
        fits = isinstance(value, tuple | list) and len(value) == len(model)
    if not fits:
        raise TypeError(f"expected the structure of {model!r:.200}, but got {value!r:.200}")

    keys: Sequence[Any] = sorted(model) if is_mapping else range(len(model))
    return [part for key in keys for part in flatten_like(model[key], value[key])]


def spec_of(leaf: Any) -> Any:
    """The spec of a leaf."""
    if leaf is None:
        return None
    return leaf._spec() if is_composite(leaf) else TensorSpec.from_tensor(leaf)


def parts_of(leaf: Any) -> Sequence[Any]:
    """The tensors of a leaf, or the `TensorSpec`s of its spec."""
    return () if leaf is None else leaf._components() if is_composite(leaf) else (leaf,)


class Structure:
    """Nested specs, and the ways between a value, its leaves and their tensors."""

    def __init__(self, spec: Any) -> None:
        self.spec = spec
        self.specs = nest.flatten(spec)
        self.tensor_specs = [part for leaf in self.specs for part in parts_of(leaf)]
        self.is_dense = all(isinstance(leaf, TensorSpec) for leaf in self.specs)

        self.pack: Callable[[Element], Any]
        if not nest.is_nested(spec):
            self.pack = operator.itemgetter(0)
        elif type(spec) is tuple and not any(map(nest.is_nested, spec)):
            self.pack = tuple
        else:
            self.pack = lambda leaves: nest.pack_sequence_as(spec, leaves)

    @staticmethod
    def of(value: Any) -> Structure:
        """The structure of what `as_element` gave."""
        return Structure(nest.map_structure(spec_of, value))

    @staticmethod
    def from_types(types: Any, shapes: Any) -> Structure:
        """The structure that TensorFlow 1 describes with nested dtypes and, perhaps, shapes."""
        dtypes = nest.flatten(types)
        dims = [None] * len(dtypes) if shapes is None else flatten_like(types, shapes)
        specs = nest.pack_sequence_as(types, list(map(TensorSpec, dims, dtypes)))
        return Structure(tuple(specs) if isinstance(specs, list) else specs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Structure) and self.spec == other.spec

    def __hash__(self) -> int:
        return hash(tuple(self.specs))

    def tensors(self, leaves: Element) -> list[Tensor]:
        """The tensors that leaves are made of."""
        return leaves if self.is_dense else [part for leaf in leaves for part in parts_of(leaf)]

    def leaves(self, tensors: list[Tensor]) -> Element:
        """The reverse of `tensors`."""
        if self.is_dense:
            return tensors

        rest = iter(tensors)
        return [with_parts(spec, [next(rest) for _ in parts_of(spec)]) for spec in self.specs]

    def reshaped(self, change: Callable[[TensorShape], Any], use: str) -> Structure:
        """The same with another shape for each leaf. `use` is the method that needs that."""
        for spec in self.specs:
            if spec is not None and not hasattr(spec, "shape"):
                raise NotImplementedError(f"{use} is not supported for elements such as {spec}")

        specs = [spec and type(spec)(change(spec.shape), spec.dtype) for spec in self.specs]
        return Structure(self.pack(specs))

    def common(self, other: Structure, what: str) -> Structure:
        """The narrowest structure that holds the values of both."""
        try:
            nest.assert_same_structure(self.spec, other.spec)
            return Structure(self.pack(list(map(_common_spec, self.specs, other.specs))))
        except (TypeError, ValueError):
            raise TypeError(
                f"{what} must have one structure and the same dtypes, but they are {self.spec} "
                f"and {other.spec}"
            ) from None


def with_parts(leaf: Any, parts: Sequence[Tensor]) -> Any:
    """A leaf like this one, or of this spec, that is made of other tensors."""
    return leaf._with_components(parts) if is_composite(leaf) else parts[0] if parts else None


def _common_spec(ours: Any, theirs: Any) -> Any:
    if ours == theirs:
        return ours
    if type(ours) is not type(theirs) or not hasattr(ours, "dtype") or ours.dtype != theirs.dtype:
        raise TypeError
    return type(ours)(ours.shape.most_specific_compatible_shape(theirs.shape), ours.dtype)
