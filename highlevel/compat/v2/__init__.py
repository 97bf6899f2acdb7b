"""A stand-in for `tensorflow.compat.v2`."""

import typing as _typing

import highlevel as _highlevel
from highlevel import _lazy, compat
from rawops._runtime.objects import publish_package as _publish_package

from .. import _keras, version
from .._tensor_array import TensorArray
from .._variable import (
    Variable,
    VariableAggregation,
    VariableSynchronization,
    variable_creator_scope,
)

__version__ = version.VERSION

if _typing.TYPE_CHECKING:
    from highlevel import *  # type: ignore[assignment]

    from . import initializers, optimizers, saved_model  # type: ignore[no-redef]
else:
    # Our `distribute` is not TensorFlow's.
    _lazy.attach(
        globals(),
        modules="initializers optimizers saved_model",
        inherits=_highlevel,
        without="distribute",
    )
    _keras.offer(globals(), "keras losses metrics")

_publish_package(__name__)
