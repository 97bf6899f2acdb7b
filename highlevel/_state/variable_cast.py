"""Which values an update may cast to a variable's dtype."""

from __future__ import annotations

import rawops
from rawops import DType, Tensor
from rawops._runtime import Operand, TensorLike, convert, twofold
from rawops._runtime.tensors import casts_within_kind, is_python_value, literal

from .._graphs.graph import control_dependencies


def cast_for_update(value: TensorLike, dtype: DType) -> Tensor:
    """An update's argument as a variable's dtype, where NumPy's `same_kind` rule allows."""
    if is_python_value(value):
        value = literal(value, dtype)
    tensor = convert(value)

    source = tensor.dtype
    if source is dtype:
        return tensor
    if not casts_within_kind(source, dtype):
        message = (
            f"the variable holds {dtype.name}, and a value of {source.name} would lose its "
            "kind in it: use `cast` if that is what you mean"
        )
        if isinstance(value, Operand):
            raise twofold(ValueError, TypeError, message)
        raise TypeError(message)
    if not isinstance(value, Operand):
        return convert(value, dtype)

    if source.is_integer and dtype.is_integer and source.max > dtype.max:
        return _narrowed(tensor, dtype)
    return rawops.cast(tensor, DstT=dtype)


def _narrowed(value: Tensor, dtype: DType) -> Tensor:
    """Cast integers, each of which must fit."""
    result = rawops.cast(value, DstT=dtype)
    same = rawops.logical_and(
        rawops.equal(rawops.cast(result, DstT=value.dtype), value),
        rawops.equal(rawops.less(result, 0), rawops.less(value, 0)),
    )
    fits = rawops.all(rawops.reshape(same, [-1]), 0)
    message = f"a value of {value.dtype.name} does not fit in {dtype.name}"

    if fits._eager is None:
        with control_dependencies([rawops.execute("Assert", [fits, [message]])]):
            return rawops.identity(result)
    if not fits:
        raise ValueError(message)
    return result
