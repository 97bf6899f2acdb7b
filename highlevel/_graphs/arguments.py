"""The arguments of a `function`: the tensors to pass, and the key that picks a trace."""

from __future__ import annotations

import dataclasses
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rawops import Tensor, TensorSpec
from rawops._runtime import (
    EagerTensor,
    Operand,
    convert,
    form_of,
)

from .. import nest
from .bodies import is_composite

_ARRAYS = (np.ndarray, np.generic)


class Arguments:
    """A call's arguments, as the tensors that are passed and a key for all the rest."""

    __slots__ = ("key", "tensors", "values")

    def __init__(self, values: Any) -> None:
        self.values = values
        self.tensors: list[Any] = []
        self.key = self._key(values)

    def _key(self, value: Any) -> Any:
        kind = type(value)
        if kind is EagerTensor:
            self.tensors.append(value)
            form = form_of(value._eager)
            return (form.dtype.as_datatype_enum, *form.dims)
        if kind is tuple or kind is list:
            return (kind, *map(self._key, value))
        if isinstance(value, _ARRAYS):
            return self._key(convert(value))
        if isinstance(value, Tensor | TensorSpec):
            self.tensors.append(value)
            dims = [Ellipsis] if value.shape.rank is None else value.shape
            return (value.dtype.as_datatype_enum, *dims)

        if is_composite(value):
            return kind, value._signature(), self._key(value._components())
        if nest.is_nested(value):
            names = sorted(value) if hasattr(value, "keys") else range(len(value))
            return (kind, *((name, self._key(value[name])) for name in names))
        return kind, _identity_or_value(value)

    def with_tensors(self, tensors: Sequence[Tensor]) -> Any:
        """The arguments, with these in the places of the tensors that are passed."""
        rest = iter(tensors)

        def replace(leaf: Any) -> Any:
            if is_composite(leaf):
                return leaf._with_components([next(rest) for _ in leaf._components()])
            return next(rest) if _is_passed(leaf) else leaf

        return nest.map_structure(replace, self.values)

    def by_identity(self) -> list[Any]:
        """The leaves that the key holds by their identity."""
        others = (leaf for leaf in nest.flatten(self.values) if not _is_passed(leaf))
        return [leaf for leaf in others if isinstance(_identity_or_value(leaf), _Identity)]


def _is_passed(leaf: Any) -> bool:
    return is_composite(leaf) or isinstance(leaf, (Tensor, TensorSpec, *_ARRAYS))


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
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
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
    if not nest.is_nested(values) or len(values) != len(specs):
        raise TypeError(f"an argument must have the structure of {specs}")

    names: Sequence[Any] = sorted(specs) if hasattr(specs, "keys") else range(len(specs))
    return [part for name in names for part in conformed_parts(values[name], specs[name])]
