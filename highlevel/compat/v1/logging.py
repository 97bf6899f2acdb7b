"""TensorFlow 1's `logging` namespace, on Python's logger "rawops", which only programs write to."""

import logging as _logging
from logging import DEBUG, ERROR, FATAL, INFO, WARN

_logger = _logging.getLogger("rawops")

get_verbosity = _logger.getEffectiveLevel
debug, info, error, fatal = _logger.debug, _logger.info, _logger.error, _logger.critical
warn = warning = _logger.warning
log = _logger.log


def set_verbosity(v: int | str) -> None:
    """Log only the messages of this level and above."""
    _logger.setLevel(v)
