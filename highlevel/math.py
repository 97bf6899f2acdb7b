"""TensorFlow's `math` namespace."""

from ._ops.elementwise import *
