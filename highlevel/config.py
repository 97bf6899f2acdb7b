"""Settings for the whole process."""

from __future__ import annotations

from typing import NamedTuple

import rawops

from ._graphs.devices import get_soft_device_placement, set_soft_device_placement
from ._graphs.function import functions_run_eagerly, run_functions_eagerly

__all__ = ["functions_run_eagerly", "list_physical_devices", "run_functions_eagerly", "threading"]
__all__ += ["get_soft_device_placement", "set_soft_device_placement"]
__dir__ = __all__.copy


class PhysicalDevice(NamedTuple):
    """A device that ops can run on."""

    name: str
    device_type: str


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The devices of a type, or all of them. There is one, the CPU."""
    return [PhysicalDevice("/physical_device:CPU:0", "CPU")] if device_type in (None, "CPU") else []


class _Threading:
    """How many threads ops use. Unlike in TensorFlow, it can change at any time."""

    def __init__(self) -> None:
        self._within_ops = 0
        self._between_ops = 0

    def set_intra_op_parallelism_threads(self, num_threads: int) -> None:
        """Cap the threads that share one op's work. 0 is one for each processor."""
        rawops.set_num_threads(num_threads)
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
