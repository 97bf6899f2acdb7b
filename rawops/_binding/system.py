"""What not every system has."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable
from typing import IO, Any


def at_fork(**hooks: Callable[[], object]) -> None:
    """`os.register_at_fork`, which has nothing to do where there is no `fork`."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(**hooks)


def lock_file(file: IO[Any], *, waits: bool) -> None:
    """Takes a lock that ends when the file is closed, or raises `OSError`."""
    try:
        import fcntl
    except ImportError:
        raise OSError(errno.ENOLCK, "this system has no locks on files", file.name) from None
    fcntl.flock(file, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
