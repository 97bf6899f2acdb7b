"""The functions that Keras calls core."""

from ..control_flow import *
from ..gradients import *
from ..parts import *
from ..tensors import cast, convert_to_numpy, convert_to_tensor, is_tensor, shape
