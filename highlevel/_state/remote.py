"""What the rest of the package knows of a table whose rows are in other processes."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any

from rawops import DType, Tensor, TensorShape
from rawops._runtime import TensorLike


class RemoteTable:
    """The base of `distribute.ShardedVariable`. Gathers, tapes and optimizers hand work to it."""

    name: str
    shape: TensorShape
    dtype: DType
    trainable: bool

    @abc.abstractmethod
    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """The rows that `indices` pick."""

    @abc.abstractmethod
    def _new_slot(self, name: str, fill: float, others: Sequence[Any]) -> Any:
        """A table whose rows are kept beside these, and which is none of `others`."""

    @abc.abstractmethod
    def _step(self, optimizer: Any, gradient: Any, rate: Tensor) -> None:
        """Have an optimizer take its step where the rows are."""
