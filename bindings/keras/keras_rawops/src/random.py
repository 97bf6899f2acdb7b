"""The functions behind `keras.random`. Each draws from a seed that Keras keeps in a variable."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from keras.src.random.seed_generator import (  # noqa: F401
    SeedGenerator,
    draw_seed,
    make_default_seed,
)

import highlevel as hl
from highlevel import DType, Tensor

from .ops.arguments import as_length, as_shape, length
from .ops.promotion import floats, operand, widened
from .tensors import as_dtype, convert_to_tensor


def seed_dtype() -> str:
    """The dtype of a seed's two numbers."""
    return "int64"


def _parameter(value: Any, dtype: DType) -> Any:
    """A Python number stays one, so that scaling by 1 or adding 0 builds no op."""
    return value if type(value) in (int, float) else convert_to_tensor(value, dtype)


def _drawn(op: Callable[..., Tensor], shape: Any, a: Any, b: Any, dtype: Any, seed: Any) -> Tensor:
    dtype = as_dtype(dtype)
    return op(as_shape(shape), draw_seed(seed), _parameter(a, dtype), _parameter(b, dtype), dtype)


def normal(
    shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: Any = None
) -> Tensor:
    """Numbers from a normal distribution."""
    return _drawn(hl.random.stateless_normal, shape, mean, stddev, dtype, seed)


def truncated_normal(
    shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: Any = None
) -> Tensor:
    """Normal numbers within twice `stddev` of the mean."""
    return _drawn(hl.random.stateless_truncated_normal, shape, mean, stddev, dtype, seed)


def uniform(
    shape: Any, minval: Any = 0.0, maxval: Any = 1.0, dtype: Any = None, seed: Any = None
) -> Tensor:
    """Numbers drawn evenly from `[minval, maxval)`."""
    return _drawn(hl.random.stateless_uniform, shape, minval, maxval, dtype, seed)


def randint(shape: Any, minval: Any, maxval: Any, dtype: Any = "int32", seed: Any = None) -> Tensor:
    """Integers drawn evenly from `[minval, maxval)`."""
    wide = hl.int32 if as_dtype(dtype) is hl.int32 else hl.int64
    least, limit = convert_to_tensor(minval, wide), convert_to_tensor(maxval, wide)
    return hl.cast(uniform(shape, least, limit, wide, seed), as_dtype(dtype))


def categorical(logits: Any, num_samples: Any, dtype: Any = "int32", seed: Any = None) -> Tensor:
    """For each row of logits, classes drawn with the probabilities of its softmax."""
    rows = widened(floats(logits))
    classes = hl.random.stateless_categorical(rows, as_length(num_samples), draw_seed(seed))
    return hl.cast(classes, as_dtype(dtype))


def dropout(inputs: Any, rate: Any, noise_shape: Any = None, seed: Any = None) -> Tensor:
    """Zero each element with the probability `rate`, and divide the others by 1 - rate."""
    x = floats(inputs)
    if not isinstance(rate, int | float):
        rate = convert_to_tensor(rate, hl.float32)
        scaled = hl.math.divide_no_nan(x, hl.cast(1 - rate, x.dtype))
    elif not 0 <= rate <= 1:
        raise ValueError(f"rate must be in [0, 1], but it is {rate}")
    elif rate in (0, 1):
        return hl.zeros_like(x) if rate else x
    else:
        scaled = x * (1 / (1 - rate))

    if noise_shape is None:
        dims = hl.shape(x)
    else:
        axes = enumerate(noise_shape, -len(noise_shape))
        dims = as_shape([length(x, axis) if count is None else count for axis, count in axes])
    return hl.where(hl.random.stateless_uniform(dims, draw_seed(seed)) >= rate, scaled, 0)


def shuffle(x: Any, axis: int = 0, seed: Any = None) -> Tensor:
    """The slices along an axis, in a random order."""
    x = operand(x)
    keys = hl.random.stateless_uniform([length(x, axis)], draw_seed(seed))
    return hl.gather(x, hl.argsort(keys), axis=axis)


def _spread(value: Any, shape: Any) -> Tensor:
    return hl.broadcast_to(convert_to_tensor(value, hl.float64), as_shape(shape))


def _gamma(alpha: Tensor, seed: Tensor) -> Tensor:
    """One float64 draw for each alpha, by the method of Marsaglia and Tsang."""
    dims, fixed = hl.shape(alpha), hl.stop_gradient(alpha)
    d = fixed + 2 / 3  # The method needs at least 1, so this draws for alpha + 1.

    def attempt(seed: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        seed, first, second = hl.unstack(hl.random.split(seed, 3))
        x = hl.random.stateless_normal(dims, first, dtype=hl.float64)
        u = hl.random.stateless_uniform(dims, second, dtype=hl.float64)
        v = (1 + x * hl.math.rsqrt(9 * d)) ** 3
        accepted = (v > 0) & ~(hl.math.log(u) >= x * x / 2 + d * (1 - v + hl.math.log(v)))
        return seed, hl.ensure_shape(hl.where((values < 0) & accepted, d * v, values), alpha.shape)

    # An alpha that is not positive gives NaN, and so is not tried at all.
    pending = hl.where(fixed > 0, -hl.ones_like(fixed), float("nan"))
    seed, values = hl.while_loop(lambda _, x: hl.reduce_any(x < 0), attempt, (seed, pending))
    values *= hl.random.stateless_uniform(dims, seed, dtype=hl.float64) ** (1 / fixed)
    values = hl.stop_gradient(hl.maximum(values, 1e-300))

    # For the gradient, a draw moves with alpha so as to keep its quantile. This adds a zero.
    quantile = hl.raw_ops.Igamma(a=alpha, x=values)
    density = hl.exp((fixed - 1) * hl.math.log(values) - values - hl.math.lgamma(fixed))
    return values - hl.math.divide_no_nan(quantile - hl.stop_gradient(quantile), density)


def gamma(shape: Any, alpha: Any, dtype: Any = None, seed: Any = None) -> Tensor:
    """Numbers from a gamma distribution."""
    return hl.cast(_gamma(_spread(alpha, shape), draw_seed(seed)), as_dtype(dtype))


def beta(shape: Any, alpha: Any, beta: Any, dtype: Any = None, seed: Any = None) -> Tensor:
    """Numbers from a beta distribution."""
    both = hl.stack([_spread(alpha, shape), _spread(beta, shape)])
    x, y = hl.unstack(_gamma(both, draw_seed(seed)))
    return hl.cast(x / (x + y), as_dtype(dtype))


def binomial(
    shape: Any, counts: Any, probabilities: Any, dtype: Any = None, seed: Any = None
) -> Tensor:
    """Numbers of successes in `counts` trials, found by bisecting the distribution function."""
    trials, chance = hl.floor(_spread(counts, shape)), _spread(probabilities, shape)
    quantile = hl.random.stateless_uniform(hl.shape(trials), draw_seed(seed), dtype=hl.float64)

    def halve(low: Tensor, high: Tensor) -> tuple[Tensor, Tensor]:
        middle = hl.floor((low + high) / 2)
        at_most = hl.raw_ops.Betainc(a=trials - middle, b=middle + 1, x=1 - chance)
        is_enough = (at_most > quantile) | (low >= high)
        return hl.where(is_enough, low, middle + 1), hl.where(is_enough, middle, high)

    start = (hl.zeros_like(trials), hl.stop_gradient(trials))
    found, _ = hl.while_loop(lambda low, high: hl.reduce_any(low < high), halve, start)
    return hl.cast(hl.stop_gradient(found), as_dtype(dtype))
