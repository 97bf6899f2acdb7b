"""TensorFlow's `image` namespace: images as tensors, with no codecs."""

import typing as _typing

from . import _lazy
from ._images.editing import *

if not _typing.TYPE_CHECKING:
    _lazy.attach(globals())
