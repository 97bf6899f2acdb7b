"""Stand-ins for `tensorflow.compat.v1` and `.v2`: a program changes only its import line."""

import importlib as _importlib
import typing as _typing

from rawops._runtime.objects import publish_package as _publish_package

from ._dimensions import dimension_at_index, dimension_value
from ._imports import use_as_tensorflow
from ._texts import as_bytes, as_str, as_str_any, as_text, path_to_str


def __getattr__(name: str) -> _typing.Any:
    """Each is loaded when it is first asked for, as in `tf.compat.v1`."""
    if name not in ("v1", "v2"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _importlib.import_module(f"{__name__}.{name}")


_publish_package(__name__)
