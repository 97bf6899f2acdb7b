"""A stand-in for `tensorflow.compat.v2`."""

import typing as _typing

import highlevel as _highlevel
from highlevel import _lazy, compat
from rawops._runtime.objects import publish_package as _publish_package

from .. import version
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
else:
    _lazy.attach(globals(), inherits=_highlevel, without="distribute")  # Ours is not TensorFlow's.

_publish_package(__name__)
