"""From a keyed variable's initializer to the attrs that describe its initial rows."""

from __future__ import annotations

import operator
import secrets
from typing import Any

from rawops import DType, Tensor, TensorShape
from rawops._runtime import convert, dtypes, mode, static_value

from .. import initializers, random
from .._graphs.graph import executing_eagerly
from .._random.drawing import stream_attrs

_SEEDS = 2**63 - 1
_NORMALS = {"RandomNormal": "normal", "TruncatedNormal": "truncated_normal"}


def _seed_for(seed: int | None) -> int:
    """An initializer's own, or else one that follows `random.set_seed`."""
    if seed is not None:
        return operator.index(seed) % _SEEDS
    if executing_eagerly():
        return int(random.uniform([], 0, _SEEDS, dtypes.int64))

    attrs = stream_attrs(None)
    return (attrs["seed"] << 32 ^ attrs["seed2"]) % _SEEDS if attrs else secrets.randbelow(_SEEDS)


def _random(initializer: Any, distribution: str, initial: Any, scale: Any) -> dict[str, Any]:
    seed = initializer.seed
    return {"initial": initial, "scale": scale, "distribution": distribution, "seed": seed}


def _described(initializer: Any, row: TensorShape, dtype: DType) -> dict[str, Any]:
    if not callable(initializer):
        return {"initial": 0 if initializer is None else initializer, "scale": 0}

    # A class of the user's own may draw anything, in any order.
    is_known = type(initializer).__module__.partition(".")[0] in ("highlevel", "keras")
    kind = type(initializer).__name__ if is_known else ""

    if kind in ("Zeros", "Ones", "Constant"):
        return {"initial": initializer(row, dtype.name), "scale": 0}
    if kind in _NORMALS:
        return _random(initializer, _NORMALS[kind], initializer.mean, initializer.stddev)
    if kind == "GlorotUniform":
        return _described(
            initializers.GlorotUniform(initializer.seed)._for_shape(row, dtype), row, dtype
        )
    if kind == "RandomUniform":
        least, limit = initializer.minval, 1 if initializer.maxval is None else initializer.maxval
        return _random(initializer, "uniform", least, limit - least)

    raise TypeError(
        "a key's initial row must depend on nothing but the key, so initializer must be a number, "
        "a row, or one of Zeros, Ones, Constant, RandomUniform, RandomNormal, TruncatedNormal and "
        f"GlorotUniform, but it is {initializer!r:.80}"
    )


def _known(value: Any, dtype: DType) -> Tensor:
    tensor = convert(value, dtype)
    if tensor._eager is not None:
        return tensor
    if (known := static_value(tensor)) is None:
        raise ValueError(f"an initial row must be known at once, but {value!r:.80} is not")
    return convert(known, tensor.dtype)


def start_of(initializer: Any, row: TensorShape, dtype: DType) -> dict[str, Any]:
    """Keywords for `KeyedHandleOp`. A row starts as `initial + scale * random`."""
    with mode.building(None):
        start = _described(
            initializer() if isinstance(initializer, type) else initializer, row, dtype
        )
        if "seed" in start and not dtype.is_floating:
            raise ValueError(f"random rows must be floats, but dtype is {dtype.name}")
        initial, scale = (_known(start[part], dtype) for part in ("initial", "scale"))

    if initial.dtype is not dtype or initial.shape not in ([], row):
        raise ValueError(
            f"an initial row must be a scalar or have the shape {row}, and be {dtype.name}, but it "
            f"is {initial.dtype.name} of shape {initial.shape}"
        )
    seed = _seed_for(start["seed"]) if "seed" in start else 0
    return start | {"initial": initial, "scale": scale, "seed": seed}
