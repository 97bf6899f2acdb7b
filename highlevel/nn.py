"""TensorFlow's `nn` namespace."""

from ._ops.elementwise import sigmoid, tanh
from ._ops.indexing import embedding_lookup
from ._ops.neural import *
from ._ops.ordering import in_top_k, top_k
