"""`Variable` with TensorFlow's signature and its few different members."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import highlevel
from highlevel._graphs.graph import scoped_name
from highlevel._unsupported import refuse
from rawops import Tensor
from rawops._runtime import DTypeLike, ShapeLike, TensorLike


class Variable(highlevel.Variable):
    """`highlevel.Variable`, but the name ends in ":0" and `value()` is a method."""

    __module__ = "highlevel.compat.v2"  # An old pickle loads this class without that module.

    def __init__(
        self,
        initial_value: TensorLike = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: DTypeLike = None,
        import_scope: Any = None,
        constraint: Callable[[Tensor], Tensor] | None = None,
        synchronization: Any = None,
        aggregation: Any = None,
        shape: ShapeLike = None,
        *,
        collections: Sequence[str] | None = None,
    ) -> None:
        refuse(variable_def=variable_def, import_scope=import_scope)
        if initial_value is None:
            raise ValueError("initial_value must be given")

        super().__init__(
            initial_value,
            trainable,
            dtype=dtype,
            shape=shape,
            name=name,
            validate_shape=validate_shape,
            constraint=constraint,
            collections=collections,
        )

    def _take_name(self, name: str) -> None:
        self._name = scoped_name(name)

    @property
    def name(self) -> str:
        """The name, with ":0" at its end."""
        return self._name + ":0"

    def value(self) -> Tensor:
        """A snapshot of the value."""
        return self._as_tensor()
