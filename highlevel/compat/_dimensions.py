"""Reading a shape in a way that works whether or not its items are `Dimension`s."""

from __future__ import annotations

from typing import Any

from rawops import TensorShape
from rawops._runtime.tensors import Dimension


def dimension_value(dimension: Any) -> Any:
    """An item of a shape as an integer or None."""
    return dimension.value if isinstance(dimension, Dimension) else dimension


def dimension_at_index(shape: TensorShape, index: int) -> Dimension:
    """An item of a shape as a `Dimension`."""
    return Dimension(shape[index])
