"""What Keras expects of a backend. It also looks for `layer`, `trainer` and `export` here."""

from keras.src.backend.common.name_scope import name_scope

from highlevel import device as device_scope

from . import ops, random, rnn
from .inference import compute_output_spec
from .variable import Variable

# Or else Keras would pass each batch's logs to a thread, which costs more than a small step.
IS_THREAD_SAFE = False

SUPPORTS_GRADIENT = True
SUPPORTS_COMPLEX_DTYPES = False
SUPPORTS_RAGGED_TENSORS = False
SUPPORTS_SPARSE_TENSORS = False

distribution_lib = None
