"""TensorFlow 2's `TensorArray`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import rawops
from rawops import Tensor, errors
from rawops._runtime import TensorLike

from .._graphs.tensor_array import PlainArray


class TensorArray(PlainArray):
    """A list of tensors of one dtype, in which an index can be written again.

    In a graph it is a value, and a read clears nothing. In eager mode it changes in place, and an
    item that `read` has cleared counts as zeros until it is written again.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cleared: set[int] = set()

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        """One item. One that was never written is zeros."""
        item = super().read(index, name)
        if not self._clears or not self._is_eager(item):
            return item

        position = int(index)
        if position in self._cleared:
            raise errors.InvalidArgumentError(
                f"index {position} of the TensorArray was cleared by an earlier read: "
                "to read it again, make the array with clear_after_read=False"
            )

        self._cleared.add(position)
        self._flow = rawops.tensor_list_set_item(self._flow, position, rawops.zeros_like(item))
        return item

    def _writable(self, indices: Tensor) -> Tensor:
        if self._cleared and self._is_eager(indices):
            self._cleared.difference_update(indices.numpy().flat)
        return self.flow

    def _replacement(self, flow: Tensor) -> Tensor:
        if self._is_eager(flow):
            self._cleared.clear()
        return flow

    def _learns_from_unstack(self, value: Tensor) -> bool:
        return not self._is_eager(value)

    def _successor(self, flow: Tensor) -> TensorArray:
        if not self._is_eager(flow):
            return self._copy(flow)

        # Another object over the same state, so that dropping it can still be noticed.
        alias = object.__new__(type(self))
        alias.__dict__ = self.__dict__
        alias._flow = flow
        return alias

    def _with_components(self, tensors: Sequence[Tensor]) -> TensorArray:
        if tensors[0] is self._flow and self._is_eager():
            return self

        array = self._copy(tensors[0])
        array._cleared = set()
        return array
