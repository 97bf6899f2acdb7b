"""TensorFlow's `queue` namespace: queues of tensors, which threads and sessions can share."""

from . import _lazy
from ._state.queues import FIFOQueue, QueueBase, RandomShuffleQueue

_lazy.attach(globals())
