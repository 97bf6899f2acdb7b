"""TensorFlow's `strings` namespace. A string is any bytes."""

from . import _lazy
from ._ops.texts import *

_lazy.attach(globals())
