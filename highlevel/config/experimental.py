"""The older places of some names of `config`, and settings that have no effect on a CPU."""

import typing as _typing

from .. import _lazy
from . import _devices
from ._devices import (
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_visible_devices,
)


def set_memory_growth(device: _typing.Any, enable: bool) -> None:
    """Refused, as in TensorFlow, for any device but a GPU."""
    _devices.check_exists(device)
    raise ValueError("memory growth can be set only for a GPU")


def get_memory_growth(device: _typing.Any) -> None:
    """None, since the CPU has no such setting."""
    _devices.check_exists(device)


def enable_op_determinism() -> None:
    """Does nothing: the same inputs and seeds always give the same bits."""


def enable_tensor_float_32_execution(enabled: bool) -> None:
    """Does nothing: only a GPU has that format."""


_lazy.attach(globals())
