"""Optimizers with the arguments and the results of Keras 3."""

import functools as _functools
import typing as _typing

from .. import _unsupported
from . import schedules
from ._optimizer import Optimizer
from ._rules import SGD, Adagrad, Adam, RMSprop

__all__ = ["SGD", "Adagrad", "Adam", "Optimizer", "RMSprop", "schedules"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _functools.partial(_unsupported.missing, __name__)
