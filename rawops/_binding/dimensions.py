"""Dimensions as TensorFlow 1 has them: objects with a `value`, which may be None."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any


def as_size(value: Any) -> int | None:
    """A dimension as a plain integer, or None if it is unknown."""
    if isinstance(value, Dimension):
        return value.value
    if value is None:
        return None

    try:
        size = operator.index(value)
    except TypeError as error:
        raise TypeError(f"a dimension must be an integer or None, but it is {value!r}") from error
    if not 0 <= size < 2**63:
        raise ValueError(f"a dimension must be from 0 to 2**63 - 1, but it is {size}")
    return size


class Dimension:
    """One item of `TensorShape.dims`. A known one is an `int` too."""

    def __new__(cls, value: Any) -> Dimension:
        size = as_size(value)
        return object.__new__(_Unknown) if size is None else int.__new__(_Known, size)

    @property
    def value(self) -> int | None:
        """The size, or None if it is unknown."""
        return int(self) if isinstance(self, int) else None

    def is_compatible_with(self, other: Any) -> bool:
        """Whether the two could be one size."""
        return len({self.value, as_size(other)} - {None}) <= 1

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raise ValueError if the two are different sizes."""
        if not self.is_compatible_with(other):
            raise ValueError(f"the dimensions {self} and {other} are incompatible")

    def merge_with(self, other: Any) -> Dimension:
        """What the two know together. They must be compatible."""
        self.assert_is_compatible_with(other)
        return Dimension(other if self.value is None else self)

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Dimension, (self.value,)


class _Known(Dimension, int):
    pass


class _Unknown(Dimension):
    """A comparison with it is None, which is false. Only to None itself is it equal."""

    def __eq__(self, other: object) -> Any:
        return True if other is None else None

    def __ne__(self, other: object) -> Any:
        return None

    __lt__ = __le__ = __gt__ = __ge__ = __ne__

    def __hash__(self) -> int:
        return hash(None)

    def __bool__(self) -> bool:
        return False

    def __index__(self) -> int:
        raise TypeError("this dimension is unknown until the graph runs: use `shape(x)` for it")


def _arithmetic(name: str) -> Callable[[Dimension, Any], Any]:
    of_integers = getattr(int, name)

    def method(self: Dimension, other: Any) -> Any:
        if not isinstance(other, Dimension | int):
            return NotImplemented
        if isinstance(self, _Unknown) or isinstance(other, _Unknown):
            return Dimension(None)

        result = of_integers(self, other)
        return Dimension(result) if 0 <= result < 2**63 else result

    return method


for _name in ("add", "sub", "mul", "floordiv", "mod"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(Dimension, _method, _arithmetic(_method))
