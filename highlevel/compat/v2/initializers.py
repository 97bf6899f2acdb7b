"""TensorFlow 2's `initializers`: ours, and Keras's for the names that we lack."""

from highlevel import _lazy
from highlevel.initializers import *

from .. import _keras

_lazy.attach(globals())
_keras.offer(
    globals(),
    "HeNormal HeUniform Identity LecunNormal LecunUniform deserialize get he_normal he_uniform "
    "identity lecun_normal lecun_uniform serialize",
    "initializers",
)
