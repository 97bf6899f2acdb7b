"""How Keras's values become tensors, and how tensors come back."""

from __future__ import annotations

from typing import Any

import numpy as np
from keras.src.backend import config
from keras.src.backend.common import KerasTensor, KerasVariable, standardize_dtype
from keras.src.backend.common.dtypes import canonicalize_dtype

import highlevel as hl
from highlevel import Tensor
from rawops import DType


def as_dtype(dtype: Any) -> DType:
    """Our dtype for any of Keras's spellings. None stands for `floatx`."""
    name = standardize_dtype(dtype)
    if name.startswith(("complex", "float8")):
        raise NotImplementedError(f"the rawops backend has no {name} tensors")
    return hl.as_dtype(name)


def convert_to_tensor(
    x: Any, dtype: Any = None, sparse: bool | None = None, ragged: bool | None = None
) -> Tensor:
    """A tensor of `dtype`, by a cast if need be. A variable is read."""
    if sparse or ragged:
        raise ValueError(f"the rawops backend has no {'sparse' if sparse else 'ragged'} tensors")

    if isinstance(x, KerasVariable):
        x = x.value
    wanted = None if dtype is None else as_dtype(dtype)
    tensor = x if isinstance(x, Tensor) else _converted(x, wanted)
    return tensor if wanted is None or tensor.dtype is wanted else hl.cast(tensor, wanted)


def _converted(x: Any, hint: DType | None) -> Tensor:
    if isinstance(x, KerasTensor):
        raise ValueError(f"{x} has no value: give it to a layer or to a function of `keras.ops`")
    if isinstance(x, complex) or (isinstance(x, np.ndarray | np.generic) and x.dtype.kind == "c"):
        raise NotImplementedError("the rawops backend has no complex tensors")

    if hint is None and isinstance(x, np.ndarray | np.generic) and x.dtype.kind in "fiu":
        x = x.astype(canonicalize_dtype(x.dtype), copy=False)  # As Keras's `x64_mode` says.

    tensor = hl.convert_to_tensor(x, dtype_hint=hint)
    if hint is None and config.floatx() != "float32" and _is_python_float(x):
        return hl.convert_to_tensor(x, as_dtype(None))
    return tensor


def _is_python_float(x: Any) -> bool:
    kinds = set(map(type, hl.nest.flatten(x)))
    return float in kinds and kinds <= {int, float}


def convert_to_numpy(x: Any) -> np.ndarray[Any, Any]:
    """A copy of the value, as an array even if it is a scalar."""
    return np.array(convert_to_tensor(x) if isinstance(x, hl.IndexedSlices) else x)


def is_tensor(x: Any) -> bool:
    """Whether `x` is a tensor, a plain variable or a sparse gradient."""
    return isinstance(x, Tensor | hl.Variable | hl.IndexedSlices)


def cast(x: Any, dtype: Any) -> Tensor:
    """`x` as a tensor of `dtype`."""
    return convert_to_tensor(x, as_dtype(dtype))


def shape(x: Any) -> tuple[Any, ...]:
    """The dimensions: integers where they are known, and scalar tensors elsewhere."""
    if isinstance(x, KerasTensor | KerasVariable):
        return tuple(x.shape)

    x = convert_to_tensor(x)
    if x.shape.rank is None:
        raise ValueError(f"Keras needs to know the rank of {x}: declare it with `ensure_shape`")
    if x.shape.is_fully_defined():
        return tuple(x.shape)

    actual = hl.shape(x)
    return tuple(actual[axis] if size is None else size for axis, size in enumerate(x.shape))
