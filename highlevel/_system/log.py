"""The logger that programs write to."""

from __future__ import annotations

import logging
import sys
from typing import Any


class _LastResort(logging.StreamHandler):  # type: ignore[type-arg]
    """As Python's own, it prints what no handler takes, but at any level."""

    def emit(self, record: logging.LogRecord) -> None:
        if _logger.handlers == [self] and not (_logger.propagate and logging.root.handlers):
            self.stream: Any = sys.stderr
            super().emit(record)


_logger = logging.getLogger("rawops")
_logger.addHandler(_LastResort())


def get_logger() -> logging.Logger:
    """Python's logger "rawops". Until the program adds a handler, it uses standard error."""
    return _logger
