"""The functions behind `keras.src.ops.math`."""

from typing import Any

# Keras looks these up when it is imported.
_NEEDED = """
erf erfinv gammainc rsqrt
"""


def _missing(*args: Any, **kwargs: Any) -> Any:
    raise NotImplementedError("the rawops backend lacks this function")


globals().update(dict.fromkeys(_NEEDED.split(), _missing))
