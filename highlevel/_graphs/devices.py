"""Devices. All runs on the CPU, so naming another matters only where placement is not soft."""

from __future__ import annotations

import re
import threading

from rawops import errors
from rawops._runtime import mode, scopes, twofold

_ACCELERATOR = r"(?i)(^|/)(device:)?(gpu|tpu|xla)"
_CPU = r"(?i)(^|/)(device:)?cpu"

_is_soft = True


def set_soft_device_placement(enabled: bool) -> None:
    """Whether the CPU stands in for an absent device outside sessions. At first it does."""
    global _is_soft
    _is_soft = bool(enabled)


def get_soft_device_placement() -> bool:
    """What `set_soft_device_placement` was last given."""
    return _is_soft


def no_such_device(name: str, remedy: str) -> Exception:
    """The error for ops that must run on an accelerator."""
    message = f"only the CPU is supported, not {name!r}: for it to stand in, use {remedy}"
    return twofold(errors.InvalidArgumentError, errors.UnimplementedError, message)


class _Placement(threading.local):
    absent: str | None = None  # The accelerator that is in force.


placement = _Placement()


class device(scopes.Scope):
    """A context that names a device. The CPU stands in for any other, if placement is soft.

    In a session that takes `ConfigProto(allow_soft_placement=True)`.
    """

    def __init__(self, device_name: str | None) -> None:
        if device_name is not None and not isinstance(device_name, str):
            raise ValueError(f"a device is named by a string, but this is {device_name!r:.80}")
        self._name = device_name

    def _enter(self) -> None:
        name, absent = self._name, placement.absent
        if name is None or re.search(_CPU, name):
            absent = None
        elif re.search(_ACCELERATOR, name):
            absent = name

        graph = mode.current_graph()
        if absent and not _is_soft and (graph is None or graph._keeps_effects):
            raise no_such_device(absent, "`config.set_soft_device_placement(True)`")
        scopes.assign(placement, "absent", absent)
