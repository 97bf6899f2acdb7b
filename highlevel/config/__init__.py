"""Settings for the whole process."""

import typing as _typing

import rawops as _rawops

from .. import _lazy
from .._graphs.devices import get_soft_device_placement, set_soft_device_placement
from .._graphs.function import functions_run_eagerly, run_functions_eagerly
from ._devices import (
    LogicalDevice,
    PhysicalDevice,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_visible_devices,
)

experimental_functions_run_eagerly = functions_run_eagerly
experimental_run_functions_eagerly = run_functions_eagerly


class _Threading:
    """How many threads ops use. Unlike in TensorFlow, it can change at any time."""

    def __init__(self) -> None:
        self._within_ops = 0
        self._between_ops = 0

    def set_intra_op_parallelism_threads(self, num_threads: int) -> None:
        """Cap the threads that share one op's work. 0 is one for each processor."""
        _rawops.set_num_threads(num_threads)
        self._within_ops = num_threads

    def get_intra_op_parallelism_threads(self) -> int:
        """What was set, or 0."""
        return self._within_ops

    def set_inter_op_parallelism_threads(self, num_threads: int) -> None:
        """Cap how many ops of a run go on at once. They run one by one, which meets any cap."""
        self._between_ops = num_threads

    def get_inter_op_parallelism_threads(self) -> int:
        """What was set, or 0."""
        return self._between_ops


threading = _Threading()

if _typing.TYPE_CHECKING:
    from . import experimental, optimizer
else:
    _lazy.attach(globals(), modules="experimental optimizer")
