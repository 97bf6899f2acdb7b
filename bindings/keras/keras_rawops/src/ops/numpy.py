"""The functions behind `keras.src.ops.numpy`."""

from typing import Any

# Keras looks these up when it is imported.
_NEEDED = """
absolute add arctan2 bitwise_and bitwise_invert bitwise_left_shift bitwise_not bitwise_or
bitwise_right_shift bitwise_xor conjugate copy divide equal exp expm1 floor_divide greater
greater_equal imag isfinite isinf isnan isneginf isposinf isreal lcm ldexp left_shift less
less_equal logaddexp logaddexp2 logical_and logical_not logical_or logical_xor maximum minimum
multiply nan_to_num negative nextafter not_equal power real right_shift round sign signbit
subtract true_divide trunc
"""


def _missing(*args: Any, **kwargs: Any) -> Any:
    raise NotImplementedError("the rawops backend lacks this function")


globals().update(dict.fromkeys(_NEEDED.split(), _missing))
