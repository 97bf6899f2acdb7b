"""Optimizers with the arguments and the results of Keras 3."""

import typing as _typing

from .. import _lazy
from . import schedules
from ._optimizer import Optimizer
from ._rules import SGD, Adagrad, Adam, AdamW, Ftrl, RMSprop

__all__ = ["SGD", "Adagrad", "Adam", "AdamW", "Ftrl", "Optimizer", "RMSprop", "schedules"]

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
