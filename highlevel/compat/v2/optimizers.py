"""TensorFlow 2's `optimizers`: ours, and Keras's for the names that we lack."""

from highlevel import _lazy
from highlevel.optimizers import *

from .. import _keras

_lazy.attach(globals())
_keras.offer(
    globals(),
    "Adadelta Adafactor Adamax Lamb Lion LossScaleOptimizer Muon Nadam deserialize get serialize",
    "optimizers",
)
