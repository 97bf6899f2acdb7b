"""Activations."""

from __future__ import annotations

from typing import Any

from keras.src.backend.common.tensor_attributes import get_tensor_attr, set_tensor_attr

import highlevel as hl
from highlevel import Tensor

from ...tensors import convert_to_tensor
from ..arguments import along, axes_of, axis_of, length, listed
from ..numpy import clip, on_floats, split, where
from ..promotion import floats, numbers, operand


def _hard_sigmoid(x: Tensor) -> Tensor:
    return hl.nn.relu6(x + 3) / 6


def _sparse_plus(x: Tensor) -> Tensor:
    return hl.where(x < 1, hl.square(hl.nn.relu(x + 1)) / 4, x)


tanh = on_floats(hl.tanh)
selu = on_floats(hl.nn.selu)
silu = on_floats(hl.nn.silu)
softplus = on_floats(hl.nn.softplus)
softsign = on_floats(hl.nn.softsign)
log_sigmoid = on_floats(hl.math.log_sigmoid)
hard_sigmoid = on_floats(_hard_sigmoid)
hard_silu = on_floats(lambda x: x * _hard_sigmoid(x))
tanh_shrink = on_floats(lambda x: x - hl.tanh(x))
sparse_plus = on_floats(_sparse_plus)
sparse_sigmoid = on_floats(lambda x: hl.clip_by_value((x + 1) / 2, 0, 1))


def relu(x: Any) -> Tensor:
    """max(x, 0)."""
    return hl.nn.relu(numbers(operand(x)))


def relu6(x: Any) -> Tensor:
    """x, limited to the range from 0 to 6."""
    return hl.nn.relu6(numbers(operand(x)))


def hard_tanh(x: Any) -> Tensor:
    """x, limited to the range from -1 to 1."""
    return clip(x, -1, 1)


def leaky_relu(x: Any, negative_slope: Any = 0.2) -> Tensor:
    """x, times a slope where it is negative."""
    x = floats(x)
    if isinstance(negative_slope, int | float):
        return hl.nn.leaky_relu(x, negative_slope)
    return hl.where(x > 0, x, x * convert_to_tensor(negative_slope, x.dtype))


def elu(x: Any, alpha: Any = 1.0) -> Tensor:
    """`alpha * (exp(x) - 1)` below 0, and x elsewhere."""
    y = hl.nn.elu(floats(x))
    if isinstance(alpha, int | float) and alpha == 1:
        return y
    return hl.where(y > 0, y, y * convert_to_tensor(alpha, y.dtype))


def celu(x: Any, alpha: Any = 1.0) -> Tensor:
    """`alpha * (exp(x / alpha) - 1)` below 0, and x elsewhere."""
    x = floats(x)
    alpha = convert_to_tensor(alpha, x.dtype)
    return hl.where(x > 0, x, alpha * hl.math.expm1(hl.minimum(x, 0) / alpha))


def gelu(x: Any, approximate: bool = True) -> Tensor:
    """x times the normal distribution function of it, or its estimate by tanh."""
    return hl.nn.gelu(floats(x), approximate)


def glu(x: Any, axis: int = -1) -> Tensor:
    """The first half of an axis, times the sigmoid of the second."""
    x = floats(x)
    if (x.shape[axis_of(x, axis)] or 0) % 2:
        raise ValueError(f"axis size must be divisible by 2, but axis {axis} of {x.shape} is not")

    values, gates = split(x, 2, axis)
    return values * hl.sigmoid(gates)


def soft_shrink(x: Any, threshold: Any = 0.5) -> Tensor:
    """x, moved toward 0 by up to `threshold`."""
    x = floats(x)
    return x - clip(x, -threshold, threshold)  # type: ignore[no-any-return]


def hard_shrink(x: Any, threshold: Any = 0.5) -> Tensor:
    """x, but 0 where it is within `threshold` of that."""
    x = floats(x)
    return hl.where(hl.abs(x) > threshold, x, 0)


def threshold(x: Any, threshold: Any, default_value: Any) -> Any:
    """x above the threshold, and a default elsewhere."""
    return where(floats(x) > threshold, x, default_value)


def _remembering(result: Tensor, logits: Tensor, axis: int | None) -> Tensor:
    set_tensor_attr(result, "_rawops_logits", (logits, axis))
    return result


def logits_of(probabilities: Tensor, axis: int | None) -> Tensor | None:
    """What `softmax` along an axis made them from, or with no axis `sigmoid`, if it did.

    A cross-entropy is both faster and more accurate from those.
    """
    logits, used = get_tensor_attr(probabilities, "_rawops_logits") or (None, None)
    return logits if used == axis else None


def sigmoid(x: Any) -> Tensor:
    """1 / (1 + exp(-x))."""
    x = floats(x)
    return _remembering(hl.sigmoid(x), x, None)


def _is_one_axis(axis: Any) -> bool:
    return axis is not None and len(listed(axis)) == 1


def _log_softmax_jointly(x: Tensor, axis: Any) -> Tensor:
    return x - hl.reduce_logsumexp(x, axes_of(x, axis), keepdims=True)


def softmax(x: Any, axis: Any = -1) -> Tensor:
    """exp(x), divided by its sum along axes. None stands for all."""
    x = floats(x)
    if not _is_one_axis(axis):
        return hl.exp(_log_softmax_jointly(x, axis))

    (axis,) = axes_of(x, axis)
    return _remembering(hl.nn.softmax(x, axis), x, axis)


def log_softmax(x: Any, axis: Any = -1) -> Tensor:
    """The logarithm of `softmax`."""
    x = floats(x)
    if not _is_one_axis(axis):
        return _log_softmax_jointly(x, axis)
    return hl.nn.log_softmax(x, axes_of(x, axis)[0])


def sparsemax(x: Any, axis: int = -1) -> Tensor:
    """The probabilities that are nearest to x along an axis."""
    x = floats(x)
    counts = along(hl.cast(hl.range(length(x, axis)) + 1, x.dtype), x, axis)

    # Each count of leading values proposes a cut that makes them sum to 1. The highest holds.
    cuts = (hl.cumsum(hl.sort(x, axis, "DESCENDING"), axis) - 1) / counts
    return hl.nn.relu(x - hl.reduce_max(cuts, axis, keepdims=True))
