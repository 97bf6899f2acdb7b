"""Looking behind a variable's eager handle, in any mode."""

from __future__ import annotations

import contextlib

import rawops
from rawops import Tensor, errors
from rawops._runtime import EagerTensor, mode, shortcuts


def value_if_any(handle: Tensor) -> EagerTensor | None:
    """The value, or None if it is uninitialized. One that a store no longer gives is an error."""
    try:
        return shortcuts.value_of(handle)
    except errors.FailedPreconditionError:
        with contextlib.suppress(errors.FailedPreconditionError), mode.building(None):
            rawops.var_is_initialized_op(handle)  # Only a store makes this fail too.
            return None
        raise
