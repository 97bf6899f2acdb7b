"""TensorFlow's `nn` namespace."""

from ._ops.elementwise import sigmoid, tanh
