"""TensorFlow's `test` namespace, as on a machine with no GPU."""

import typing as _typing
import unittest as _unittest

from . import _lazy
from ._system.testing import TestCase


def is_gpu_available(
    cuda_only: bool = False, min_cuda_compute_capability: _typing.Any = None
) -> bool:
    """False."""
    return False


def gpu_device_name() -> str:
    """The empty name."""
    return ""


def is_built_with_gpu_support() -> bool:
    """False."""
    return False


is_built_with_cuda = is_built_with_rocm = is_built_with_xla = is_built_with_gpu_support


def main(argv: list[str] | None = None) -> None:
    """Run the tests of the main module, and exit."""
    _unittest.main(argv=argv)


_lazy.attach(globals())
