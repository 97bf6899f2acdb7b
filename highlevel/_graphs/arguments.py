"""The arguments of a `function`: the tensors to pass, and the key that picks a trace."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any

import numpy as np

from rawops import Tensor, TensorShape, TensorSpec
from rawops._runtime import EagerTensor, Operand, convert
from rawops._runtime.tensors import form_of

from .. import nest
from .bodies import is_composite
from .stand_ins import likeness

_ARRAYS = (np.ndarray, np.generic)


class Arguments:
    """A call's arguments, as the tensors and variables that are passed and a key for all the rest.

    Variables count by their identity unless `passes_variables`. With `loosely`, the key has only
    the ranks of the tensors.
    """

    __slots__ = ("_loosely", "_places", "key", "specs", "tensors", "values", "variables")

    def __init__(self, values: Any, passes_variables: bool = False, loosely: bool = False) -> None:
        self.values = values
        self.tensors: list[Any] = []
        self.specs: dict[int, TensorSpec] = {}  # By place, for tensors that a trace knows less of.
        self.variables: list[Any] = []
        self._places: dict[int, int] | None = {} if passes_variables else None
        self._loosely = loosely
        self.key = self._key(values)

    def _key(self, value: Any) -> Any:
        kind = type(value)
        if kind is EagerTensor and not self._loosely:
            self.tensors.append(value)
            form = form_of(value._eager)
            return (form.dtype.as_datatype_enum, *form.dims)
        if kind is tuple or kind is list:
            return (kind, *map(self._key, value))
        if isinstance(value, _ARRAYS):
            return self._key(convert(value))
        if isinstance(value, Tensor | TensorSpec):
            self.tensors.append(value)
            rank = value.shape.rank
            dims = [Ellipsis] if rank is None else ["any"] * rank if self._loosely else value.shape
            return (value.dtype.as_datatype_enum, *dims)
        if isinstance(value, Operand):
            return self._variable_key(value)

        if hasattr(value, "_spec"):  # One trace serves a sparse tensor with any number of values.
            spec = value._spec()
            self.specs.update(enumerate(spec._components(), len(self.tensors)))
            self.tensors += value._components()
            return spec
        if is_composite(value):
            return kind, value._signature(), self._key(value._components())
        if nest.is_nested(value):
            names = sorted(value) if hasattr(value, "keys") else range(len(value))
            return (kind, *((name, self._key(value[name])) for name in names))
        return kind, _identity_or_value(value)

    def _variable_key(self, variable: Any) -> Any:
        if self._places is None or (like := likeness(variable)) is None:
            return _Identity(variable)

        place = self._places.setdefault(id(variable), len(self.variables))
        if place == len(self.variables):
            self.variables.append(variable)
        return like, place

    def with_tensors(self, tensors: Sequence[Tensor], stand_ins: Sequence[Any] = ()) -> Any:
        """The arguments, with these in the places of the tensors and variables that are passed."""
        rest = iter(tensors)
        others = dict(zip(map(id, self.variables), stand_ins, strict=False))

        def replace(leaf: Any) -> Any:
            if is_composite(leaf):
                like = leaf._spec() if hasattr(leaf, "_spec") else leaf
                return like._with_components([next(rest) for _ in leaf._components()])
            return next(rest) if _is_passed(leaf) else others.get(id(leaf), leaf)

        return nest.map_structure(replace, self.values)

    def widen(self, shapes: Sequence[TensorShape]) -> None:
        """Have a trace take these shapes too, one for each tensor."""
        for i, (tensor, shape) in enumerate(zip(self.tensors, shapes, strict=True)):
            if not shape.is_subtype_of(tensor.shape):
                either = shape.most_specific_compatible_shape(tensor.shape)
                self.tensors[i] = TensorSpec(either, tensor.dtype)

    def by_identity(self) -> list[Any]:
        """The objects that the key holds by their identity."""
        places = self._places or ()
        others = (x for x in nest.flatten(self.values) if not _is_passed(x) and id(x) not in places)
        return [
            leaf.__self__ if _is_method(leaf) else leaf
            for leaf in others
            if _is_method(leaf) or isinstance(_identity_or_value(leaf), _Identity)
        ]


def _is_method(value: Any) -> bool:
    """A bound method is a new object at each use, and must not keep its instance alive here."""
    return isinstance(value, MethodType) or hasattr(type(value), "_is_bound_method")


def _is_passed(leaf: Any) -> bool:
    return is_composite(leaf) or isinstance(leaf, (Tensor, TensorSpec, *_ARRAYS))


def tensor_count(leaf: Any) -> int:
    """How many tensors a call passes for a leaf of its arguments."""
    return len(leaf._components()) if is_composite(leaf) else int(_is_passed(leaf))


class _Identity:
    """Compares as the identity of an object, which it keeps alive only if it must."""

    __slots__ = ("_get", "_id")

    def __init__(self, target: Any) -> None:
        self._id = id(target)
        try:
            self._get: Callable[[], Any] = weakref.ref(target)
        except TypeError:
            self._get = lambda: target

    def __hash__(self) -> int:
        return self._id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and self._get() is other._get()


def _identity_or_value(value: Any) -> Any:
    if _is_method(value):
        return _Identity(value.__self__), value.__func__

    hasher: Any = type(value).__hash__
    if isinstance(value, Operand) or hasher is object.__hash__:
        return _Identity(value)
    if hasher is None:
        raise TypeError(
            f"a {type(value).__name__} can change unseen, so it cannot choose a trace: pass a "
            "tuple, a dict, a frozenset or a dataclass with frozen=True"
        )
    return _typed(value)


def _typed(value: Any) -> Any:
    """A hashable value, with the types and the signs of zeros that its own equality overlooks."""
    if type(value) is float:
        return value.hex()  # NaN must equal itself, and -0.0 must not equal 0.0.
    if isinstance(value, tuple | frozenset):
        parts = [(type(part), _typed(part)) for part in value]
        return tuple(parts) if isinstance(value, tuple) else frozenset(parts)
    if hasattr(type(value), "__dataclass_fields__"):
        import dataclasses  # It is slow to import, so only programs that use it pay.

        names = [field.name for field in dataclasses.fields(value) if field.compare]
        return value, _typed(tuple(getattr(value, name) for name in names))
    return value


def conformed(value: Any, spec: TensorSpec) -> Tensor:
    """An argument as a tensor, which must fit the spec."""
    try:
        tensor = convert(value, spec.dtype)
    except (TypeError, ValueError) as error:
        raise TypeError(f"an argument does not fit {spec}: {error}") from None

    if not spec.is_compatible_with(tensor):
        raise TypeError(f"an argument must fit {spec}, but it is {TensorSpec.from_tensor(tensor)}")
    return tensor


def conformed_parts(values: Any, specs: Any) -> list[Any]:
    """One tensor for each spec. A nested list in the place of a spec is one value."""
    if isinstance(specs, TensorSpec):
        return [values if isinstance(values, TensorSpec) else conformed(values, specs)]
    if is_composite(specs):
        if not specs.is_compatible_with(values):
            raise TypeError(f"an argument must fit {specs}, but it is {values!r:.80}")
        return list(values._components())
    if not nest.is_nested(values) or len(values) != len(specs):
        raise TypeError(f"an argument must have the structure of {specs}")

    names: Sequence[Any] = sorted(specs) if hasattr(specs, "keys") else range(len(specs))
    return [part for name in names for part in conformed_parts(values[name], specs[name])]
