"""TensorFlow 1's `image` namespace."""

import typing as _typing

from highlevel import _lazy
from highlevel import image as _image

from ._resizing import ResizeMethod, resize, resize_bilinear, resize_nearest_neighbor

resize_images = resize

if _typing.TYPE_CHECKING:
    from highlevel.image import *  # type: ignore[assignment]
else:
    _lazy.attach(globals(), inherits=_image)
