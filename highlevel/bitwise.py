"""Operations on the bits of integers."""

from __future__ import annotations

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, operands

__all__ = ["bitwise_and", "bitwise_or", "bitwise_xor", "invert", "left_shift", "right_shift"]
__dir__ = __all__.copy


def bitwise_and(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits that are set in both x and y."""
    return rawops.bitwise_and(*operands(x, y), name=name)


def bitwise_or(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits that are set in x or y."""
    return rawops.bitwise_or(*operands(x, y), name=name)


def bitwise_xor(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits in which x and y differ."""
    return rawops.bitwise_xor(*operands(x, y), name=name)


def left_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits of x, moved up by y places. y is clipped to fit the dtype's width."""
    return rawops.left_shift(*operands(x, y), name=name)


def right_shift(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """The bits of x, moved down by y places, with its sign. y is clipped as in `left_shift`."""
    return rawops.right_shift(*operands(x, y), name=name)


def invert(x: TensorLike, name: str | None = None) -> Tensor:
    """x with every bit flipped."""
    return rawops.invert(x, name=name)
