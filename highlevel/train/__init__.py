"""What training needs besides gradients and optimizers."""

import typing as _typing

from rawops._runtime.objects import publish as _publish

from .. import _lazy
from . import _history, _waiting
from ._averages import ExponentialMovingAverage
from ._checkpoint import Checkpoint, CheckpointManager
from ._reading import (
    get_checkpoint_state,
    latest_checkpoint,
    list_variables,
    load_checkpoint,
    load_variable,
)
from ._saver import Saver

__all__ = [
    "Checkpoint",
    "CheckpointManager",
    "ExponentialMovingAverage",
    "Saver",
    "get_checkpoint_state",
    "latest_checkpoint",
    "list_variables",
    "load_checkpoint",
    "load_variable",
]

_publish("highlevel.pickled", [("History", _history.History), ("Waiting", _waiting.Waiting)])

if _typing.TYPE_CHECKING:
    from highlevel.train._coordinator import Coordinator
    from highlevel.train._example import BytesList, Example, Feature, Features, FloatList, Int64List
    from highlevel.train._queue_runner import QueueRunner
else:
    _lazy.attach(
        globals(),
        {
            "highlevel.train._coordinator": "Coordinator",
            "highlevel.train._queue_runner": "QueueRunner",
            "highlevel.train._example": "BytesList Example Feature Features FloatList Int64List",
        },
    )
