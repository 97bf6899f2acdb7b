"""TensorFlow's `queue` namespace: queues of tensors, which threads and sessions can share."""

import typing as _typing

from . import _lazy
from ._state.queues import FIFOQueue, QueueBase, RandomShuffleQueue

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
