"""TensorFlow 2's `saved_model` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import saved_model as _saved_model
from highlevel._models import loading as _loading
from rawops._runtime import PathLike as _PathLike

from .._variable import Variable as _Variable


def load(
    export_dir: _PathLike, tags: _loading.Tags = None, options: _loading.LoadOptions | None = None
) -> _typing.Any:
    """`highlevel.saved_model.load`, with variables of this package's class."""
    return _loading.load_with(_Variable, export_dir, tags, options)


if _typing.TYPE_CHECKING:
    from highlevel.saved_model import *
else:
    _lazy.attach(globals(), inherits=_saved_model)
