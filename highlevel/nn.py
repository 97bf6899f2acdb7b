"""TensorFlow's `nn` namespace."""

from ._ops.elementwise import sigmoid, tanh
from ._ops.indexing import embedding_lookup
