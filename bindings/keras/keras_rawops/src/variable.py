"""Keras's variable, which keeps its value in one of ours."""

from __future__ import annotations

from typing import Any

from keras.src.backend.common import KerasVariable

import highlevel as hl

from .tensors import convert_to_tensor


class Variable(KerasVariable):
    """A Keras variable. Its `value` is a `highlevel.Variable`."""

    def _initialize(self, value: Any) -> None:
        self._value = hl.Variable(value, self.trainable, dtype=self._dtype, name=self.name)

    def _initialize_with_initializer(self, initializer: Any) -> None:
        self._initialize(lambda: convert_to_tensor(initializer(self._shape, dtype=self._dtype)))

    def _direct_assign(self, value: Any) -> None:
        self._value.assign(value)

    def _convert_to_tensor(self, value: Any, dtype: Any = None) -> hl.Tensor:
        return convert_to_tensor(value, dtype)

    def _as_dense_tensor(self) -> hl.Tensor:
        """What our ops get."""
        return convert_to_tensor(self)
