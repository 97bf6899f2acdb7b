"""TensorFlow's `image` namespace: images as tensors, with no codecs."""

from . import _lazy
from ._images.editing import *

_lazy.attach(globals())
