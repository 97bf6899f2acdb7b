"""TensorFlow's `io.gfile` namespace, for the files of this machine."""

from .. import _lazy
from .._system.gfile import *

_lazy.attach(globals())
