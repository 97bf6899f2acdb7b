"""What the rest of the package knows of a table that is only ever read and trained by rows."""

from __future__ import annotations

import abc
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from rawops import DType, Tensor, TensorShape
from rawops._runtime import TensorLike


class RowTable:
    """The base of keyed and sharded variables. Gathers, tapes and optimizers hand work to it."""

    name: str
    shape: TensorShape
    dtype: DType
    trainable: bool

    @abc.abstractmethod
    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """The rows that `indices` pick."""

    def _new_slot(self, name: str, fill: float, others: Sequence[Any]) -> Any:
        """A table whose rows are kept beside these, and which is none of `others`."""
        raise ValueError(f"{self.name!r} is a slot, which cannot be trained")

    def _step(self, optimizer: Any, gradient: Any, rate: Tensor) -> Any:
        """Have an optimizer take its step where the rows are. In a graph, give the op."""
        raise ValueError(f"{self.name!r} is a slot, which cannot be trained")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NoReturn:
        raise TypeError(
            f"{self.name!r} does not become a tensor or an array: use `sparse_read` for some rows, "
            "or `items` for all"
        )


def substituted(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy of nested lists, tuples and dicts, with every other item and key replaced."""
    if type(value) is dict:
        return {replace(key): substituted(item, replace) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(substituted(item, replace) for item in value)
    return replace(value)
