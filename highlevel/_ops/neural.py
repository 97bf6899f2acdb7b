"""The parts of neural networks: activations, normalization, dropout and losses."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable

import rawops
from rawops import Tensor
from rawops._runtime import TensorLike, convert, operands

from .. import random
from ..dtypes import float16, float32
from .axes import as_rows, order_ending_with, permuted, restored
from .elementwise import cast
from .products import matmul
from .reducing import reduce_mean, reduce_sum

__all__ = ["batch_normalization", "bias_add", "dropout", "elu", "gelu", "l2_loss", "l2_normalize"]
__all__ += ["leaky_relu", "log_softmax", "moments", "relu", "relu6", "selu", "silu", "softmax"]
__all__ += ["sigmoid_cross_entropy_with_logits", "softmax_cross_entropy_with_logits", "softplus"]
__all__ += ["softsign", "sparse_softmax_cross_entropy_with_logits", "swish", "xw_plus_b"]
__all__ += ["weighted_cross_entropy_with_logits"]


def _floats(name: str, value: TensorLike) -> Tensor:
    tensor = convert(value)
    if not tensor.dtype.is_floating:
        raise ValueError(f"{name} must hold floats, but it is {tensor.dtype.name}: use `cast`")
    return tensor


def relu(features: TensorLike, name: str | None = None) -> Tensor:
    """max(features, 0)."""
    return rawops.relu(features, name=name)


def relu6(features: TensorLike, name: str | None = None) -> Tensor:
    """The features, limited to the range from 0 to 6."""
    return rawops.relu6(features, name=name)


def leaky_relu(features: TensorLike, alpha: TensorLike = 0.2, name: str | None = None) -> Tensor:
    """The features, times `alpha` where they are not positive. Integers become float32."""
    x = convert(features)
    x = cast(x, float32) if x.dtype.is_integer else x
    return rawops.leaky_relu(x, alpha=float(alpha), name=name)


def elu(features: TensorLike, name: str | None = None) -> Tensor:
    """exp(features) - 1 below 0, and the features elsewhere."""
    return rawops.elu(features, name=name)


def selu(features: TensorLike, name: str | None = None) -> Tensor:
    """`elu`, scaled on each side of 0 so that it keeps a mean of 0 and a variance of 1."""
    return rawops.selu(features, name=name)


def gelu(features: TensorLike, approximate: bool = False, name: str | None = None) -> Tensor:
    """The features times the normal distribution function of them, or its estimate by tanh."""
    x = _floats("features", features)
    if approximate:
        curve = rawops.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))
    else:
        curve = rawops.erf(x * math.sqrt(0.5))
    return rawops.mul(0.5 * x, 1 + curve, name=name)


def silu(features: TensorLike, beta: TensorLike = 1.0) -> Tensor:
    """features * sigmoid(beta * features)."""
    x = convert(features)
    is_plain = isinstance(beta, int | float) and beta == 1
    return rawops.mul(x, rawops.sigmoid(x if is_plain else x * _like(x, beta)))


swish = silu


def _like(x: Tensor, value: TensorLike) -> Tensor:
    return cast(convert(value, x.dtype), x.dtype)


def softplus(features: TensorLike, name: str | None = None) -> Tensor:
    """log(1 + exp(features)), without overflow."""
    return rawops.softplus(features, name=name)


def softsign(features: TensorLike, name: str | None = None) -> Tensor:
    """features / (1 + abs(features))."""
    return rawops.softsign(features, name=name)


def log_sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """log(sigmoid(x)), without underflow."""
    return rawops.neg(rawops.softplus(rawops.neg(x)), name=name)


def _along(
    op: Callable[..., Tensor], logits: TensorLike, axis: TensorLike, name: str | None
) -> Tensor:
    x = convert(logits)
    order = order_ending_with(x, axis)
    return op(x, name=name) if order is None else restored(op(permuted(x, order)), order, name)


def softmax(logits: TensorLike, axis: TensorLike = None, name: str | None = None) -> Tensor:
    """exp(logits) divided by its sum along an axis, by default the last."""
    return _along(rawops.softmax, logits, axis, name)


def log_softmax(logits: TensorLike, axis: TensorLike = None, name: str | None = None) -> Tensor:
    """The logarithm of `softmax`, without underflow."""
    return _along(rawops.log_softmax, logits, axis, name)


def bias_add(
    value: TensorLike, bias: TensorLike, data_format: str | None = None, name: str | None = None
) -> Tensor:
    """Add a vector along the last axis, or along axis 1 if `data_format` starts with "NC"."""
    if data_format is None or (data_format.startswith("N") and data_format.endswith("C")):
        layout = "NHWC"
    elif data_format.startswith("NC"):
        layout = "NCHW"
    else:
        raise ValueError(f"data_format must be like 'N...C' or 'NC...', but it is {data_format!r}")
    return rawops.bias_add(*operands(value, bias), data_format=layout, name=name)


def xw_plus_b(
    x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None
) -> Tensor:
    """x @ weights + biases."""
    return bias_add(matmul(x, weights), biases, name=name or "xw_plus_b")


def _noise_shape(x: Tensor, noise_shape: TensorLike) -> TensorLike:
    if noise_shape is None:
        return rawops.shape(x)
    if not isinstance(noise_shape, list | tuple | rawops.TensorShape):
        return noise_shape

    axes = enumerate(noise_shape, -len(noise_shape))
    return [rawops.shape(x)[axis] if length is None else length for axis, length in axes]


def dropout(
    x: TensorLike,
    rate: TensorLike,
    noise_shape: TensorLike = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Zero each element with the probability `rate`, and divide the others by 1 - rate.

    The choices are made for `noise_shape`, in which None is x's own length, and broadcast.
    """
    x = _floats("x", x)
    if isinstance(rate, numbers.Real):
        rate = float(rate)
        if not 0 <= rate < 1:
            raise ValueError(f"rate must be in [0, 1), but it is {rate}")
        if rate == 0:
            return convert(x)
        scaled = x * (1 / (1 - rate))
    else:
        rate = convert(rate, x.dtype)
        if rate.dtype is not x.dtype or rate.shape.rank not in (0, None):
            raise ValueError(
                f"rate must be a {x.dtype.name} scalar, "
                f"but it is {rate.dtype.name} of shape {rate.shape}"
            )
        scaled = rawops.div_no_nan(x, 1 - rate)

    # The 16-bit floats have too few values in [0, 1) to meet a rate closely.
    noise = random.uniform(_noise_shape(x, noise_shape), seed=seed)
    return rawops.select_v2(noise >= _like(noise, rate), scaled, 0, name=name or "dropout")


