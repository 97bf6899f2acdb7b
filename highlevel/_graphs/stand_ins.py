"""What a trace gets for a variable among its arguments, so that it serves all like variables.

A stand-in is a variable whose handle is a parameter. It cannot say which variable it is: asking
ends the trace, and the function is then traced with the variables themselves.
"""

from __future__ import annotations

import functools
from typing import Any, NoReturn

from rawops._runtime import GraphTensor


class IdentityNeeded(BaseException):
    """Ends a trace that asked which variable a stand-in is. `except Exception` lets it by."""


class StandIn:
    """Comes before a class of variables among the bases."""

    _kind: type
    _handle: Any

    def _needs_identity(self, *_: Any) -> NoReturn:
        self._handle.graph._needs_identities = True
        raise IdentityNeeded

    __hash__ = ref = to_ptr = _needs_identity
    name = graph = _name = property(_needs_identity)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("_dtype", "_eager", "_has_fixed_shape", "_shape"):
            self._needs_identity()
        super().__setattr__(name, value)


@functools.cache
def _class_for(kind: type) -> type:
    return type(kind.__name__, (StandIn, kind), {"_kind": kind})


def likeness(variable: Any) -> Any:
    """What is equal for variables that can share a trace, or None if this one cannot share."""
    if isinstance(variable, StandIn):
        kind = variable._kind
    elif variable._is_plain():
        kind = type(variable)
    else:
        return None
    return kind, variable.dtype, variable.shape._dims, variable.trainable


def stand_in(variable: Any, handle: GraphTensor) -> Any:
    """A variable like this one, behind another handle."""
    made: Any = object.__new__(_class_for(likeness(variable)[0]))
    made._dtype, made._eager = variable.dtype, None
    made._set_shape(variable.shape)

    vars(made).update(_handle=handle, _trainable=variable.trainable, _serial=variable._serial)
    vars(made).update(_constraint=None, _shared_name=None, _initial_value=None)
    handle._set_element(variable.dtype, variable.shape)
    return made
