"""TensorFlow 1's `logging` namespace, on the logger of `get_logger`."""

import collections as _collections
import sys as _sys
import typing as _typing
from logging import DEBUG, ERROR, FATAL, INFO, WARN

from highlevel._system import log as _log

_logger = _log.get_logger()
_calls: _collections.Counter[tuple[str, int]] = _collections.Counter()

get_verbosity = _logger.getEffectiveLevel
debug, info, error, fatal = _logger.debug, _logger.info, _logger.error, _logger.critical
warn = warning = _logger.warning
log = vlog = _logger.log


def set_verbosity(v: int | str) -> None:
    """Log only the messages of this level and above."""
    _logger.setLevel(v)


def _earlier_calls() -> int:
    caller = _sys._getframe(2)
    line = caller.f_code.co_filename, caller.f_lineno
    _calls[line] += 1
    return _calls[line] - 1


def log_if(level: int, msg: str, condition: object, *args: _typing.Any) -> None:
    """Log a message if a condition holds."""
    if condition:
        log(level, msg, *args)


def log_every_n(level: int, msg: str, n: int, *args: _typing.Any) -> None:
    """Log a message the first time that this line runs, and then every `n` times."""
    log_if(level, msg, _earlier_calls() % n == 0, *args)


def log_first_n(level: int, msg: str, n: int, *args: _typing.Any) -> None:
    """Log a message the first `n` times that this line runs."""
    log_if(level, msg, _earlier_calls() < n, *args)