def l2_loss(t: TensorLike, name: str | None = None) -> Tensor:
    """Half the sum of the squares."""
    return rawops.l2_loss(t, name=name)


def l2_normalize(
    x: TensorLike,
    axis: TensorLike = None,
    epsilon: TensorLike = 1e-12,
    name: str | None = None,
    dim: TensorLike = None,
) -> Tensor:
    """x over its length along axes, by default all. A length is at least sqrt(epsilon).

    `dim` is an older name for `axis`.
    """
    if axis is not None and dim is not None:
        raise ValueError("axis and dim are the same argument, so give only one")

    x = convert(x)
    squares = reduce_sum(rawops.square(x), axis if dim is None else dim, keepdims=True)
    return rawops.mul(x, rawops.rsqrt(rawops.maximum(*operands(squares, epsilon))), name=name)


def moments(
    x: TensorLike,
    axes: TensorLike,
    shift: TensorLike = None,
    keepdims: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The mean and the variance along axes. They are found in two passes, so need no `shift`."""
    x = convert(x)
    wide = cast(x, float32) if x.dtype is float16 else x
    prefix = name or "moments"

    mean = reduce_mean(wide, axes, keepdims=True, name=f"{prefix}/mean")
    squares = rawops.squared_difference(wide, mean)
    variance = reduce_mean(squares, axes, keepdims, name=f"{prefix}/variance")
    if not keepdims:
        mean = reduce_sum(mean, axes)  # Drops the axes of length 1, whatever the rank.
    return cast(mean, x.dtype), cast(variance, x.dtype)


def batch_normalization(
    x: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    offset: TensorLike,
    scale: TensorLike,
    variance_epsilon: TensorLike,
    name: str | None = None,
) -> Tensor:
    """(x - mean) / sqrt(variance + variance_epsilon) * scale + offset.

    `scale` and `offset` may be None. The statistics may have a wider dtype than x.
    """
    x = convert(x)
    factor = rawops.rsqrt(convert(variance, x.dtype) + variance_epsilon)
    if scale is not None:
        factor = factor * scale

    shift = -(factor * mean)
    if offset is not None:
        shift = shift + offset
    return rawops.add_v2(x * cast(factor, x.dtype), cast(shift, x.dtype), name=name)


def _binary_terms(labels: TensorLike, logits: TensorLike) -> tuple[Tensor, Tensor]:
    """The losses of the positive and of the negative class, each times its probability."""
    if labels is None or logits is None:
        raise ValueError("both labels and logits are needed, but one is None")

    logits, labels = operands(logits, labels)
    if not labels.shape.is_compatible_with(logits.shape):
        raise ValueError(
            f"labels must have the shape of logits, {logits.shape}, but it has {labels.shape}"
        )
    return labels * rawops.softplus(-logits), (1 - labels) * rawops.softplus(logits)


def sigmoid_cross_entropy_with_logits(
    labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    """Each element's cross-entropy between the probabilities `labels` and `sigmoid(logits)`."""
    return rawops.add_v2(*_binary_terms(labels, logits), name=name or "logistic_loss")


def weighted_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, pos_weight: TensorLike, name: str | None = None
) -> Tensor:
    """`sigmoid_cross_entropy_with_logits`, with the positive class's part times `pos_weight`."""
    positive, negative = _binary_terms(labels, logits)
    return rawops.add_v2(positive * pos_weight, negative, name=name or "logistic_loss")


def softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, axis: TensorLike = -1, name: str | None = None
) -> Tensor:
    """The cross-entropy between `labels` and `softmax(logits)`, both along an axis.

    The gradient assumes that the labels sum to 1. It flows into them too.
    """
    logits = convert(logits)
    order = order_ending_with(logits, axis)
    logits, labels = permuted(logits, order), permuted(_like(logits, labels), order)

    op = rawops.softmax_cross_entropy_with_logits
    if logits.shape.rank == 2:
        losses: Tensor = op(logits, as_rows(labels), name=name).loss
        return losses

    losses = op(as_rows(logits), as_rows(labels)).loss
    return rawops.reshape(losses, rawops.shape(logits)[:-1], name=name)


def sparse_softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, name: str | None = None
) -> Tensor:
    """The negated `log_softmax(logits)` at the class that each label picks along the last axis."""
    labels, logits = convert(labels), convert(logits)
    shape = logits.shape
    if shape.rank == 0 or not labels.shape.is_compatible_with(shape[:-1]):
        raise ValueError(
            f"labels must have the shape of logits, {shape}, without its last axis, "
            f"but it has {labels.shape}"
        )

    op = rawops.sparse_softmax_cross_entropy_with_logits
    if shape.rank == 2:
        losses: Tensor = op(logits, labels, name=name).loss
        return losses

    losses = op(as_rows(logits), rawops.reshape(labels, [-1])).loss
    return rawops.reshape(losses, rawops.shape(labels), name=name)
