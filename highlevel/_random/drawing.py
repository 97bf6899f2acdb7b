"""Uniform and normal numbers: from a seeded stream, or from nothing but two seeds."""

from __future__ import annotations

import enum
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import rawops
from rawops import DType, Tensor, as_dtype, convert_to_tensor
from rawops._runtime import DTypeLike, TensorLike, dtypes

from .._graphs.context import ExecutionContext, eager_context

__all__ = ["normal", "set_seed", "shuffle", "truncated_normal", "uniform"]
__all__ += ["stateless_normal", "stateless_truncated_normal", "stateless_uniform"]
__all__ += ["Algorithm", "fold_in", "split"]

# Users' seeds are reduced below this, and so never meet the ones that a context picks.
_SEED_LIMIT = 2**31 - 1


def set_seed(seed: int | None) -> None:
    """Set the global seed, or in a graph that graph's. In eager mode every stream starts again."""
    context = ExecutionContext.current()
    context.seed = None if seed is None else operator.index(seed)
    if context is eager_context:
        context._random_ops = 0
        rawops.reset_random_streams()


def stream_attrs(seed: int | None) -> dict[str, Any]:
    """The attrs that name an op's stream. They are both 0 only if there is no seed at all."""
    context = ExecutionContext.current()
    if context.seed is None and seed is None:
        return {}

    first = _SEED_LIMIT if context.seed is None else context.seed % _SEED_LIMIT
    if seed is None:
        # Eager ops run in order, so they can take turns at one stream.
        number = 0 if context is eager_context else context._number_random_op()
        return {"seed": first, "seed2": _SEED_LIMIT + 1 + number}

    second = operator.index(seed) % _SEED_LIMIT
    return {"seed": first, "seed2": second if first or second else _SEED_LIMIT}


def _is_number(value: TensorLike, number: int) -> bool:
    return type(value) in (int, float) and value == number


def scaled(
    draw: Callable[..., Tensor],
    dtype: DType,
    scale: TensorLike,
    offset: TensorLike,
    name: str,
) -> Tensor:
    """`draw() * scale + offset`, without the steps that change nothing. The last one is named."""
    scales, shifts = not _is_number(scale, 1), not _is_number(offset, 0)

    values = draw(dtype=dtype, name=None if scales or shifts else name)
    if scales:
        values = rawops.mul(values, convert_to_tensor(scale, dtype), name=None if shifts else name)
    if shifts:
        values = rawops.add_v2(values, convert_to_tensor(offset, dtype), name=name)
    return values


def between(
    floats: Callable[..., Tensor],
    integers: Callable[..., Tensor],
    minval: TensorLike,
    maxval: TensorLike,
    dtype: DType,
    name: str,
) -> Tensor:
    """Uniform numbers between bounds, from whichever of two ops suits the dtype."""
    if not dtype.is_floating and dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"dtype must be a float, int32 or int64, but it is {dtype.name}")
    if maxval is None and dtype.is_integer:
        raise ValueError(f"maxval is needed for random numbers of dtype {dtype.name}")

    maxval = 1 if maxval is None else maxval
    if dtype.is_floating and _is_number(minval, 0):
        return scaled(floats, dtype, maxval, 0, name)

    least, limit = convert_to_tensor(minval, dtype), convert_to_tensor(maxval, dtype)
    if dtype.is_integer:
        return integers(least, limit, name=name)
    return scaled(floats, dtype, limit - least, least, name)


def uniform(
    shape: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike = None,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Numbers drawn evenly from `[minval, maxval)`. For floats, `maxval` is 1 by default."""
    floats = partial(rawops.random_uniform, shape, **(seeds := stream_attrs(seed)))
    integers = partial(rawops.random_uniform_int, shape, **seeds)
    return between(floats, integers, minval, maxval, as_dtype(dtype), name or "random_uniform")


def normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Numbers from a normal distribution."""
    draw = partial(rawops.random_standard_normal, shape, **stream_attrs(seed))
    return scaled(draw, as_dtype(dtype), stddev, mean, name or "random_normal")


def truncated_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Normal numbers, drawn again where they are more than twice `stddev` from the mean."""
    draw = partial(rawops.truncated_normal, shape, **stream_attrs(seed))
    return scaled(draw, as_dtype(dtype), stddev, mean, name or "truncated_normal")


def shuffle(value: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    """The slices along the first axis, in a random order."""
    return rawops.random_shuffle(value, **stream_attrs(seed), name=name)


class Algorithm(enum.Enum):
    """TensorFlow's generators of bits. Only Philox is here, and is what `AUTO_SELECT` picks."""

    PHILOX = 1
    THREEFRY = 2
    AUTO_SELECT = 3


def check_algorithm(alg: Any) -> None:
    """Refuse all but Philox, whether by name, by number or as an `Algorithm`."""
    if isinstance(alg, str):
        alg = Algorithm.__members__.get(alg.upper(), alg)
    if alg is not None and not isinstance(alg, str | Algorithm):
        alg = operator.index(alg)
    if alg not in (None, 1, 3, Algorithm.PHILOX, Algorithm.AUTO_SELECT):
        raise NotImplementedError(f"alg must be 'philox' or 'auto_select', but it is {alg!r}")


def stateless_uniform(
    shape: TensorLike,
    seed: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike = None,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
    alg: str = "auto_select",
) -> Tensor:
    """As `uniform`, but the result depends on nothing but the arguments. `seed` is two integers.

    Integers with neither bound take any value.
    """
    check_algorithm(alg)
    if as_dtype(dtype).is_integer and minval is None and maxval is None:
        return rawops.stateless_random_uniform_full_int(shape, seed, dtype=dtype, name=name)

    floats = partial(rawops.stateless_random_uniform, shape, seed)
    integers = partial(rawops.stateless_random_uniform_int, shape, seed)
    name = name or "stateless_random_uniform"
    return between(floats, integers, minval, maxval, as_dtype(dtype), name)


def stateless_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
    alg: str = "auto_select",
) -> Tensor:
    """As `normal`, but the result depends on nothing but the arguments. `seed` is two integers."""
    check_algorithm(alg)
    draw = partial(rawops.stateless_random_normal, shape, seed)
    return scaled(draw, as_dtype(dtype), stddev, mean, name or "stateless_random_normal")


def stateless_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
    alg: str = "auto_select",
) -> Tensor:
    """As `truncated_normal`, with a result that depends on the two integers in `seed`."""
    check_algorithm(alg)
    draw = partial(rawops.stateless_truncated_normal, shape, seed)
    return scaled(draw, as_dtype(dtype), stddev, mean, name or "stateless_truncated_normal")


def split(seed: TensorLike, num: TensorLike = 2, alg: Any = "auto_select") -> Tensor:
    """New seeds for the stateless functions, as the rows of a matrix."""
    seed = convert_to_tensor(seed)
    return stateless_uniform([num, 2], seed, None, None, seed.dtype, alg=alg)


def fold_in(seed: TensorLike, data: TensorLike, alg: Any = "auto_select") -> Tensor:
    """A new seed for the stateless functions, from an old one and an integer."""
    data = convert_to_tensor(data)
    return rawops.pack([stateless_uniform([], seed, None, None, data.dtype, alg=alg), data])
