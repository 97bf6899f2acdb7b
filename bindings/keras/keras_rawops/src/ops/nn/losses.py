"""Cross-entropies, the encodings of their labels, and the signal-to-noise ratio."""

from __future__ import annotations

from typing import Any

from keras.src.backend import config

import highlevel as hl
from highlevel import Tensor

from ...tensors import as_dtype, convert_to_tensor
from ..arguments import as_length, axis_of, rank
from ..numpy import log10, moveaxis
from ..promotion import as_indices, floats, promoted
from .activations import logits_of


def one_hot(
    x: Any, num_classes: Any, axis: int = -1, dtype: Any = None, sparse: bool = False
) -> Tensor:
    """A 1 at each index along a new axis. An index out of range gives only zeros."""
    indices = as_indices(convert_to_tensor(x, sparse=sparse))
    axis = axis + rank(indices) + 1 if axis < -1 else axis
    return hl.one_hot(indices, as_length(num_classes), axis=axis, dtype=as_dtype(dtype))


def multi_hot(
    x: Any, num_classes: Any, axis: int = -1, dtype: Any = None, sparse: bool = False
) -> Tensor:
    """A 1 at every index that a vector holds, or each row of a matrix."""
    hot = one_hot(x, num_classes, axis, hl.bool, sparse)
    return hl.cast(hl.reduce_any(hot, 1 if rank(hot) > 2 else 0), as_dtype(dtype))


def _check_shapes(target: Tensor, output: Tensor) -> None:
    if not target.shape.is_compatible_with(output.shape):
        same = "shape" if target.shape.rank == output.shape.rank else "rank"
        raise ValueError(
            f"`target` and `output` must have the same {same}, but their shapes are "
            f"{target.shape} and {output.shape}"
        )


def _class_axis(output: Tensor, axis: int) -> int:
    if rank(output) == 0:
        raise ValueError("`output` must be at least rank 1, but it is a scalar")
    return axis_of(output, axis)


def _clipped(probabilities: Tensor) -> Tensor:
    return hl.clip_by_value(probabilities, config.epsilon(), 1 - config.epsilon())


def categorical_crossentropy(
    target: Any, output: Any, from_logits: bool = False, axis: int = -1
) -> Tensor:
    """The cross-entropy between distributions along an axis."""
    output = floats(output)
    target, axis = convert_to_tensor(target, output.dtype), _class_axis(output, axis)
    _check_shapes(target, output)

    logits = output if from_logits else logits_of(output, axis)
    if logits is None:
        logs = hl.math.log(_clipped(output / hl.reduce_sum(output, axis, keepdims=True)))
    else:
        logs = hl.nn.log_softmax(logits, axis)  # The fused op needs targets that sum to 1.
    return -hl.reduce_sum(target * logs, axis)


def sparse_categorical_crossentropy(
    target: Any, output: Any, from_logits: bool = False, axis: int = -1
) -> Tensor:
    """The cross-entropy between the indices of classes and distributions along an axis."""
    target, output = as_indices(target), floats(output)
    axis = _class_axis(output, axis)
    if rank(target) == rank(output) and target.shape[axis] in (1, None):
        target = hl.squeeze(target, [axis])

    logits = output if from_logits else logits_of(output, axis)
    logits = moveaxis(hl.math.log(_clipped(output)) if logits is None else logits, axis, -1)
    if not target.shape.is_compatible_with(logits.shape[:-1]):
        raise ValueError(
            "`target` and `output` must have the same shape up until the last dimension, but "
            f"theirs are {target.shape} and {logits.shape}"
        )
    return hl.nn.sparse_softmax_cross_entropy_with_logits(target, logits)


def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Tensor:
    """The cross-entropy between each pair of probabilities."""
    output = floats(output)
    target = convert_to_tensor(target, output.dtype)
    _check_shapes(target, output)

    logits = output if from_logits else logits_of(output, None)
    if logits is not None:
        return hl.nn.sigmoid_cross_entropy_with_logits(target, logits)

    chance = _clipped(output)
    return hl.negative(target * hl.math.log(chance) + (1 - target) * hl.math.log(1 - chance))


def psnr(x1: Any, x2: Any, max_val: Any) -> Tensor:
    """The peak signal-to-noise ratio, in decibels."""
    x, y = promoted(x1, x2, floating=True)
    if not x.shape.is_compatible_with(y.shape):
        raise ValueError(f"the shapes {x.shape} and {y.shape} must match")

    noise = hl.reduce_mean(hl.math.squared_difference(x, y))
    return 20 * log10(convert_to_tensor(max_val, x.dtype)) - 10 * log10(noise)
