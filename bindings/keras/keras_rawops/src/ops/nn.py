"""The functions behind `keras.src.ops.nn`."""

from typing import Any

# Keras looks these up when it is imported.
_NEEDED = """
celu elu gelu hard_shrink hard_sigmoid hard_silu hard_tanh leaky_relu log_sigmoid relu relu6
selu sigmoid silu soft_shrink softplus softsign sparse_plus sparse_sigmoid tanh_shrink
threshold
"""


def _missing(*args: Any, **kwargs: Any) -> Any:
    raise NotImplementedError("the rawops backend lacks this function")


globals().update(dict.fromkeys(_NEEDED.split(), _missing))
