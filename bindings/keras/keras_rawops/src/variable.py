"""Keras's variable, which keeps its value in one of ours."""

from __future__ import annotations

from typing import Any

from keras.src.backend.common import KerasVariable, in_stateless_scope

import highlevel as hl

from .tensors import as_dtype, convert_to_tensor


class Variable(KerasVariable):
    """A Keras variable. Its `value` is a `highlevel.Variable`, for which it stands everywhere."""

    _value: Any

    __hash__ = object.__hash__

    # NumPy then leaves `array * variable` to the reflected operators, which a tape can follow.
    __array_priority__ = 100
    _initializer: Any

    def __init__(
        self, initializer: Any, shape: Any = None, dtype: Any = None, *args: Any, **kwargs: Any
    ) -> None:
        # Keras counts steps in an "int", which has 64 bits in TensorFlow's checkpoints and ours.
        is_counter = isinstance(dtype, str) and dtype == "int"
        super().__init__(initializer, shape, "int64" if is_counter else dtype, *args, **kwargs)

    def _initialize(self, value: Any) -> None:
        self._value = hl.Variable(
            value, self.trainable, dtype=as_dtype(self._dtype), shape=self._shape, name=self.path
        )

    def _initialize_with_initializer(self, initializer: Any) -> None:
        dtype = self._dtype
        self._initialize(lambda: convert_to_tensor(initializer(self._shape, dtype=dtype), dtype))

    def _deferred_initialize(self) -> None:
        self._as_variable()

    def _direct_assign(self, value: Any) -> None:
        self._value.assign(value)

    def _convert_to_tensor(self, value: Any, dtype: Any = None) -> hl.Tensor:
        return convert_to_tensor(value, dtype)

    def _as_dense_tensor(self) -> hl.Tensor:
        """What our ops get."""
        return convert_to_tensor(self)

    def _as_variable(self) -> Any:
        """What our tapes, optimizers, checkpoints and stores get."""
        if self._value is None:  # Keras puts off those that are made while it infers shapes.
            self._initialize_with_initializer(self._initializer)
            self._initializer = None
        return self._value

    def assign_add(self, value: Any) -> Any:
        """Add to the variable, atomically."""
        if (delta := self._delta(value)) is None:
            return super().assign_add(value)
        return self._value.assign_add(delta)

    def assign_sub(self, value: Any) -> Any:
        """Subtract from the variable, atomically."""
        if (delta := self._delta(value)) is None:
            return super().assign_sub(value)
        return self._value.assign_sub(delta)

    def _delta(self, value: Any) -> hl.Tensor | None:
        """An update's operand, or None if Keras has to note the update instead."""
        if in_stateless_scope():
            return None
        delta = convert_to_tensor(value, self._dtype)
        return delta if delta.shape == self.shape else hl.broadcast_to(delta, self._shape)

    @property
    def shape(self) -> hl.TensorShape:
        """The shape."""
        return hl.TensorShape(self._shape)

    @property
    def handle(self) -> hl.Tensor:
        """The resource handle, which raw ops take."""
        return self._as_variable().handle  # type: ignore[no-any-return]

    @property
    def trainable(self) -> bool:
        """Whether `fit` trains the variable."""
        return self._trainable

    @trainable.setter
    def trainable(self, value: bool) -> None:
        self._trainable = bool(value)
        if value and self._value is not None:
            self._value._trainable = True  # As in TensorFlow, tapes still watch a frozen one.

    def numpy(self) -> Any:
        """A copy of the value, as a NumPy array or scalar."""
        return self.value.numpy()
